[(class_declaration) (trait_declaration)] @definition.class
(interface_declaration) @definition.interface
(enum_declaration) @definition.enum
(namespace_definition body: (_)) @definition.module
(function_definition) @definition.function
(method_declaration) @definition.method
(const_element . (name) @name) @definition.variable
(enum_case) @definition.variable
(property_element name: (variable_name (name) @name)) @definition.variable
(assignment_expression left: (variable_name (name) @name)) @definition.property
[(arrow_function) (anonymous_function)] @value.function
[(const_declaration) (property_declaration) (expression_statement)] @wrapper
(base_clause (_) @base)
(class_interface_clause (_) @base)
(use_declaration [(name) (qualified_name)] @base)

(namespace_use_declaration (namespace_name) @module (#set! separator "\\")) @group
(namespace_use_clause . [(name) @imported (qualified_name (namespace_name)? @module (name) @imported)] alias: (_)? @alias)
(require_expression [(string) (encapsed_string) (binary_expression) (parenthesized_expression)] @module @wildcard)
(require_once_expression [(string) (encapsed_string) (binary_expression) (parenthesized_expression)] @module @wildcard)
(include_expression [(string) (encapsed_string) (binary_expression) (parenthesized_expression)] @module @wildcard)
(include_once_expression [(string) (encapsed_string) (binary_expression) (parenthesized_expression)] @module @wildcard)

; A variable is used with its `$`, so it never hides a function.
[(name) (variable_name)] @use
(function_call_expression function: [(name) @call (variable_name) @call (qualified_name (name) @call)])
(object_creation_expression [(name) @call (qualified_name (name) @call)])
(member_call_expression object: (_) @receiver name: (_) @call @member)
(nullsafe_member_call_expression object: (_) @receiver name: (_) @call @member)
(scoped_call_expression scope: (_) @receiver name: (_) @call @member)
(member_access_expression object: (_) @receiver name: (_) @member)
(class_constant_access_expression . (_) @receiver (name) @member .)

[(function_definition) (method_declaration) (arrow_function) (anonymous_function)] @scope
(simple_parameter name: (_) @local)
(assignment_expression left: (variable_name) @local)
(global_declaration (variable_name) @global)

[(comment) (empty_statement)] @ignore
(string ["'"] @quote) @grouping
(encapsed_string) @grouping
(string_content) @text
(for_statement ";" @token)
(parenthesized_expression) @grouping
