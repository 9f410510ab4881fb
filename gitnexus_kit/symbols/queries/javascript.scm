(field_definition property: (_) @name) @definition.variable
(class_heritage (_) @base)

(field_definition property: (_) @typed value: (_) @initial)
(assignment_expression left: (member_expression object: (_) @_object property: (_) @written) (#not-any-of? @_object "this" "exports" "module" "module.exports"))
(formal_parameters (identifier) @local) @declaration

; `import("./a").then(({ f }) => ...)`
(call_expression
  function: (member_expression object: (call_expression function: (import) arguments: (arguments (string) @module)))
  arguments: (arguments . (arrow_function parameters: (formal_parameters .
    (object_pattern [(shorthand_property_identifier_pattern) @imported (pair_pattern key: (_) @imported value: (identifier) @alias)])))))
(class_declaration (decorator) @modifier)
(export_statement (decorator) @modifier)
