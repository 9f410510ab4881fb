(field_definition property: (_) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.function
(field_definition property: (_) @name value: (_)? @body) @definition.variable
(class_heritage (_) @base)

(formal_parameters [
  (identifier) @local
  (assignment_pattern left: (identifier) @local)
  (rest_pattern (identifier) @local)
  (object_pattern (shorthand_property_identifier_pattern) @local)]) @declaration
