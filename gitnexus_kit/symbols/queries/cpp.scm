(class_specifier body: (_)) @definition.class
(namespace_definition) @definition.module
[(alias_declaration) (concept_definition)] @definition.type
(lambda_expression) @value.function
(reference_declarator) @declarator
(template_declaration) @wrapper
(base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base)

(using_declaration "namespace" @wildcard (_) @module)
(using_declaration . "using" . (qualified_identifier scope: (_) @module name: (_) @imported))

(namespace_identifier) @use
(new_expression type: (_) @call)
(qualified_identifier scope: (_) @receiver name: (_) @member)

[(lambda_expression) (for_range_loop)] @scope
(parameter_declaration declarator: (reference_declarator (identifier) @local))

(raw_string_literal) @token
