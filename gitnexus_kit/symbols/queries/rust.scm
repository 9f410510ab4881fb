[(struct_item) (union_item)] @definition.class
(enum_item) @definition.enum
(trait_item) @definition.interface
[(type_item) (associated_type)] @definition.type
(mod_item body: (_)) @definition.module
[(function_item) (function_signature_item)] @definition.function
(macro_definition) @definition.macro
[(const_item) (static_item)] @definition.variable
(let_declaration pattern: (identifier) @name) @definition.property
(closure_expression) @value.function
(impl_item type: [
  (type_identifier) @name
  (primitive_type) @name
  (scoped_type_identifier name: (_) @name)
  (generic_type type: [(type_identifier) @name (scoped_type_identifier name: (_) @name)])
  (reference_type type: [(type_identifier) (generic_type)] @name)]) @definition.extension
(attribute_item) @attribute
(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @base))

(scoped_use_list path: (_) @module (#set! separator "::")) @group
(use_declaration argument: [(identifier) @module (scoped_identifier path: (_) @module name: (_) @imported)])
(use_list [(identifier) @imported (self) @imported (scoped_identifier path: (_) @module name: (_) @imported)])
(use_as_clause path: [(identifier) @imported (self) @imported (scoped_identifier path: (_) @module name: (_) @imported)] alias: (_) @alias)
(use_wildcard (_) @module "*" @wildcard)
(use_list (use_wildcard . "*" @wildcard))
(use_declaration (visibility_modifier)) @reexport
(extern_crate_declaration name: (_) @module alias: (_)? @alias)
(mod_item name: (_) @module !body)
; A macro among the items may define more of them.
(source_file [(macro_invocation) (expression_statement (macro_invocation))] @opaque)
((attribute_item) @_attribute . (attribute_item)* . (function_item name: (_) @test) (#match? @_attribute "^#.([a-z_]+::)?test"))

[(identifier) (type_identifier) (field_identifier) (shorthand_field_identifier)] @use
(call_expression function: (_) @call)
(generic_function function: (_) @call)
(struct_expression name: (_) @call)
(macro_invocation macro: (_) @call @method)
(generic_function) @generic
; A macro's arguments are not parsed, so a name before a bracket is taken for a call.
(token_tree (identifier) @call . (token_tree . "("))
(field_expression value: (_) @receiver field: (_) @member)
(scoped_identifier path: (_) @receiver name: (_) @member)
(scoped_type_identifier path: (_) @receiver name: (_) @member)
(token_tree ["." "::"] . (identifier) @member)
(token_tree (identifier) @receiver . "::" . (identifier) @member)
(scoped_identifier path: [(self) (super) (crate)] @path)
(scoped_type_identifier path: [(self) (super) (crate)] @path)
(field_initializer field: (_) @label)

(field_declaration name: (_) @field type: (_) @type)
(enum_variant name: (_) @field)
(parameter pattern: (identifier) @typed type: (_) @type)
(let_declaration pattern: (identifier) @typed type: (_) @type)
(let_declaration pattern: (identifier) @typed value: (_) @initial)
(function_item name: (_) @typed return_type: (_) @type)
(type_item name: (_) @typed type: (_) @type)
(type_parameter name: (_) @type_parameter)
(struct_expression name: (_) @instance)
(parenthesized_expression) @transparent

[(function_item) (function_signature_item) (closure_expression) (block) (for_expression)] @scope
(parameter pattern: (identifier) @local) @declaration
(closure_parameters (identifier) @local)
(tuple_struct_pattern "(" (identifier) @local (#match? @local "^[a-z_]"))
(tuple_pattern (identifier) @local (#match? @local "^[a-z_]"))
(field_pattern (shorthand_field_identifier) @local)
(let_declaration pattern: [(identifier) @local (tuple_pattern (identifier) @local)]) @declaration
(for_expression pattern: (identifier) @local value: (_) @declaration)

[(line_comment) (block_comment)] @ignore
[(string_literal) (raw_string_literal)] @token
(token_tree ";" @token)
(parenthesized_expression) @grouping
