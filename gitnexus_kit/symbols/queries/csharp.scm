[(class_declaration) (struct_declaration) (record_declaration)] @definition.class
(interface_declaration) @definition.interface
(enum_declaration) @definition.enum
(delegate_declaration) @definition.type
(namespace_declaration) @definition.module
[(method_declaration) (constructor_declaration) (destructor_declaration)] @definition.method
(operator_declaration "operator" @name) @definition.method
(conversion_operator_declaration "operator" @name) @definition.method
(indexer_declaration "this" @name) @definition.method
(local_function_statement) @definition.function
(lambda_expression) @value.function
(property_declaration accessors: (_) @body) @definition.variable
[(property_declaration) (event_declaration) (enum_member_declaration)] @definition.variable
(variable_declarator name: (_) @name (lambda_expression) @body) @definition.variable
(variable_declarator) @definition.variable
[(variable_declaration) (field_declaration) (event_field_declaration) (local_declaration_statement)] @wrapper
(base_list [(identifier) (generic_name) (qualified_name)] @base)
(primary_constructor_base_type type: (_) @base)

(file_scoped_namespace_declaration name: (_) @package)
(using_directive name: (_) @alias (_) @module)
(using_directive !name [(identifier) (qualified_name) (generic_name)] @module @wildcard)
(using_directive "global") @reexport

(identifier) @use
(invocation_expression function: (_) @call)
(object_creation_expression type: (_) @call)
(generic_name) @generic
(member_access_expression expression: (_) @receiver name: (_) @member)
(member_binding_expression name: (_) @member)
(qualified_name qualifier: (_) @receiver name: (_) @member)
(argument name: (_) @label)
(initializer_expression (assignment_expression left: (identifier) @member))

(parameter type: (_) @type name: (_) @typed)
(variable_declaration type: (_) @type (variable_declarator name: (_) @typed))
(variable_declarator name: (_) @typed "=" . (_) @initial)
(property_declaration type: (_) @type name: (_) @typed)
(method_declaration returns: (_) @type name: (_) @typed)
(method_declaration name: (_) @typed parameters: (parameter_list . (parameter (modifier) @_this type: (_) @extended)) (#eq? @_this "this"))
(type_parameter name: (_) @type_parameter)
(object_creation_expression type: (_) @instance)
(cast_expression type: (_) @instance)
[(parenthesized_expression) (await_expression)] @transparent
(member_access_expression expression: ["this" "base"] @receiver name: (_) @member)

[(method_declaration) (constructor_declaration) (local_function_statement) (lambda_expression) (block) (for_statement) (foreach_statement)] @scope
(parameter name: (_) @local) @declaration
(implicit_parameter) @local
(declaration_pattern type: (_) @type name: (_) @local)
(declaration_expression type: (_) @type name: (_) @local)
(foreach_statement type: (_) @type left: (identifier) @local right: (_) @declaration)

[(comment) (preproc_region) (preproc_endregion)] @ignore
[(string_literal) (raw_string_literal)] @token
(for_statement ";" @token)
(parenthesized_expression) @grouping
