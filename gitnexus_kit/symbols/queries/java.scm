[(class_declaration) (record_declaration)] @definition.class
[(interface_declaration) (annotation_type_declaration)] @definition.interface
(enum_declaration) @definition.enum
[(method_declaration) (constructor_declaration) (compact_constructor_declaration) (annotation_type_element_declaration)] @definition.method
(lambda_expression) @value.function
(field_declaration declarator: (variable_declarator name: (_) @name value: (_)? @body)) @definition.variable
(constant_declaration declarator: (variable_declarator name: (_) @name value: (_)? @body)) @definition.variable
(enum_constant) @definition.variable
(method_declaration (modifiers "static") name: (_) @static)
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))

(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration [(identifier) (scoped_identifier)] @module (asterisk) @wildcard)
(import_declaration (scoped_identifier scope: (_) @module name: (_) @imported) . ";")

[(identifier) (type_identifier)] @use
; A variable never hides a method.
(method_invocation name: (_) @call @method)
(method_invocation object: (_) @receiver name: (_) @member)
(object_creation_expression type: [(type_identifier) (generic_type)] @call)
(object_creation_expression type: [
  (scoped_type_identifier (type_identifier) @call .)
  (generic_type (scoped_type_identifier (type_identifier) @call .))])
(generic_type) @generic
(method_reference . (identifier) @call "new")
(field_access object: (_) @receiver field: (_) @member)
(method_reference . (_) @receiver (identifier) @member @call)
(scoped_type_identifier . (_) @receiver (type_identifier) @member .)
(scoped_identifier scope: (_) @receiver name: (_) @member)
(element_value_pair key: (_) @label)

(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @field)))
(formal_parameter type: (_) @type name: (_) @typed)
(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @typed))
(constant_declaration type: (_) @type declarator: (variable_declarator name: (_) @typed))
(local_variable_declaration type: (_) @type declarator: (variable_declarator name: (_) @typed))
(variable_declarator name: (_) @typed value: (_) @initial)
(method_declaration type: (_) @type name: (_) @typed)
(annotation_type_element_declaration type: (_) @type name: (_) @typed)
(type_parameter (type_identifier) @type_parameter)
(object_creation_expression type: (_) @instance)
(cast_expression type: (_) @instance)
(parenthesized_expression) @transparent
[(string_literal) (class_literal)] @literal

[(method_declaration) (constructor_declaration) (lambda_expression) (block) (for_statement) (enhanced_for_statement) (catch_clause)
 (compact_constructor_declaration) (switch_block) (switch_rule) (try_with_resources_statement)] @scope
; A pattern's variable outlives its test only if that is negated.
(if_statement condition: (parenthesized_expression [(instanceof_expression) (binary_expression operator: "&&")])) @scope
(while_statement condition: (parenthesized_expression [(instanceof_expression) (binary_expression operator: "&&")])) @scope
(ternary_expression) @scope
(if_statement condition: (parenthesized_expression [(instanceof_expression) (binary_expression operator: "&&")]) alternative: (_) @past_scope)
(ternary_expression condition: [(instanceof_expression) (binary_expression operator: "&&")] alternative: (_) @past_scope)
(formal_parameter name: (_) @local)
(spread_parameter (variable_declarator name: (_) @local))
(catch_formal_parameter (catch_type) @type name: (_) @local)
(resource type: (_) @type name: (_) @local)
(instanceof_expression right: (_) @type name: (_) @local)
(local_variable_declaration declarator: (variable_declarator name: (_) @local))
(enhanced_for_statement type: (_) @type name: (_) @local value: (_) @declaration)
(type_pattern . (_) @type (identifier) @local .)
(record_pattern_component . (_) @type (identifier) @local .)
(lambda_expression parameters: [(identifier) @local (inferred_parameters (identifier) @local)])

(formal_parameters) @parameters
(spread_parameter) @parameter.rest
(receiver_parameter) @parameter.implicit
(argument_list) @arguments
(explicit_constructor_invocation constructor: (_) @chained)
(method_reference) @argument.function
(string_literal) @argument.of_type.String
(decimal_integer_literal) @argument.of_type.int
[(true) (false)] @argument.of_type.boolean
(method_declaration (modifiers "final" @modifier))
(class_declaration (modifiers "final" @modifier))
(field_declaration (modifiers "final" @modifier))
[(throws) "@interface"] @modifier
(class_declaration (type_parameters "<" @modifier))
(interface_declaration (type_parameters "<" @modifier))
(record_declaration (type_parameters "<" @modifier))
; A field that holds a lambda counts as a method, but is named as a field is.
(field_declaration (variable_declarator value: (lambda_expression "->" @modifier)))
(constant_declaration (variable_declarator value: (lambda_expression "->" @modifier)))
["abstract" "private" "protected" "public" "static"] @modifier
(modifiers "default" @modifier)
(superclass "extends" @modifier)
(method_declaration (modifiers (marker_annotation) @modifier))
(class_declaration (modifiers [(annotation) (marker_annotation)] @modifier))

[(method_invocation) (field_access)] @demand.member
(object_creation_expression) @demand.new
[(explicit_constructor_invocation) (enum_constant)] @demand.chain
(superclass) @demand.superclass
(super_interfaces (type_list (_) @demand.interface))
(extends_interfaces (type_list (_) @demand.interface))
[(variable_declarator value: (_)) (resource value: (_)) (enhanced_for_statement) (return_statement (expression))] @demand.value
(assignment_expression operator: "=") @demand.value
(if_statement condition: (_) @demand.condition)
(while_statement condition: (_) @demand.condition)
(ternary_expression condition: (_) @demand.condition)
(unary_expression operator: "!" operand: (_) @demand.condition)
(binary_expression left: (_) @demand.condition operator: ["&&" "||"] right: (_) @demand.condition)
(switch_expression) @demand.switch
[(annotation) (marker_annotation)] @demand.annotation
(return_statement (switch_expression) @switch_value)
(variable_declarator (switch_expression) @switch_value)
(assignment_expression (switch_expression) @switch_value)
(argument_list (switch_expression) @switch_value)
[(method_declaration) (constructor_declaration) (lambda_expression) (class_body)] @frame
(try_statement body: (_) @tried)
(try_with_resources_statement resources: (_) @tried body: (_) @tried)
(object_creation_expression (class_body) @anonymous)
(enum_constant (class_body) @anonymous)

[(line_comment) (block_comment)] @ignore
(string_literal) @token
(for_statement ";" @token)
(parenthesized_expression) @grouping
