(class) @definition.class
(module) @definition.module
[(method) (singleton_method)] @definition.function
(assignment left: (constant) @name) @definition.variable
(assignment left: (identifier) @name) @definition.property
(lambda) @value.function
((call !receiver method: (identifier) @_method block: (_)) @attribute (#eq? @_method "sig"))
(superclass (_) @base)
(call !receiver method: (identifier) @_method arguments: (argument_list [(constant) (scope_resolution)] @base)
  (#any-of? @_method "include" "extend" "prepend"))

(call !receiver method: (identifier) @_method arguments: (argument_list (string . (string_content) @module @wildcard .))
  (#any-of? @_method "require" "require_relative" "load" "autoload"))

[(identifier) (constant)] @use
; `:name` is how Ruby passes a method.
(simple_symbol) @words
(call method: (_) @call)
(call receiver: (_) @call method: (identifier) @_method (#eq? @_method "new"))
(call receiver: (_) @receiver method: (_) @member)
(scope_resolution scope: (_) @receiver name: (_) @member)
; A variable never hides a method that is called with arguments.
(call !receiver method: (identifier) @method)

[(method) (singleton_method) (lambda) (block) (do_block)] @scope
(method_parameters (identifier) @local)
(block_parameters (identifier) @local)
(lambda_parameters (identifier) @local)
(optional_parameter name: (_) @local)
(keyword_parameter name: (_) @local)
(assignment left: (identifier) @local) @declaration

[(comment) (empty_statement)] @ignore
(string "\"" @quote)
[(string_content) (heredoc_content)] @text
