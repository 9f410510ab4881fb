(function_declaration name: (_) @name) @definition.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: [(type_identifier) @owner (generic_type) @owner (pointer_type (_) @owner)]))
  name: (_) @name) @definition.method
(method_elem name: (_) @name) @definition.method
(type_spec name: (_) @name type: (struct_type) @body) @definition.class
(type_spec name: (_) @name type: (interface_type) @body) @definition.interface
(type_spec name: (_) @name) @definition.type
(type_alias name: (_) @name) @definition.type
(var_spec name: (identifier) @name value: (expression_list . (func_literal body: (_) @body) .)) @definition.function
(short_var_declaration left: (expression_list . (identifier) @name .) right: (expression_list (func_literal body: (_) @body))) @definition.function
(keyed_element . (literal_element (identifier) @name) (literal_element (func_literal body: (_) @body))) @definition.function
(var_spec (identifier) @name value: (_)? @body) @definition.variable
(const_spec (identifier) @name value: (_)? @body) @definition.variable
([(type_declaration) (var_declaration) (const_declaration)] @wrapper (#not-match? @wrapper "^[a-z]+ *[(]"))
(field_declaration !name type: (_) @base)
(interface_type (type_elem . [(type_identifier) (qualified_type) (generic_type)] @base .))

(import_spec name: (dot) @wildcard path: (_) @module)
(import_spec name: [(package_identifier) (blank_identifier)] @alias path: (_) @module)
(import_spec path: (_) @module)

[(identifier) (type_identifier) (field_identifier) (package_identifier)] @use
(call_expression function: [
  (identifier) @call
  (selector_expression field: (_) @call)
  (index_expression operand: [(identifier) @call (selector_expression field: (_) @call)])])
(composite_literal type: [(type_identifier) @call (qualified_type name: (_) @call) (generic_type type: (type_identifier) @call)])
; With one argument, `f[T](x)` reads like a conversion.
(type_conversion_expression type: (generic_type type: [(type_identifier) @call (qualified_type name: (_) @call)]))
(selector_expression operand: (_) @receiver field: (_) @member)
(qualified_type package: (_) @receiver name: (_) @member)

[(function_declaration) (method_declaration) (func_literal) (function_type) (method_elem) (block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement) (expression_case) (type_case) (default_case) (communication_case)] @scope
(parameter_list [(parameter_declaration (identifier) @local) (variadic_parameter_declaration name: (_) @local)]) @declaration
(short_var_declaration left: (expression_list (identifier) @local)) @declaration
(range_clause left: (expression_list (identifier) @local) ":=") @declaration

(comment) @ignore
[(interpreted_string_literal) (raw_string_literal)] @token
(for_clause ";" @token)
[(parenthesized_expression) (import_spec_list)] @grouping
