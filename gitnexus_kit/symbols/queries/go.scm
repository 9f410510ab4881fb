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
(keyed_element . (literal_element (identifier) @name) (literal_element (func_literal body: (_) @body)) (#set! property)) @definition.function
(var_spec (identifier) @name value: (_)? @body) @definition.variable
(const_spec (identifier) @name value: (_)? @body) @definition.variable
([(type_declaration) (var_declaration) (const_declaration)] @wrapper (#not-match? @wrapper "^[a-z]+ *[(]"))
(field_declaration !name type: (_) @base)
(interface_type (type_elem . [(type_identifier) (qualified_type) (generic_type)] @base .))

(package_clause (_) @package)
(import_spec name: (dot) @wildcard path: (_) @module)
(import_spec name: [(package_identifier) (blank_identifier)] @alias path: (_) @module)
(import_spec path: (_) @module)

[(identifier) (type_identifier) (field_identifier) (package_identifier)] @use
(call_expression function: [(identifier) (selector_expression) (index_expression)] @call)
(call_expression function: (index_expression) @generic)
(composite_literal type: [(type_identifier) (qualified_type) (generic_type)] @call)
(generic_type) @generic
; With one argument, `f[T](x)` reads like a conversion.
(type_conversion_expression type: (generic_type type: [(type_identifier) @call (qualified_type name: (_) @call)]))
(selector_expression operand: (_) @receiver field: (_) @member)
(qualified_type package: (_) @receiver name: (_) @member)
; A key names a field, unless the literal is a map.
(keyed_element . (literal_element (identifier) @label))
(composite_literal type: (map_type) body: (literal_value (keyed_element . (literal_element (identifier) @also_use))))

(field_declaration name: (_) @field type: (_) @type)
(parameter_declaration name: (_) @typed type: (_) @type)
(var_spec name: (_) @typed type: (_) @type)
(var_spec . name: (_) @typed value: (expression_list . (_) @initial))
(short_var_declaration left: (expression_list . (identifier) @typed) right: (expression_list . (_) @initial))
; Of several results, a variable that is followed holds the first.
(function_declaration name: (_) @typed result: (_) @type)
(method_declaration name: (_) @typed result: (_) @type)
(method_elem name: (_) @typed result: (_) @type)
(function_declaration name: (_) @typed result: (parameter_list . (parameter_declaration type: (_) @type)))
(method_declaration name: (_) @typed result: (parameter_list . (parameter_declaration type: (_) @type)))
(method_elem name: (_) @typed result: (parameter_list . (parameter_declaration type: (_) @type)))
(type_alias name: (_) @typed type: (_) @type)
(type_parameter_declaration name: (_) @type_parameter)
(composite_literal type: (_) @instance)
(type_assertion_expression type: (_) @instance)
; `(*Store)(nil)` and `new(Store)`
(call_expression function: (parenthesized_expression) @instance arguments: (argument_list (nil)))
(call_expression function: (identifier) @_new arguments: (argument_list) @instance (#eq? @_new "new"))
(parenthesized_expression) @transparent
(unary_expression ["&" "*"]) @transparent

[(function_declaration) (method_declaration) (func_literal) (function_type) (method_elem) (block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement) (expression_case) (type_case) (default_case) (communication_case)] @scope
(parameter_list [(parameter_declaration (identifier) @local) (variadic_parameter_declaration name: (_) @local)]) @declaration
(short_var_declaration left: (expression_list (identifier) @local)) @declaration
(type_switch_statement alias: (expression_list (identifier) @local))
(receive_statement left: (expression_list (identifier) @local) ":=") @declaration
(range_clause left: (expression_list (identifier) @local) ":=") @declaration

(parameter_list) @parameters
(variadic_parameter_declaration) @parameter.rest
[(argument_list) (literal_value)] @arguments
(keyed_element) @argument.keyword
; In `f(g())`, all results of `g` are arguments. `f(a...)` gives one, for the last parameter.
(argument_list . (call_expression) @argument.results .)
(short_var_declaration right: (expression_list . (_) .) @argument.assigned)
(assignment_statement right: (expression_list . (_) .) @argument.assigned)
(interpreted_string_literal) @argument.of_type.string
(int_literal) @argument.of_type.int
[(true) (false)] @argument.of_type.bool
(var_spec type: (_) value: (expression_list . (_) @converted))
(return_statement (expression_list . (_) @converted))

(comment) @ignore
[(interpreted_string_literal) (raw_string_literal)] @token
(for_clause ";" @token)
[(parenthesized_expression) (import_spec_list)] @grouping
