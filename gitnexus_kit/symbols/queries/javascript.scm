(field_definition property: (_) @name) @definition.variable
(class_heritage (_) @base)

(formal_parameters [
  (identifier) @local
  (assignment_pattern left: (identifier) @local)
  (rest_pattern (identifier) @local)
  (object_pattern (shorthand_property_identifier_pattern) @local)]) @declaration
