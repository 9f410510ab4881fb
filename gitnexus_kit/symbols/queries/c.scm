; C, and what C++ shares with it.
(function_definition declarator: (_) @name) @definition.function
(struct_specifier body: (_)) @definition.class
(union_specifier body: (_)) @definition.class
(enum_specifier body: (_)) @definition.enum
(type_definition declarator: (_) @name) @definition.type
[(preproc_def) (preproc_function_def)] @definition.macro
(declaration declarator: (init_declarator value: (_) @body) @name) @definition.variable
(declaration declarator: (_) @name) @definition.variable
(field_declaration declarator: (_) @name) @definition.variable
(enumerator) @definition.variable
[(init_declarator) (pointer_declarator) (array_declarator) (parenthesized_declarator) (function_declarator)] @declarator
(function_declarator) @declarator.function

(preproc_include path: (_) @module @wildcard)

[(identifier) (type_identifier) (field_identifier)] @use
; A macro's body is not parsed.
(preproc_arg) @words
(call_expression function: (_) @call)
(field_expression argument: (_) @receiver field: (_) @member)

[(function_definition) (compound_statement) (for_statement)] @scope
(parameter_declaration declarator: [(identifier) @local (pointer_declarator declarator: (identifier) @local)])

(comment) @ignore
[(string_literal) (char_literal)] @token
(preproc_arg) @prose
(for_statement ";" @token)
(parenthesized_expression) @grouping
