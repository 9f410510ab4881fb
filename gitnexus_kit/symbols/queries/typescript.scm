(abstract_class_declaration) @definition.class
(interface_declaration) @definition.interface
(enum_declaration) @definition.enum
(type_alias_declaration) @definition.type
[(internal_module) (module)] @definition.module
(function_signature) @definition.function
[(method_signature) (abstract_method_signature)] @definition.method
(public_field_definition) @definition.variable
(interface_body (property_signature name: (_) @name) @definition.variable)
(ambient_declaration) @wrapper
(class_body (decorator) @attribute)
(extends_clause value: (_) @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)

(import_require_clause (identifier) @alias source: (_) @module)

(type_identifier) @use
(nested_type_identifier module: (_) @receiver name: (_) @member)

(required_parameter pattern: [(identifier) @local (rest_pattern (identifier) @local) (object_pattern (shorthand_property_identifier_pattern) @local)]) @declaration
(optional_parameter pattern: (identifier) @local) @declaration
; A parameter's name means nothing outside its signature.
[(function_signature) (method_signature) (abstract_method_signature) (function_type) (constructor_type) (call_signature) (construct_signature)] @scope
(internal_module body: (_) @members)
(module body: (_) @members)
(ambient_declaration (statement_block) @members)

[(required_parameter) (parenthesized_type)] @grouping
(union_type . "|" @ignore) @grouping
