; What JavaScript and TypeScript share.
(class_declaration) @definition.class
[(function_declaration) (generator_function_declaration)] @definition.function
(method_definition) @definition.method
[(arrow_function) (function_expression) (generator_function)] @value.function
(class) @value.class
(pair key: [(property_identifier) (string)] @name (#set! property)) @definition.property
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name)
  (#any-of? @_exports "exports" "module.exports") (#set! property)) @definition.variable
(assignment_expression
  left: (member_expression object: (_) @owner property: (_) @name)
  (#match? @owner "^[A-Za-z_$][A-Za-z0-9_$.]*$") (#set! property)) @definition.property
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
    (object_pattern [(shorthand_property_identifier_pattern) @imported (pair_pattern key: (_) @imported value: (identifier) @alias)])
    (object_pattern (object_assignment_pattern left: (shorthand_property_identifier_pattern) @imported))]
  value: [
    (call_expression function: (identifier) @_function arguments: (arguments (string) @module))
    (await_expression (call_expression function: (import) @_function arguments: (arguments (string) @module)))]
  (#any-of? @_function "require" "import"))
(variable_declarator
  name: (identifier) @alias
  value: (member_expression
    object: (call_expression function: (identifier) @_function arguments: (arguments (string) @module))
    property: (_) @imported)
  (#eq? @_function "require"))
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @alias)
  right: (member_expression
    object: (call_expression function: (identifier) @_function arguments: (arguments (string) @module))
    property: (_) @imported)
  (#any-of? @_exports "exports" "module.exports") (#eq? @_function "require")) @reexport
(assignment_expression
  left: (member_expression) @_exports @wildcard
  right: (call_expression function: (identifier) @_function arguments: (arguments (string) @module))
  (#eq? @_exports "module.exports") (#eq? @_function "require")) @reexport
(assignment_expression
  left: (member_expression) @_exports
  right: (object [(shorthand_property_identifier) @imported (pair key: (_) @alias value: (identifier) @imported)])
  (#eq? @_exports "module.exports")) @reexport
(call_expression
  function: [(identifier) (import)] @_function
  arguments: (arguments [(string) (template_string)] @module)
  (#any-of? @_function "require" "import"))
; A file that is loaded only if it is there.
(try_statement body: (_) @may_fail handler: (_) (#match? @may_fail "(require|import)[(]"))
([(if_statement condition: (_) @_test consequence: (_) @may_fail)
  (ternary_expression condition: (_) @_test consequence: (_) @may_fail)
  (binary_expression left: (_) @_test operator: "&&" right: (_) @may_fail)]
  (#match? @_test "existsSync[(]")
  (#match? @may_fail "(require|import)[(]"))

((export_statement declaration: (_)) @exported (#not-match? @exported "^export +default"))
(export_statement "default" @exported)
(assignment_expression left: (member_expression) @_exports (#match? @_exports "^(module[.])?exports($|[.])")) @exported
(export_statement "default" @field value: (_) @initial (#set! top_level))
(assignment_expression
  left: (member_expression) @field right: (_) @initial
  (#eq? @field "module.exports") (#set! name "default") (#set! top_level))
(assignment_expression
  left: (member_expression) @_exports right: (object (pair key: (property_identifier) @field value: (_) @initial))
  (#eq? @_exports "module.exports") (#set! top_level))
; What is exported in any other way cannot be listed.
(assignment_expression left: (member_expression) @_exports right: (_) @opaque (#eq? @_exports "module.exports") (#not-match? @opaque "^[{]"))
(assignment_expression left: (member_expression) @_exports right: (object (spread_element) @opaque) (#eq? @_exports "module.exports"))
(arguments [(identifier) (member_expression)] @opaque (#any-of? @opaque "exports" "module.exports"))
(subscript_expression object: (_) @opaque (#any-of? @opaque "exports" "module.exports"))

[(identifier) (property_identifier) (private_property_identifier) (shorthand_property_identifier) (shorthand_property_identifier_pattern)] @use
(call_expression function: (_) @call)
(new_expression constructor: (_) @call)
(decorator (identifier) @call)
(member_expression object: (_) @receiver property: (_) @member)
(variable_declarator
  name: (object_pattern [(shorthand_property_identifier_pattern) @member @also_use (pair_pattern key: (property_identifier) @member)])
  value: (_) @receiver)
(pair_pattern key: (property_identifier) @member)
(pair key: (property_identifier) @label)

(assignment_expression left: (member_expression object: (this) property: (_) @field) right: (_) @initial)
(variable_declarator name: (identifier) @typed value: (_) @initial)
(assignment_expression left: (identifier) @reassigned)
(new_expression constructor: (_) @instance)
(return_statement (_) @returned)
[(parenthesized_expression) (await_expression)] @transparent
[(string) (template_string) (array) (regex) (number)] @literal

[(function_declaration) (generator_function_declaration) (function_expression) (generator_function) (arrow_function) (method_definition) (statement_block) (for_statement) (for_in_statement) (catch_clause)] @scope
(arrow_function parameter: (_) @local)
(for_in_statement kind: _ left: (identifier) @local right: (_) @declaration)
(catch_clause parameter: (identifier) @local)
(object_pattern (shorthand_property_identifier_pattern) @local)
(object_assignment_pattern left: (shorthand_property_identifier_pattern) @local)
(pair_pattern value: (identifier) @local)
(array_pattern (identifier) @local)
(rest_pattern (identifier) @local)
(assignment_pattern left: (identifier) @local)
(function_expression name: (_) @label)

[(comment) (empty_statement) (hash_bang_line)] @ignore
(string) @string
(string_fragment) @text
[(parenthesized_expression) (formal_parameters)] @grouping
