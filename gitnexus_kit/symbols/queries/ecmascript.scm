; What JavaScript and TypeScript share.
(class_declaration name: (_) @name) @definition.class
(function_declaration name: (_) @name) @definition.function
(generator_function_declaration name: (_) @name) @definition.function
(method_definition name: (_) @name) @definition.method
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @definition.class
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (generator_function body: (_) @body)]) @definition.function
(pair
  key: [(property_identifier) (string)] @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.function
(assignment_expression
  left: (member_expression object: (member_expression object: (identifier) @owner property: (_) @_prototype) property: (_) @name)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]
  (#eq? @_prototype "prototype")) @definition.method
(assignment_expression
  left: (member_expression object: (identifier) @owner property: (_) @name)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]
  (#not-any-of? @owner "exports" "module")) @definition.function
(assignment_expression
  left: (member_expression property: (_) @name)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.function
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name)
  right: (_) @body
  (#any-of? @_exports "exports" "module.exports")) @definition.variable
(export_statement "default" @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.function
(export_statement "default" @name value: (class body: (_) @body)) @definition.class
(variable_declarator name: (identifier) @name value: (_)? @body) @definition.variable
(variable_declarator
  name: [
    (object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)])
    (array_pattern (identifier) @name)]
  value: (_) @body) @definition.variable
[(export_statement) (lexical_declaration) (variable_declaration) (expression_statement)] @wrapper

(import_statement (import_clause (identifier) @alias) source: (_) @module (#set! imported "default"))
(import_statement (import_clause (namespace_import (identifier) @alias)) source: (_) @module)
(import_statement (import_clause (named_imports (import_specifier name: (_) @imported alias: (_)? @alias))) source: (_) @module)
(import_statement source: (_) @module)
(export_statement (export_clause (export_specifier name: (_) @imported alias: (_)? @alias)) source: (_) @module) @reexport
(export_statement (export_clause (export_specifier name: (_) @imported alias: (_)? @alias)) !source) @reexport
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
(call_expression function: [(identifier) @call (member_expression property: (_) @call)])
(new_expression constructor: [(identifier) @call (member_expression property: (_) @call)])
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
