"""From syntax nodes to expressions, with each local variable replaced by what it holds."""

from __future__ import annotations

from collections import defaultdict

from tree_sitter import Node

from gitnexus_kit.symbols import expression
from gitnexus_kit.symbols.captures import Captures, Local
from gitnexus_kit.symbols.definitions import DefinitionNodes
from gitnexus_kit.symbols.expression import (
    BLOCK,
    CALL,
    INSTANCE,
    LITERAL,
    SELF,
    SUPER,
    UNKNOWN,
    Expression,
)
from gitnexus_kit.symbols.outline import Kind
from gitnexus_kit.symbols.ranges import Ranges

_NAME_FIELDS = ("name", "property", "attribute", "field", "suffix")
_KEYWORDS = {
    "self": SELF, "this": SELF, "$this": SELF, "cls": SELF, "Self": SELF,
    "super": SUPER, "base": SUPER,
}  # fmt: skip
_NO_VALUE = ("None", "null", "undefined", "nil")
_LONGEST_KEYWORD = 10
_MOST_STEPS = 24
_MOST_DEPTH = 60


class Values:
    def __init__(
        self, captures: Captures, scopes: Ranges[Node], definitions: list[DefinitionNodes]
    ) -> None:
        self._captures = captures
        self._names = captures.ids("use", "path")
        self._paths = captures.ids("path")
        self._literals = captures.ids("literal")
        self._transparent = captures.ids("transparent")
        self._unchecked_types = captures.ids("any")
        self._type_parameters = {captures.text(node) for node in captures.nodes["type_parameter"]}
        self._reassigned = {captures.text(node) for node in captures.nodes["reassigned"]}
        self._never_variables = captures.ids("method")
        generic = captures.ids("generic")
        self.members: dict[int, Node | None] = {}  # by a member's name: its receiver, if it has one
        self.calls: dict[int, Node | None] = {}  # by a called name: the whole call
        # By the id of a whole expression:
        self._accessed: dict[int, Node] = {}
        self._callees: dict[int, Node] = {}
        self._casts: dict[int, Node] = {}
        for member in captures.nodes["member"]:
            name = _last_name(member, generic)
            self.members[name.id] = captures.receivers.get(member.id)
            if member.parent:
                self._accessed[member.parent.id] = name
        for callee in captures.nodes["call"]:
            self.calls[_last_name(callee, generic).id] = callee.parent
            if callee.parent:
                self._callees[callee.parent.id] = callee
        for callee in captures.nodes["invoked"]:
            if callee.parent:
                self._callees[callee.parent.id] = callee
        for written_type in captures.nodes["instance"]:
            if written_type.parent:
                self._casts[written_type.parent.id] = written_type
        self._locals = _locals_by_name(captures, scopes)
        self._blocks = _blocks_by_name(definitions)
        self._held: dict[int, Expression] = {}
        self._depth = 0

    def is_local(self, name: Node) -> bool:
        return self._bindings_of(name) is not None

    def declarations_of(self, name: Node) -> list[Node]:
        """The names that declare a local variable. Empty for any other name."""
        return [local.name for local in self._bindings_of(name) or ()]

    def block_around(self, name: str, node: Node) -> Expression:
        """The step before a name that a block around this node defines; otherwise empty."""
        blocks = self._blocks.get(name)
        return (BLOCK,) if blocks and blocks.innermost(node.start_byte) else ()

    def of(self, node: Node) -> Expression:
        """Empty for `None` and its like, which say nothing about what a variable can hold."""
        if self._depth > _MOST_DEPTH:
            return (UNKNOWN,)
        self._depth += 1
        steps = self._steps(node)
        self._depth -= 1
        return steps if len(steps) <= _MOST_STEPS else (UNKNOWN,)

    def receiver_of(self, member: Node) -> Expression:
        receiver = self.members[member.id]
        return (self.of(receiver) if receiver else ()) or (UNKNOWN,)

    def type_in(self, node: Node) -> Expression:
        steps = expression.of_type(self._captures.text(node), self._captures.language)
        if steps[0] in self._type_parameters:
            return (UNKNOWN,)
        return (*self.block_around(steps[0], node), *steps)

    def declared(self, name: Node) -> Expression:
        """An object of the type that a name is declared with. Empty if that says nothing."""
        written = self._captures.types.get(name.id)
        if written and written.id in self._unchecked_types:
            return (UNKNOWN,)  # whatever it is given, nothing holds its uses to that value's type
        steps = self.type_in(written) if written else (UNKNOWN,)
        return () if steps == (UNKNOWN,) else (*steps, INSTANCE)

    def initial(self, name: Node) -> Expression:
        match = self._captures.initial_values.get(name.id)
        if match is None:
            return (UNKNOWN,)
        steps = self.of(match.nodes["initial"])
        method = match.settings.get("through")  # as `with` calls `__enter__`
        return (*steps, method, CALL) if method and steps else steps

    def _steps(self, node: Node) -> Expression:
        if node.end_byte - node.start_byte <= _LONGEST_KEYWORD:
            word = self._captures.text(node)
            if word in _NO_VALUE:
                return ()
            if word in _KEYWORDS and self._is_keyword(node, word):
                return (_KEYWORDS[word],)
        if node.id in self._names:
            return self._name(node)
        if node.id in self._literals:
            return (LITERAL,)
        if written_type := self._casts.get(node.id):
            return (*self.type_in(written_type), INSTANCE)
        if callee := self._callees.get(node.id):
            return (*(self.of(callee) or (UNKNOWN,)), CALL)
        if member := self._accessed.get(node.id):
            return self._name(member)
        if node.id in self._transparent and node.named_child_count:
            return self.of(node.named_children[0])
        return (UNKNOWN,)

    def _is_keyword(self, node: Node, word: str) -> bool:
        if node.id in self._paths or node.id in self.members:
            return False
        if word == "base":
            return self._captures.language == "csharp"
        # Python's `self` is a parameter. A Go receiver of that name has a type, which says more.
        bindings = self._bindings_of(node) or []
        if self._captures.language == "python" and bindings:
            return any(self._is_methods_first(local.name) for local in bindings)
        return not bindings

    def _is_methods_first(self, name: Node) -> bool:
        """Any other `self` or `cls` is a variable like the rest."""
        parameter = name.parent if name.parent and name.parent.type != "parameters" else name
        parameters = parameter.parent
        function = parameters.parent if parameters else None
        if not (parameters and function) or parameters.named_children[0] != parameter:
            return False
        if function.parent and function.parent.type == "decorated_definition":
            if "@staticmethod" in map(self._captures.text, function.parent.named_children[:-1]):
                return False
            function = function.parent
        around = function.parent
        while around and around.type not in ("class_definition", "function_definition"):
            around = around.parent
        return around is not None and around.type == "class_definition"

    def is_reassigned(self, name: str) -> bool:
        return name in self._reassigned

    def _name(self, node: Node) -> Expression:
        name = self._captures.text(node)
        if node.id in self.members:
            return (*self.receiver_of(node), name)
        bindings = self._bindings_of(node)
        if bindings is None:
            return (*self.block_around(name, node), name)
        key = id(bindings)
        if key not in self._held:
            self._held[key] = (UNKNOWN, name)  # for as long as `x = x.next()` leads back here
            self._held[key] = self._held_by(bindings) or (UNKNOWN, name)
        return self._held[key]

    def _held_by(self, bindings: list[Local]) -> Expression:
        """What a variable holds: its declared type, or the one value that it is ever given."""
        declared = {self.declared(local.name) for local in bindings} - {()}
        candidates = declared or {self.initial(local.name) for local in bindings} - {()}
        name = self._captures.text(bindings[0].name)
        if len(candidates) != 1 or (not declared and name in self._reassigned):
            return ()
        steps = candidates.pop()
        return () if steps[0] == UNKNOWN else steps

    def _bindings_of(self, name: Node) -> list[Local] | None:
        if name.id in self._never_variables:
            return None
        ranges = self._locals.get(self._captures.text(name))
        return ranges.innermost(name.start_byte) if ranges else None


