(field_definition property: (_) @name) @definition.variable
(class_heritage (_) @base)

(field_definition property: (_) @typed value: (_) @initial)
(formal_parameters (identifier) @local) @declaration
