; What JavaScript and TypeScript share.
(class_declaration) @definition.class
[(function_declaration) (generator_function_declaration)] @definition.function
(method_definition) @definition.method
[(arrow_function) (function_expression) (generator_function)] @value.function
(class) @value.class
(pair key: [(property_identifier) (string)] @name) @definition.property
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name)
  (#any-of? @_exports "exports" "module.exports")) @definition.variable
(assignment_expression
  left: (member_expression object: (_) @owner property: (_) @name)
  (#match? @owner "^[A-Za-z_$][A-Za-z0-9_$.]*$")) @definition.property
(export_statement "default" @name) @definition.property
; A wrapped function, such as `memo(() => ...)`.
(variable_declarator
  name: (identifier) @name
  value: (call_expression
    function: [(identifier) @_wrapper (member_expression property: (_) @_wrapper)]
    arguments: (arguments [(arrow_function) (function_expression)]))
  (#not-match? @_wrapper "^(map|flatMap|filter|find.*|reduce.*|some|every|sort|then|catch|replace.*|from)$")) @definition.function
(variable_declarator name: [
  (identifier) @name
  (object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)])
  (array_pattern (identifier) @name)]) @definition.variable
[(export_statement) (lexical_declaration) (variable_declaration) (expression_statement)] @wrapper

(import_statement (import_clause (identifier) @alias) source: (_) @module (#set! imported "default"))
(import_statement (import_clause (namespace_import (identifier) @alias)) source: (_) @module)
(import_statement (import_clause (named_imports (import_specifier name: (_) @imported alias: (_)? @alias))) source: (_) @module)
(import_statement source: (_) @module)
(export_statement (export_clause (export_specifier name: (_) @imported alias: (_)? @alias)) source: (_) @module) @reexport
(export_statement (export_clause (export_specifier name: (_) @imported alias: (_)? @alias)) !source) @reexport
(export_statement "default" @alias @reexport declaration: (_ name: (_) @imported @reexport))
(export_statement "default" @alias @reexport value: (identifier) @imported @reexport)
(export_statement (namespace_export (_) @alias) source: (_) @module) @reexport
(export_statement "*" @wildcard source: (_) @module) @reexport
(variable_declarator
  name: [
    (identifier) @alias
    (object_pattern [(shorthand_property_identifier_pattern) @imported (pair_pattern key: (_) @imported value: (identifier) @alias)])]
  value: (call_expression function: (identifier) @_function arguments: (arguments (string) @module))
  (#eq? @_function "require"))
(call_expression
  function: [(identifier) (import)] @_function
  arguments: (arguments [(string) (template_string)] @module)
  (#any-of? @_function "require" "import"))

[(identifier) (property_identifier) (private_property_identifier) (shorthand_property_identifier) (shorthand_property_identifier_pattern)] @use
(call_expression function: (_) @call)
(new_expression constructor: (_) @call)
(decorator (identifier) @call)
(member_expression object: (_) @receiver property: (_) @member)

[(function_declaration) (generator_function_declaration) (function_expression) (generator_function) (arrow_function) (method_definition) (statement_block) (for_statement) (for_in_statement) (catch_clause)] @scope
(arrow_function parameter: (_) @local)
(for_in_statement kind: _ left: (identifier) @local right: (_) @declaration)
(catch_clause parameter: (identifier) @local)

[(comment) (empty_statement) (hash_bang_line)] @ignore
(string) @string
(string_fragment) @text
[(parenthesized_expression) (formal_parameters)] @grouping
