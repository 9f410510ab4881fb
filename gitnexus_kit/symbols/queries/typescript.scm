(abstract_class_declaration) @definition.class
(interface_declaration) @definition.interface
(enum_declaration) @definition.enum
(type_alias_declaration) @definition.type
[(internal_module) (module)] @definition.module
(function_signature) @definition.function
[(method_signature) (abstract_method_signature)] @definition.method
(public_field_definition) @definition.variable
(interface_body (property_signature name: (_) @name) @definition.variable)
(import_alias . (identifier) @name) @definition.variable
(ambient_declaration) @wrapper
(class_body (decorator) @attribute)
(extends_clause value: (_) @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)

(import_require_clause (identifier) @alias source: (_) @module)
(export_statement "=" @field @opaque (_) @initial (#set! name "default") (#set! top_level))
(import_statement "type") @type_only
(import_specifier "type") @type_only
(export_statement "type") @type_only
(export_specifier "type") @type_only

(type_identifier) @use @in_type
[(nested_type_identifier) (type_query) (type_predicate) (asserts) (index_signature) (ambient_declaration) (computed_property_name) (import_alias) (interface_declaration) (type_alias_declaration) (type_annotation) (tuple_type)] @in_type
(export_statement "=" (identifier) @in_type)
((type_annotation (predefined_type) @_type) @any (#eq? @_type "any"))
(import_alias (nested_identifier object: (_) @receiver property: (_) @member))
(nested_type_identifier module: (_) @receiver name: (_) @member)

(property_signature name: (_) @label)
(enum_body name: (_) @field)
(enum_assignment name: (_) @field)
(type_alias_declaration value: (object_type (property_signature name: (_) @field)))
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field)
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field)
(required_parameter pattern: (identifier) @typed type: (_) @type)
(optional_parameter pattern: (identifier) @typed type: (_) @type)
(variable_declarator name: (identifier) @typed type: (_) @type)
(variable_declarator name: (identifier) @typed value: (arrow_function return_type: (_) @type))
(public_field_definition name: (_) @typed type: (_) @type)
(public_field_definition name: (_) @typed value: (_) @initial)
(public_field_definition name: (_) @typed value: (arrow_function return_type: (_) @type))
(property_signature name: (_) @typed type: (_) @type)
(function_declaration name: (_) @typed return_type: (_) @type)
(method_definition name: (_) @typed return_type: (_) @type)
(method_signature name: (_) @typed return_type: (_) @type)
(abstract_method_signature name: (_) @typed return_type: (_) @type)
(type_alias_declaration name: (_) @typed value: (_) @type)
(import_alias . (identifier) @typed (_) @initial)
(type_parameter name: (_) @type_parameter)
(as_expression (_) (_) @instance .)
[(non_null_expression) (satisfies_expression)] @transparent

(required_parameter pattern: (identifier) @local) @declaration
(optional_parameter pattern: (identifier) @local) @declaration
; A parameter's name means nothing outside its signature.
[(function_signature) (method_signature) (abstract_method_signature) (function_type) (constructor_type) (call_signature) (construct_signature)] @scope
(internal_module body: (_) @members)
(module body: (_) @members)
(ambient_declaration (statement_block) @members)

(formal_parameters) @parameters
[(optional_parameter) (required_parameter value: (_))] @parameter.optional
(required_parameter pattern: (rest_pattern)) @parameter.rest
(required_parameter pattern: (this)) @parameter.implicit
(arguments) @arguments
(spread_element) @argument.spread
(call_expression function: (super) @chained)
["abstract" (override_modifier)] @modifier
(extends_clause "extends" @modifier)
(class_body (index_signature) @modifier)
(interface_body (index_signature) @modifier)
; A function in a variable with a type is called as that type says.
(variable_declarator type: (type_annotation ":" @modifier) value: [(arrow_function) (function_expression)])
(public_field_definition type: (type_annotation ":" @modifier) value: [(arrow_function) (function_expression)])
(method_definition [(accessibility_modifier) "static" "get" "set"] @modifier)
(public_field_definition [(accessibility_modifier) "static" "?"] @modifier)
(method_signature ["?" "get" "set"] @modifier)
(interface_body (property_signature "?" @modifier))
((comment) @next_may_fail (#match? @next_may_fail "@ts-(expect-error|ignore)"))

[(required_parameter) (parenthesized_type)] @grouping
(union_type . "|" @ignore) @grouping

; `import("./a").then(({ f }) => ...)`
(call_expression
  function: (member_expression object: (call_expression function: (import) arguments: (arguments (string) @module)))
  arguments: (arguments . (arrow_function parameters: (formal_parameters .
    (required_parameter (object_pattern [(shorthand_property_identifier_pattern) @imported (pair_pattern key: (_) @imported value: (identifier) @alias)]))))))
