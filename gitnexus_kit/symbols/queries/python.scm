(class_definition) @definition.class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript) (call)] @base) (#not-eq? @base "object"))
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
  (#any-of? @_function "import_module" "__import__")
  (#set! unbound))
(call
  function: [(identifier) @_function (attribute attribute: (_) @_function)]
  arguments: (argument_list . (string (string_content) @module))
  (#any-of? @_function "patch" "setattr")
  (#match? @module "^[A-Za-z_][A-Za-z0-9_]*([.][A-Za-z_][A-Za-z0-9_]*)+$")
  (#set! separator ".")
  (#set! unbound))
([(assignment left: (identifier) @_all right: [(list (string (string_content) @listed)) (tuple (string (string_content) @listed))])
  (augmented_assignment left: (identifier) @_all right: (list (string (string_content) @listed)))]
  (#eq? @_all "__all__"))
(try_statement body: (_) @optional (except_clause) @_handler (#match? @_handler "^except[^:]*(ImportError|ModuleNotFoundError)"))
(call
  function: [(identifier) @_function (attribute attribute: (_) @_function)]
  arguments: (argument_list . (string) @optional) @_arguments
  (#any-of? @_function "patch" "setattr")
  (#match? @_arguments "create *= *True|raising *= *False"))
(if_statement condition: [(identifier) @_flag (attribute attribute: (_) @_flag)] consequence: (_) @type_only @in_type (#eq? @_flag "TYPE_CHECKING"))
(type) @in_type
(call function: (identifier) @opaque (#eq? @opaque "globals"))
; With a variable for its namespace, `exec` adds no name to this module.
(call function: (identifier) @opaque arguments: (_) @_arguments (#eq? @opaque "exec")
  (#not-match? @_arguments "^[(][A-Za-z0-9_]+, *[A-Za-z0-9_]+ *[,)]"))

(identifier) @use
(call function: (_) @call)
(decorator (_) @call)
(attribute object: (_) @receiver attribute: (_) @member)
(keyword_argument name: (_) @label)
; `patch.object(Store, "load")` fails without that member, unless it is told not to.
(call
  function: (attribute) @_function
  arguments: (argument_list . (_) @receiver . (string (string_content) @member @named_in_string)) @_arguments
  (#match? @_function "(patch[.]object|monkeypatch[.](set|del)attr)$")
  (#not-match? @_arguments "create *= *True|raising *= *False"))
(call
  function: (attribute) @_function
  arguments: (argument_list . (_) @receiver . (string (string_content) @member @written)) @_arguments
  (#match? @_function "(patch[.]object|monkeypatch[.]setattr)$")
  (#match? @_arguments "create *= *True|raising *= *False"))
(call function: (identifier) @_function arguments: (argument_list . (_) @receiver . (string (string_content) @member @written)) (#eq? @_function "setattr"))
(assignment left: (attribute object: (_) @_object attribute: (_) @written) (#not-any-of? @_object "self" "cls"))
(pattern_list (attribute object: (_) @_object attribute: (_) @written) (#not-any-of? @_object "self" "cls"))
(keyword_pattern . (identifier) @label)

(assignment left: (attribute object: (identifier) @_self attribute: (_) @field) (#any-of? @_self "self" "cls"))
(pattern_list (attribute object: (identifier) @_self attribute: (_) @field) (#any-of? @_self "self" "cls"))
(assignment left: [(identifier) @typed (attribute attribute: (_) @typed)] type: (_) @type)
(assignment left: [(identifier) @typed (attribute attribute: (_) @typed)] right: (_) @initial)
(typed_parameter . (identifier) @typed type: (_) @type)
(typed_default_parameter name: (_) @typed type: (_) @type)
(function_definition name: (_) @typed return_type: (_) @type)
(with_item (as_pattern . (_) @initial (as_pattern_target (identifier) @typed)) (#set! through "__enter__"))
(with_statement "async" (with_clause (with_item (as_pattern . (_) @initial (as_pattern_target (identifier) @typed)))) (#set! through "__aenter__"))
(return_statement (_) @returned)
[(parenthesized_expression) (await)] @transparent
[(string) (concatenated_string) (list) (dictionary) (set) (tuple) (integer) (float) (list_comprehension) (dictionary_comprehension) (set_comprehension)] @literal

[(function_definition) (lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(parameters [
  (identifier) @local
  (default_parameter name: (_) @local)
  (typed_parameter . (identifier) @local)
  (typed_default_parameter name: (_) @local)
  (typed_parameter [(list_splat_pattern (identifier) @local) (dictionary_splat_pattern (identifier) @local)])
  (dictionary_splat_pattern (identifier) @local)]) @declaration
(lambda_parameters [(identifier) @local (default_parameter name: (_) @local) (dictionary_splat_pattern (identifier) @local)]) @declaration
(for_statement left: (identifier) @local)
(for_in_clause left: (identifier) @local)
(pattern_list (identifier) @local)
(tuple_pattern (identifier) @local)
(list_splat_pattern (identifier) @local)
(named_expression name: (_) @local)
(as_pattern_target [(identifier) @local (tuple (identifier) @local)])
(case_pattern (dotted_name . (identifier) @local .))
(keyword_pattern (dotted_name . (identifier) @local .))
(global_statement (identifier) @global)

[(parameters) (lambda_parameters)] @parameters.named
[(default_parameter) (typed_default_parameter)] @parameter.optional
[(list_splat_pattern) (typed_parameter (list_splat_pattern))] @parameter.rest
[(dictionary_splat_pattern) (typed_parameter (dictionary_splat_pattern))] @parameter.keywords
(positional_separator) @parameter.positions_end
(keyword_separator) @parameter.keywords_begin
(argument_list) @arguments
(keyword_argument) @argument.keyword
(list_splat) @argument.spread
(dictionary_splat) @argument.keywords
(decorator) @modifier
(class_definition superclasses: (argument_list (keyword_argument) @modifier))
(try_statement body: (_) @may_fail (except_clause) @_handler (#match? @_handler "^except[^:]*(Attribute|Name)Error"))
(with_statement (with_clause) @_manager body: (_) @may_fail (#match? @_manager "([rR]aises[A-Za-z]*|suppress)[(][^)]*(Attribute|Import|ModuleNotFound|Name|Type)Error"))
(call function: (identifier) @_function arguments: (argument_list . (_) @receiver . (string (string_content) @member @probed)) (#eq? @_function "hasattr"))
(call function: (identifier) @_function arguments: (argument_list . (_) @receiver . (string (string_content) @member @probed) . (_)) (#eq? @_function "getattr"))

[(comment) (line_continuation)] @ignore
; A string that stands alone does nothing, wherever it is. One with `{...}` in it runs code.
((expression_statement . (string . (string_start) @_start) .) @ignore (#not-match? @_start "[fFtT]"))
[(string_start) (string_end)] @quote
(string_content) @text
(parenthesized_expression) @grouping
