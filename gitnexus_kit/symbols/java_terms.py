"""From Java's syntax nodes to terms."""

from __future__ import annotations

from tree_sitter import Node

from gitnexus_kit.symbols.captures import Captures
from gitnexus_kit.symbols.demand import Form, Term
from gitnexus_kit.symbols.ranges import Ranges
from gitnexus_kit.symbols.signatures import Signatures
from gitnexus_kit.symbols.values import Values

UNKNOWN = Term(Form.UNKNOWN)

_MOST_STEPS = 8
_INFERRED = ("", "var", "val")  # the last is Lombok's
_LITERALS = {
    "string_literal": "String", "character_literal": "char", "true": "boolean", "false": "boolean",
}  # fmt: skip


class Terms:
    def __init__(self, captures: Captures, values: Values, signatures: Signatures) -> None:
        self._captures, self._values, self._signatures = captures, values, signatures
        self._anonymous = Ranges((*body.byte_range, True) for body in captures.nodes["anonymous"])

    def of(self, node: Node | None, steps: int = _MOST_STEPS) -> Term:
        """What lies more `steps` away is not known."""
        if node is None or steps == 0 or node.has_error:
            return UNKNOWN
        match node.type:
            case "identifier":
                return self._name(node, steps)
            case "this" | "super" if not self._is_in_anonymous(node):
                return Term(Form(node.type))
            case "parenthesized_expression":
                return self.of(parts_of(node)[0], steps - 1)
            case "field_access" | "method_invocation":
                return self._member(node, steps)
            case "array_access":
                return _step(Form.ELEMENT, "", self.of(node.children[0], steps - 1))
            case "object_creation_expression" if node.children[0].type == "new":
                return self.typed(node.child_by_field_name("type"))
            case "cast_expression" if len(node.children_by_field_name("type")) == 1:
                return self.typed(node.child_by_field_name("type"))
            case "array_creation_expression":
                return self._new_array(node)
            case "lambda_expression":
                return Term(Form.LAMBDA, number=len(_lambda_parameters(node)))
            case "method_reference":
                name = self._captures.text(node.children[-1])
                return _step(Form.REFERENCE, name, self.of(node.children[0], steps - 1))
        return self._literal(node)

    def typed(self, written: Node | None) -> Term:
        return Term(Form.TYPED, self._signatures.words_of(written)) if written else UNKNOWN

    def declared(self, name: Node | None) -> Term:
        """By the type that a variable or a method is declared with."""
        written = "".join(self._signatures.written_types(None, name)) if name else ""
        return UNKNOWN if written in _INFERRED else Term(Form.TYPED, written)

    def is_local(self, node: Node) -> bool:
        return self._values.is_local(node)

    def _is_in_anonymous(self, node: Node) -> bool:
        """Such a class has members that no outline shows as its own."""
        return bool(self._anonymous.innermost(node.start_byte))

    def _name(self, node: Node, steps: int) -> Term:
        if declarations := self._values.declarations_of(node):
            terms = {self._variable(name, steps - 1) for name in declarations}
            return terms.pop() if len(terms) == 1 else UNKNOWN
        name = self._captures.text(node)
        may_be_inherited = self._is_in_anonymous(node) and not name[:1].isupper()
        return UNKNOWN if may_be_inherited else Term(Form.NAME, name)

    def _variable(self, name: Node, steps: int) -> Term:
        declared, declaration = self.declared(name), name.parent
        if declared != UNKNOWN or declaration is None:
            return declared
        if declaration.type in ("lambda_expression", "inferred_parameters"):
            return self._lambda_parameter(name, declaration, steps)
        value = self.of(declaration.child_by_field_name("value"), steps)
        if declaration.type == "enhanced_for_statement":
            return _step(Form.ELEMENT, "", value)
        # `var` can hold an anonymous class, which has more members than the type that it names.
        holds_anonymous = value.form is Form.TYPED and self._captures.text(declaration)[-1:] == "}"
        return UNKNOWN if holds_anonymous else value

    def _lambda_parameter(self, name: Node, around: Node, steps: int) -> Term:
        function = around if around.type == "lambda_expression" else around.parent
        arguments = function.parent if function else None
        if not (function and arguments and arguments.type == "argument_list"):
            return UNKNOWN
        position = _lambda_parameters(function).index(name)
        return _step(Form.PARAMETER, "", self.of(arguments.parent, steps), position)

    def _member(self, node: Node, steps: int) -> Term:
        name = node.child_by_field_name("name") or node.child_by_field_name("field")
        receiver, arguments = map(node.child_by_field_name, ("object", "arguments"))
        is_of_outer = any(part.type == "super" and part != receiver for part in node.children)
        if name is None or name.type != "identifier" or is_of_outer:  # as in `Outer.super.run()`
            return UNKNOWN
        word = self._captures.text(name)
        form, count = (Form.CALL, len(parts_of(arguments))) if arguments else (Form.NAME, 0)
        if receiver is None:
            return UNKNOWN if self._is_in_anonymous(node) else Term(form, word, None, count)
        if self._captures.source[receiver.end_byte - 1 : receiver.end_byte] == b"}":
            return UNKNOWN  # of an anonymous class
        return _step(form, word, self.of(receiver, steps - 1), count)

    def _new_array(self, node: Node) -> Term:
        depth = 0
        for brackets in node.children_by_field_name("dimensions"):
            depth += sum(part.type == "[" for part in brackets.children)
        element = self.typed(node.child_by_field_name("type"))
        return element._replace(text=element.text + "[]" * depth)

    def _literal(self, node: Node) -> Term:
        if node.type.endswith("integer_literal"):
            return Term(Form.TYPED, "long" if self._captures.text(node)[-1] in "lL" else "int")
        if node.type.endswith("floating_point_literal"):
            return Term(Form.TYPED, "float" if self._captures.text(node)[-1] in "fF" else "double")
        return Term(Form.TYPED, _LITERALS[node.type]) if node.type in _LITERALS else UNKNOWN


def parts_of(node: Node | None) -> list[Node]:
    """Without punctuation and comments."""
    return [part for part in node.named_children if not part.is_extra] if node else []


def _step(form: Form, text: str, of: Term, number: int = 0) -> Term:
    return UNKNOWN if of == UNKNOWN else Term(form, text, of, number)


def _lambda_parameters(function: Node) -> list[Node]:
    parameters = function.child_by_field_name("parameters")
    return [parameters] if parameters and parameters.type == "identifier" else parts_of(parameters)
