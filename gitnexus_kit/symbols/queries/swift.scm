; Compiling a pattern with children is very slow for this grammar, so there are few of them.
(class_declaration declaration_kind: "extension") @definition.extension
(class_declaration declaration_kind: "enum") @definition.enum
(class_declaration) @definition.class
(protocol_declaration) @definition.interface
[(typealias_declaration) (associatedtype_declaration)] @definition.type
[(function_declaration) (protocol_function_declaration) (init_declaration)] @definition.function
[(property_declaration) (protocol_property_declaration) (enum_entry)] @definition.variable
(pattern) @declarator
(lambda_literal) @value.function
(inheritance_specifier) @base

(import_declaration (identifier) @module @wildcard)
((import_declaration) @reexport (#match? @reexport "^@_exported"))

[(simple_identifier) (type_identifier)] @use
(call_expression . (_) @call)
(navigation_expression target: (_) @receiver suffix: (_) @member)

[(function_declaration) (protocol_function_declaration) (init_declaration) (lambda_literal) (statements)] @scope
(parameter name: (simple_identifier) @local) @declaration
(lambda_parameter name: (simple_identifier) @local)

[(comment) (multiline_comment)] @ignore
[(line_str_text) (multi_line_str_text) (raw_str_part) (raw_str_end_part)] @text
