(class_declaration "interface") @definition.interface
(class_declaration (enum_class_body) @body) @definition.enum
(class_declaration (class_body)? @body) @definition.class
(object_declaration (class_body)? @body) @definition.class
(type_alias type: (_) @name) @definition.type
(function_declaration (user_type) @owner . name: (_) @name (function_body)? @body) @definition.function
(function_declaration (function_body)? @body) @definition.function
(secondary_constructor "constructor" @name (block)? @body) @definition.method
(property_declaration (variable_declaration . (identifier) @name) ("=" . (_) @body)?) @definition.variable
(enum_entry . (identifier) @name) @definition.variable
[(lambda_literal) (anonymous_function)] @value.function
(delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation (user_type) @base)])

(package_header (qualified_identifier) @package)
(import (qualified_identifier) @module "*" @wildcard)
(import (qualified_identifier) @module . (identifier)? @alias (#set! separator "."))

(identifier) @use
(call_expression . [(identifier) @call @method (navigation_expression (identifier) @call .)])
(constructor_invocation (user_type (identifier) @call))
(infix_expression . (_) . (identifier) @call @method)
(navigation_expression . (_) @receiver (identifier) @member .)
(value_argument . (identifier) @label . "=")

(class_parameter (identifier) @field . [(user_type) (nullable_type)] @type)
(parameter . (identifier) @typed . [(user_type) (nullable_type)] @type)
(variable_declaration . (identifier) @typed . [(user_type) (nullable_type)] @type)
(property_declaration (variable_declaration . (identifier) @typed) "=" . (_) @initial)
(function_declaration name: (_) @typed (function_value_parameters) . [(user_type) (nullable_type)] @type)
(function_declaration (user_type) @extended . name: (_) @typed)
(type_parameter (identifier) @type_parameter)
(as_expression right: (_) @instance)
(parenthesized_expression) @transparent
(call_expression . (navigation_expression) @invoked)
(multi_variable_declaration (variable_declaration . (identifier) @local))
; The grammar reads `$name` in a string as text.
(string_literal (string_content) @_sign . (string_content) @words (#eq? @_sign "$"))

[(function_declaration) (secondary_constructor) (lambda_literal) (anonymous_function) (block) (for_statement)] @scope
(parameter . (identifier) @local) @declaration
(lambda_parameters (variable_declaration . (identifier) @local))
(for_statement (variable_declaration . (identifier) @local))

[(line_comment) (block_comment)] @ignore
(string_content) @text
(parenthesized_expression) @grouping
