"""From captured nodes to what a definition takes, and to what a call gives."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from gitnexus_kit.symbols.captures import Captures, line_of
from gitnexus_kit.symbols.definitions import DefinitionNodes
from gitnexus_kit.symbols.expression import INSTANCE, UNKNOWN, Expression
from gitnexus_kit.symbols.outline import Call, Conversion, Parameter, Passing, Spot
from gitnexus_kit.symbols.ranges import Ranges
from gitnexus_kit.symbols.values import Values

_LONGEST_TEXT = 200
_AROUND_A_TYPES_NAME = ("scoped_type_identifier", "generic_type")  # as in `new Outer.Inner<>()`


class Signatures:
    def __init__(self, captures: Captures, values: Values) -> None:
        self._captures, self._values = captures, values
        self._roles: dict[int, str] = {}
        for capture, nodes in captures.nodes.items():
            if capture.startswith(("parameter", "argument")):
                self._roles.update((node.id, capture) for node in nodes)

    def parameters_of(self, definition: Node, body: Node | None) -> tuple[Parameter, ...] | None:
        """None if they are not known. A variable has those of the function around its body."""
        brackets = definition.child_by_field_name("parameters")
        if brackets is None and body and body.parent:
            if single := body.parent.child_by_field_name("parameter"):  # as in `x => x`
                return (Parameter(self._captures.text(single), Passing.POSITION),)
            brackets = body.parent.child_by_field_name("parameters")
        role = self._roles.get(brackets.id) if brackets else None
        if brackets is None or role is None or brackets.has_error:
            return None
        return self._listed(
            brackets, Passing.EITHER if role.endswith("named") else Passing.POSITION
        )

    def written_types(self, definition: Node | None, name: Node) -> tuple[str, ...]:
        """Of what a variable holds or a function returns."""
        results = definition.child_by_field_name("result") if definition else None
        if results and results.id in self._roles:
            return tuple(result.type for result in self._listed(results, Passing.POSITION))
        written = self._captures.types.get(name.id)
        if self._captures.language == "java":
            return self._java_type(name, written)
        return (self.words_of(written),) if written else ()

    def calls(self) -> tuple[Call, ...]:
        calls = []
        for name in dict.fromkeys([*self._captures.nodes["use"], *self._captures.nodes["chained"]]):
            call = self._values.calls.get(name.id)
            if call is None and name.type in ("super", "this"):
                call = name.parent
            while call and call.type in _AROUND_A_TYPES_NAME:
                call = call.parent
            if call and not call.has_error and (arguments := self._arguments_of(call)):
                calls.append(self._call(name, call, arguments))
        return tuple(sorted(calls, key=lambda call: call.spot))

    def conversions(self, holders: Ranges[DefinitionNodes]) -> Iterator[Conversion]:
        for node in self._captures.nodes["converted"]:
            written, given = _wanted_type(node), self._values.of(node)
            if written and given and given[0] != UNKNOWN:
                wanted = (*self._values.type_in(written), INSTANCE)
                holder = holders.innermost(node.start_byte)
                if wanted != given:
                    yield Conversion(
                        line_of(node), holder.qualified if holder else "", given, wanted
                    )

    def words_of(self, node: Node) -> str:
        text = self._captures.text(node)[:_LONGEST_TEXT]
        return " ".join(text.removeprefix(":").split()) or text

    def _listed(self, brackets: Node, passing: Passing) -> tuple[Parameter, ...]:
        parameters: list[Parameter] = []
        for node in brackets.named_children:
            role = self._roles.get(node.id, "").removeprefix("parameter.")
            if node.is_extra or role == "implicit":
                continue
            if role == "positions_end":
                parameters = [each._replace(passing=Passing.POSITION) for each in parameters]
            elif role != "keywords_begin":
                own = {"rest": Passing.REST, "keywords": Passing.OTHER_KEYWORDS}.get(role, passing)
                kind = self._type_of(node)
                parameters += [Parameter(name, own, bool(role), kind) for name in self._names(node)]
            if role in ("rest", "keywords_begin"):
                passing = Passing.KEYWORD
        return tuple(parameters)

    def _java_type(self, name: Node, written: Node | None) -> tuple[str, ...]:
        """An array can also be written as `int sizes[]` or `int... sizes`."""
        declarator = name.parent or name
        brackets = declarator.child_by_field_name("dimensions")
        depth = sum(part.type == "[" for part in brackets.children) if brackets else 0
        if declarator.parent and declarator.parent.type == "spread_parameter":
            parts = declarator.parent.named_children
            written = next(part for part in parts if part.type != "modifiers")
            depth += 1
        return (self.words_of(written) + "[]" * depth,) if written else ()

    def _type_of(self, parameter: Node) -> str:
        if self._captures.language == "java":
            return "".join(self.written_types(None, _java_name(parameter)))
        written = parameter.child_by_field_name("type")
        return self.words_of(written) if written else ""

    def _names(self, parameter: Node) -> list[str]:
        """Go can declare several at once, or one without a name."""
        if self._captures.language == "java":
            return [self._captures.text(_java_name(parameter))]
        nodes = parameter.children_by_field_name("name")
        nodes = nodes or parameter.children_by_field_name("pattern") or parameter.named_children[:1]
        names = [self._captures.text(node) for node in nodes or [parameter]]
        return [name if name.isidentifier() else "" for name in names]

    def _arguments_of(self, call: Node) -> Node | None:
        for child in call.named_children:
            if self._roles.get(child.id) == "arguments":
                return child
        return None

    def _call(self, name: Node, call: Node, arguments: Node) -> Call:
        positional, keywords, roles = [], [], set()
        for node in arguments.named_children:
            role = self._roles.get(node.id, "")
            roles.add(role)
            if role == "argument.keyword":
                keywords.append(self._captures.text(node.named_children[0]))
            elif not node.is_extra and role not in ("argument.spread", "argument.keywords"):
                positional.append(self._value_of(node, role))
        last = call.named_children[-1]
        has_body = last.start_byte >= arguments.end_byte and not last.is_extra
        return Call(
            name=self._captures.text(name),
            spot=Spot(line_of(name), name.start_point.column),
            arguments=tuple(positional),
            keywords=tuple(keywords),
            has_spread="argument.spread" in roles or "argument.results" in roles,
            has_keyword_spread="argument.keywords" in roles,
            results_taken=self._results_taken(call),
            body_lines=(line_of(last), last.end_point.row + 1) if has_body else (),
        )

    def _value_of(self, argument: Node, role: str) -> Expression:
        if role.startswith("argument.of_type."):  # a literal
            return (role.removeprefix("argument.of_type."), INSTANCE)
        return (UNKNOWN,) if role == "argument.function" else self._values.of(argument)

    def _results_taken(self, call: Node) -> int:
        """2 for `a, b := f()`."""
        values = call.parent
        if not (values and values.parent and self._roles.get(values.id) == "argument.assigned"):
            return 0
        targets = values.parent.child_by_field_name("left")
        return sum(not each.is_extra for each in targets.named_children) if targets else 0


def _java_name(parameter: Node) -> Node:
    declarator = parameter.children[-1] if parameter.type == "spread_parameter" else parameter
    return declarator.child_by_field_name("name") or parameter


def _wanted_type(value: Node) -> Node | None:
    """That of the variable which it is given to, or the first that its function returns."""
    node = value.parent.parent if value.parent else None
    if node and (declared := node.child_by_field_name("type")):
        return declared
    while node and not node.child_by_field_name("parameters"):
        node = node.parent
    result = node.child_by_field_name("result") if node else None
    if result and result.type == "parameter_list" and result.named_child_count:
        return result.named_children[0].child_by_field_name("type")
    return result