def _locals_by_name(captures: Captures, scopes: Ranges[Node]) -> dict[str, Ranges[list[Local]]]:
    """Where each name means a local variable, with all that binds it in that scope."""
    never_local = {captures.text(node) for node in captures.nodes["global"]}
    by_scope: dict[tuple[str, Node], list[Local]] = defaultdict(list)
    for local in captures.locals:
        name, scope = captures.text(local.name), scopes.innermost(local.name.start_byte)
        if scope and name not in never_local:
            by_scope[name, scope].append(local)
    places: dict[str, list[tuple[int, int, list[Local]]]] = defaultdict(list)
    early_ends = {node.parent: node.start_byte for node in captures.nodes["past_scope"]}
    for (name, scope), bindings in by_scope.items():
        start = min(local.declaration.end_byte for local in bindings)
        if all(local.is_hoisted for local in bindings):
            start = scope.start_byte
        end = early_ends.get(scope, start)  # a pattern's variable does not reach the `else`
        places[name].append((start, end if start < end else scope.end_byte, bindings))
        for local in bindings:
            places[name].append((*local.name.byte_range, bindings))
    return {name: Ranges(ranges) for name, ranges in places.items()}


def _blocks_by_name(definitions: list[DefinitionNodes]) -> dict[str, Ranges[bool]]:
    places = defaultdict(list)
    for definition in definitions:
        if definition.block and not definition.is_property and definition.kind is not Kind.METHOD:
            places[definition.name].append((*definition.block.byte_range, True))
    return {name: Ranges(ranges) for name, ranges in places.items()}


def _last_name(node: Node, generic: set[int]) -> Node:
    """`c` in `a.b::c<T>`. Any other kind of expression stays as it is."""
    while node.named_child_count:
        if node.id in generic:
            node = node.named_children[0]
            continue
        inner = next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)
        if inner is None:
            break
        node = inner
    return node
