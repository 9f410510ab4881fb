[(class_declaration) (record_declaration)] @definition.class
[(interface_declaration) (annotation_type_declaration)] @definition.interface
(enum_declaration) @definition.enum
[(method_declaration) (constructor_declaration) (compact_constructor_declaration) (annotation_type_element_declaration)] @definition.method
(lambda_expression) @value.function
(field_declaration declarator: (variable_declarator name: (_) @name value: (_)? @body)) @definition.variable
(constant_declaration declarator: (variable_declarator name: (_) @name value: (_)? @body)) @definition.variable
(enum_constant) @definition.variable
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))

(import_declaration [(identifier) (scoped_identifier)] @module (asterisk) @wildcard)
(import_declaration (scoped_identifier scope: (_) @module name: (_) @imported) . ";")

[(identifier) (type_identifier)] @use
; A variable never hides a method.
(method_invocation name: (_) @call @global)
(method_invocation object: (_) @receiver name: (_) @member)
(object_creation_expression type: [
  (type_identifier) @call
  (scoped_type_identifier (type_identifier) @call .)
  (generic_type [(type_identifier) @call (scoped_type_identifier (type_identifier) @call .)])])
(field_access object: (_) @receiver field: (_) @member)
(method_reference . (_) @receiver (identifier) @member)
(scoped_type_identifier . (_) @receiver (type_identifier) @member .)

[(method_declaration) (constructor_declaration) (lambda_expression) (block) (for_statement) (enhanced_for_statement) (catch_clause)] @scope
(formal_parameter name: (_) @local)
(catch_formal_parameter name: (_) @local)
(local_variable_declaration declarator: (variable_declarator name: (_) @local))
(enhanced_for_statement name: (_) @local value: (_) @declaration)
(lambda_expression parameters: [(identifier) @local (inferred_parameters (identifier) @local)])

[(line_comment) (block_comment)] @ignore
(string_literal) @token
(for_statement ";" @token)
(parenthesized_expression) @grouping
