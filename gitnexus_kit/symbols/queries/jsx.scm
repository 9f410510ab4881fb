(jsx_opening_element name: (_) @call)
(jsx_self_closing_element name: (_) @call)
(jsx_attribute . (property_identifier) @label)
(jsx_closing_element name: (identifier) @label)
; A tag in lower case is HTML.
([(jsx_opening_element name: (identifier) @label) (jsx_self_closing_element name: (identifier) @label)] (#match? @label "^[a-z]"))
(jsx_text) @prose
