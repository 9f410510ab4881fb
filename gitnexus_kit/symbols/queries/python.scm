(class_definition) @definition.class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript) (call)] @base))
(function_definition) @definition.function
(lambda) @value.function
(assignment left: [
  (identifier) @name
  (pattern_list (identifier) @name)
  (tuple_pattern (identifier) @name)
  (list_pattern (identifier) @name)]) @definition.variable
(augmented_assignment left: (identifier) @name) @definition.variable
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @definition.type
[(decorated_definition) (expression_statement)] @wrapper

(import_statement name: (dotted_name) @module)
(import_statement name: (aliased_import name: (_) @module alias: (_) @alias))
(import_from_statement module_name: (_) @module name: (dotted_name) @imported)
(import_from_statement module_name: (_) @module name: (aliased_import name: (_) @imported alias: (_) @alias))
(import_from_statement module_name: (_) @module (wildcard_import) @wildcard)
(call
  function: [(identifier) @_function (attribute attribute: (_) @_function)]
  arguments: (argument_list . (string (string_content) @module))
  (#any-of? @_function "import_module" "__import__"))

(identifier) @use
(call function: (_) @call)
(decorator (_) @call)
(attribute object: (_) @receiver attribute: (_) @member)

[(function_definition) (lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(parameters [
  (identifier) @local
  (default_parameter name: (_) @local)
  (typed_parameter . (identifier) @local)
  (typed_default_parameter name: (_) @local)
  (list_splat_pattern (identifier) @local)
  (dictionary_splat_pattern (identifier) @local)]) @declaration
(lambda_parameters (identifier) @local)
(for_statement left: [(identifier) @local (pattern_list (identifier) @local)] right: (_) @declaration)
(as_pattern_target (identifier) @local)
(global_statement (identifier) @global)

[(comment) (line_continuation)] @ignore
; A string that stands alone does nothing, wherever it is. One with `{...}` in it runs code.
((expression_statement . (string . (string_start) @_start) .) @ignore (#not-match? @_start "[fFtT]"))
[(string_start) (string_end)] @quote
(string_content) @text
(parenthesized_expression) @grouping
