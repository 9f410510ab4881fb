"""From Java's syntax nodes to what each of them demands."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from gitnexus_kit.symbols.captures import Captures, line_of
from gitnexus_kit.symbols.definitions import DefinitionNodes
from gitnexus_kit.symbols.demand import Demand, Form, Need, Term
from gitnexus_kit.symbols.java_terms import UNKNOWN, Terms, parts_of
from gitnexus_kit.symbols.ranges import Ranges

_BOOLEAN = Term(Form.TYPED, "boolean")
_CALLABLES = ("method_declaration", "constructor_declaration")
_MAY_THROW = (Need.CALL, Need.NEW, Need.CHAIN)


class Demands:
    def __init__(self, captures: Captures, terms: Terms, holders: Ranges[DefinitionNodes]) -> None:
        self._captures, self._terms, self._holders = captures, terms, holders
        self._frames = Ranges((*node.byte_range, node) for node in captures.nodes["frame"])
        self._switch_values = captures.ids("switch_value")
        self._tried = Ranges((*node.byte_range, node) for node in captures.nodes["tried"])

    def find(self) -> tuple[Demand, ...]:
        """By line."""
        readers = {
            "member": self._member,
            "new": self._new,
            "chain": self._chain,
            "superclass": self._superclass,
            "interface": self._interface,
            "value": self._value,
            "condition": self._condition,
            "switch": self._switch,
            "annotation": self._annotation,
        }
        demands: dict[Demand, None] = {}
        for name, read in readers.items():
            for node in self._captures.nodes[f"demand.{name}"]:
                if not node.has_error:
                    demands.update((each, None) for each in read(node) if _says_something(each))
        return tuple(sorted(demands, key=lambda demand: demand.line))

    def _member(self, node: Node) -> Iterator[Demand]:
        if name := node.child_by_field_name("name"):
            yield self._demand(Need.CALL, name, self._terms.of(node), *self._arguments(node))
        elif name := node.child_by_field_name("field"):
            yield self._demand(Need.FIELD, name, self._terms.of(node))

    def _new(self, node: Node) -> Iterator[Demand]:
        need = Need.CHAIN if node.children[-1].type == "class_body" else Need.NEW
        at = node.child_by_field_name("type") or node
        yield self._demand(need, at, self._terms.of(node), *self._arguments(node))

    def _chain(self, node: Node) -> Iterator[Demand]:
        """`super(...)`, `this(...)`, or a constant of an enum."""
        called = node.child_by_field_name("constructor")
        subject = self._terms.of(called) if called else Term(Form.THIS)
        at = called or node.child_by_field_name("name") or node
        demand = self._demand(Need.CHAIN, at, subject, *self._arguments(node))
        yield demand if called else demand._replace(holder=demand.holder.rpartition(".")[0])

    def _superclass(self, node: Node) -> Iterator[Demand]:
        """A constructor that calls no other calls `super()`, and so does a class without any."""
        base = self._terms.typed(parts_of(node)[-1])
        yield self._demand(Need.EXTEND, node, base)
        members = parts_of(node.parent.child_by_field_name("body") if node.parent else None)
        constructors = [each for each in members if each.type == "constructor_declaration"]
        if not constructors:
            yield self._demand(Need.CHAIN, node, Term(Form.SUPER))._replace(handled=())
        for constructor in constructors:
            statements = parts_of(constructor.child_by_field_name("body"))
            is_chained = any(e.type == "explicit_constructor_invocation" for e in statements)
            if not (is_chained or constructor.has_error):
                at = constructor.child_by_field_name("name") or constructor
                yield self._demand(Need.CHAIN, at, Term(Form.SUPER))

    def _interface(self, node: Node) -> Iterator[Demand]:
        yield self._demand(Need.IMPLEMENT, node, self._terms.typed(node))

    def _value(self, node: Node) -> Iterator[Demand]:
        """One that is assigned, returned or looped over."""
        value = node.child_by_field_name("value") or parts_of(node)[-1]
        given = self._terms.of(value)
        if node.type == "assignment_expression":
            target = node.children[0]
            wanted = self._terms.of(target)
            if wanted.form is Form.NAME and not self._terms.is_local(target):
                yield self._demand(Need.WRITE, node, wanted)
        elif node.type == "return_statement":
            frame = self._frames.innermost(node.start_byte)
            wanted = self._terms.declared(frame.child_by_field_name("name") if frame else None)
        else:
            wanted = self._terms.declared(node.child_by_field_name("name"))
        if node.type == "enhanced_for_statement" and given != UNKNOWN:
            given = Term(Form.ELEMENT, of=given)
        if given not in (UNKNOWN, wanted):
            yield self._demand(Need.VALUE, value, wanted, given)

    def _condition(self, node: Node) -> Iterator[Demand]:
        if (given := self._terms.of(node)) not in (UNKNOWN, _BOOLEAN):
            yield self._demand(Need.VALUE, node, _BOOLEAN, given)

    def _switch(self, node: Node) -> Iterator[Demand]:
        subject = self._terms.of(node.child_by_field_name("condition"))
        names, is_open = [], False
        for case in parts_of(node.child_by_field_name("body")):
            for label in (part for part in case.named_children if part.type == "switch_label"):
                constants = [part for part in parts_of(label) if part.type == "identifier"]
                words = [self._captures.text(constant) for constant in constants]
                if not words or "default" in words or len(words) != len(parts_of(label)):
                    is_open = True
                    continue
                for constant, word in zip(constants, words, strict=True):
                    names.append(Term(Form.NAME, word))
                    yield self._demand(Need.LABEL, constant, subject, names[-1])
        if not is_open and node.id in self._switch_values:
            yield self._demand(Need.ALL_LABELS, node, subject, *names)

    def _annotation(self, node: Node) -> Iterator[Demand]:
        keys = []
        for argument in parts_of(node.child_by_field_name("arguments")):
            key = argument.child_by_field_name("key")
            keys.append(Term(Form.NAME, self._captures.text(key) if key else "value"))
        subject = self._terms.typed(node.child_by_field_name("name"))
        if subject.text != "Override":
            yield self._demand(Need.KEYS, node, subject, *keys)

    def _arguments(self, call: Node) -> list[Term]:
        return [self._terms.of(each) for each in parts_of(call.child_by_field_name("arguments"))]

    def _demand(self, need: Need, at: Node, subject: Term, *given: Term) -> Demand:
        holder = self._holders.innermost(at.start_byte)
        handled = self._handled(at) if need in _MAY_THROW else None
        return Demand(
            need, line_of(at), holder.qualified if holder else "", subject, given, handled
        )

    def _handled(self, call: Node) -> tuple[str, ...] | None:
        """What a lambda or an initializer may throw is declared elsewhere."""
        frame = self._frames.innermost(call.start_byte)
        if frame is None or frame.type not in _CALLABLES:
            return None
        lists = [part for part in frame.named_children if part.type == "throws"]
        tried = self._tried.innermost(call.start_byte)
        while tried and tried.parent and tried.start_byte > frame.start_byte:
            for clause in tried.parent.named_children:
                if clause.type == "catch_clause":
                    caught = [part for each in parts_of(clause)[:1] for part in parts_of(each)]
                    lists += [part for part in caught if part.type == "catch_type"]
                elif clause.type == "finally_clause" and _ends_abruptly(parts_of(clause)[-1]):
                    return None
            tried = self._tried.innermost(tried.parent.start_byte)
        return tuple(self._terms.typed(each).text for listed in lists for each in parts_of(listed))


def _says_something(demand: Demand) -> bool:
    """A label also tells that its name is not a type's."""
    return demand.subject != UNKNOWN or demand.need is Need.LABEL


def _ends_abruptly(block: Node) -> bool:
    """Such a `finally` discards any exception."""
    return any(each.type in ("return_statement", "throw_statement") for each in parts_of(block))
