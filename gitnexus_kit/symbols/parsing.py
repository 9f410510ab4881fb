"""From a file's bytes to its outline. Runs in the parser's process only."""

from __future__ import annotations

from collections import defaultdict

from tree_sitter import Node

from gitnexus_kit import text
from gitnexus_kit.symbols import components, definitions, imports, mentions, syntax_errors, uses
from gitnexus_kit.symbols.captures import Captures, line_of
from gitnexus_kit.symbols.definitions import DefinitionNodes
from gitnexus_kit.symbols.demand import Demand
from gitnexus_kit.symbols.expression import SELF, UNPLACED, Expression
from gitnexus_kit.symbols.java_demands import Demands
from gitnexus_kit.symbols.java_terms import Terms
from gitnexus_kit.symbols.offers import entries_of
from gitnexus_kit.symbols.outline import (
    Definition,
    Import,
    Kind,
    NoOutline,
    Outline,
    Spot,
    SyntaxErrorRegion,
    Use,
)
from gitnexus_kit.symbols.ranges import Ranges
from gitnexus_kit.symbols.signatures import Signatures
from gitnexus_kit.symbols.tokens import Span, Tokens, TooDeep, digest_of
from gitnexus_kit.symbols.values import Values


def outline_of(language: str, content: bytes) -> Outline | NoOutline:
    try:
        source = text.decode_source(content)
    except UnicodeDecodeError:
        return NoOutline.ENCODING
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    try:
        if language == "component":
            outline = _of_component(components.split(source))
        else:
            outline = _OutlineBuilder(language, source).outline()
        return outline._replace(mentions=mentions.of(outline))
    except TooDeep:
        return NoOutline.TOO_DEEP
    except ImportError:
        return NoOutline.NO_GRAMMAR


def _of_component(component: components.Component) -> Outline:
    """Its markup uses what its script defines or imports, and its default export is implied."""
    script = _OutlineBuilder("component", component.script).outline()
    offered = {definition.name for definition in script.definitions}
    offered.update(entry.alias or entry.name for entry in script.imports)
    in_markup: dict[Use, Use] = {}
    for use in uses.in_text(components.with_tags_as_names(component.markup), "", first_line=1):
        if use.name in offered or use.is_call:  # a framework may import a function by itself
            in_markup.setdefault(use._replace(line=0), use)
    markup = [word.encode(errors="replace") for word in component.markup.split()]
    return script._replace(
        uses=(*script.uses, *in_markup.values()),
        spots=(*script.spots, *[()] * len(in_markup)),
        top_level=digest_of([script.top_level.encode(), *markup]),
        is_open=True,
    )


class _OutlineBuilder:
    def __init__(self, language: str, source: str) -> None:
        # Some grammars need the last line to be ended.
        captures = Captures(language, source.encode() + b"\n")
        member_blocks = captures.ids("members")
        self._captures = captures
        self._scopes = Ranges(
            (*node.byte_range, node)
            for node in captures.nodes["scope"]
            if node.id not in member_blocks
        )
        candidates = definitions.find(captures, self._scopes)
        ends = [node for each in candidates for node in (each.first, each.last, each.body) if node]
        self._tokens = Tokens(captures, {node.id for node in ends})
        self._spans: dict[DefinitionNodes, Span] = {}
        self._nested_spans: dict[DefinitionNodes | None, list[Span]] = defaultdict(list)
        for definition in candidates:
            first, last = self._tokens.span(definition.first), self._tokens.span(definition.last)
            if first and last:
                self._spans[definition] = Span(first.start, last.end)
                self._nested_spans[definition.holder].append(self._spans[definition])
        self._holders = Ranges(
            (each.first.start_byte, each.last.end_byte, each) for each in self._spans
        )
        self._values = Values(captures, self._scopes, candidates)
        self._exported = Ranges((*node.byte_range, True) for node in captures.nodes["exported"])
        self._tests, self._statics = captures.ids("test"), captures.ids("static")
        self._bases = self._by_holder("base")
        self._returned = self._by_holder("returned")
        self._modifiers = self._by_holder("modifier")
        self._signatures = Signatures(captures, self._values)

    def outline(self) -> Outline:
        captures = self._captures
        all_uses = uses.find(captures, self._values, list(self._spans), self._holders)
        errors = []
        for region in syntax_errors.regions(captures.root):
            holder = self._holder_name(region)
            code = syntax_errors.code_in(captures.source, region)
            lines = line_of(region), _last_line(region)
            unplaced = list(uses.in_text(code.decode(errors="replace"), holder, line_of(region)))
            words = " ".join(dict.fromkeys(use.name for use in unplaced))
            errors.append(SyntaxErrorRegion(holder, *lines, syntax_errors.digest(code), words))
            # Nothing tells where a word leads that the parser could not place.
            all_uses += [(use._replace(receiver=UNPLACED), ()) for use in unplaced]
        all_uses.sort(key=lambda pair: pair[0].line)
        packages = [captures.text(node) for node in captures.nodes["package"]]
        all_imports = imports.find(captures, self._holders)
        return Outline(
            language=captures.language,
            definitions=tuple(map(self._definition, self._spans)),
            fields=tuple(self._fields()),
            imports=all_imports,
            uses=tuple(use for use, _ in all_uses),
            spots=tuple(spots for _, spots in all_uses),
            top_level=self._tokens.digest(self._tokens.whole, self._nested_spans[None]),
            package=packages[0] if packages else "",
            listed_names=tuple(captures.text(node) for node in captures.nodes["listed"]),
            is_open=bool(captures.nodes["opaque"]),
            errors=tuple(errors),
            calls=self._signatures.calls(),
            may_fail=self._may_fail(),
            probes=self._members("probed"),
            writes=self._members("written"),
            type_spots=self._type_spots(all_imports),
            conversions=tuple(self._signatures.conversions(self._holders)),
            type_parameters=tuple(
                sorted(set(map(captures.text, captures.nodes["type_parameter"])))
            ),
            demands=self._demands(),
        )

    def _demands(self) -> tuple[Demand, ...]:
        terms = Terms(self._captures, self._values, self._signatures)
        return Demands(self._captures, terms, self._holders).find()

    def _may_fail(self) -> tuple[tuple[int, int], ...]:
        nodes = self._captures.nodes
        lines = {(line_of(node), _last_line(node)) for node in nodes["may_fail"]}
        lines.update((line_of(node), _last_line(node) + 1) for node in nodes["next_may_fail"])
        return tuple(sorted(lines))

    def _members(self, capture: str) -> tuple[Use, ...]:
        members = []
        for node in sorted(set(self._captures.nodes[capture]), key=lambda node: node.start_byte):
            name, receiver = self._captures.text(node), self._values.receiver_of(node)
            members.append(Use(name, receiver, self._holder_name(node), line_of(node), False))
        return tuple(members)

    def _type_spots(self, all_imports: tuple[Import, ...]) -> tuple[Spot, ...]:
        types = Ranges((*node.byte_range, True) for node in self._captures.nodes["in_type"])
        names = {each.alias or each.name or each.module.partition(".")[0] for each in all_imports}
        spots = []
        for node in self._captures.nodes["use"] if self._captures.nodes["in_type"] else ():
            if types.innermost(node.start_byte) and self._captures.text(node) in names:
                _, column = node.start_point
                spots.append(Spot(line_of(node), column))
        return tuple(sorted(set(spots)))

    def _definition(self, nodes: DefinitionNodes) -> Definition:
        span, name = self._spans[nodes], nodes.name_node
        own_tokens = self._tokens.digest(span, self._nested_spans[nodes])
        body = self._tokens.span(nodes.body) if nodes.body else None
        extended = self._captures.extended_types.get(name.id)
        own_body = nodes.body if nodes.kind.is_callable else None
        modifiers = self._modifiers[nodes]
        if own_body:  # those in it belong to the fields of an anonymous class
            modifiers = [each for each in modifiers if each.start_byte < own_body.start_byte]
        bases = [self._values.type_in(base) for base in self._bases[nodes]]
        return Definition(
            name=nodes.name,
            qualified=nodes.qualified,
            holder=nodes.holder.qualified if nodes.holder else "",
            kind=nodes.kind,
            first_line=line_of(nodes.first),
            name_line=line_of(name),
            last_line=_last_line(nodes.last),
            signature=self._tokens.digest(Span(span.start, body.start)) if body else own_tokens,
            tokens=own_tokens,
            unnamed=self._tokens.digest(span, self._nested_spans[nodes], without=nodes.name),
            bases=tuple(bases) if nodes.kind.is_type or nodes.kind is Kind.EXTENSION else (),
            value=self._value_of(nodes),
            is_typed=bool(self._values.declared(name)),
            is_property=nodes.is_property or nodes.kind is Kind.METHOD,
            is_exported=bool(self._exported.innermost(name.start_byte)),
            is_static=name.id in self._statics,
            is_test=name.id in self._tests,
            block=(line_of(nodes.block), _last_line(nodes.block)) if nodes.block else (),
            extends=self._values.type_in(extended)[-1] if extended else "",
            parameter_count=uses.count_items(nodes.node.child_by_field_name("parameters")),
            parameters=self._signatures.parameters_of(nodes.node, own_body),
            written_types=self._signatures.written_types(nodes.node, name),
            modifiers=tuple(map(self._signatures.words_of, modifiers)),
            returned_keys=self._returned_keys(nodes) if nodes.kind.is_callable else "",
        )

    def _returned_keys(self, function: DefinitionNodes) -> str:
        """In JavaScript and TypeScript, where an arrow function's body may be its result."""
        keys = set()
        for result in filter(None, [*self._returned[function], function.body]):
            for entry in entries_of(result):
                key = entry.child_by_field_name("key") or entry.child_by_field_name("name") or entry
                if key.type.endswith("identifier") or key.type == "string":
                    keys.add(self._captures.text(key).strip("'\""))
        return " ".join(sorted(keys))

    def _value_of(self, nodes: DefinitionNodes) -> Expression:
        name = nodes.name_node
        if nodes.kind is Kind.VARIABLE:
            is_fixed = nodes.holder or not self._values.is_reassigned(nodes.name)
            return self._values.declared(name) or (self._values.initial(name) if is_fixed else ())
        if nodes.kind is Kind.TYPE:
            aliased = self._captures.types.get(name.id)
            return self._values.type_in(aliased) if aliased else ()
        if not nodes.kind.is_callable:
            return ()
        returned = {self._values.of(node) for node in self._returned[nodes]} - {()}
        # A method that returns its own object gives a subclass's, whatever type it declares.
        if returned == {(SELF,)}:
            return (SELF,)
        if declared := self._values.declared(name):
            return declared
        return returned.pop() if len(returned) == 1 else ()

    def _fields(self) -> list[Definition]:
        fields = []
        for match in self._captures.fields:
            node = match.nodes["field"]
            name = match.settings.get("name") or self._captures.text(node)
            owner = self._holders.innermost(node.start_byte)
            while owner and not owner.kind.is_type:
                owner = owner.holder
            if "top_level" in match.settings:
                exported = self._field(node, name, owner="")
                fields.append(exported._replace(is_property=True, is_exported=True))
            elif owner:
                fields.append(self._field(node, name, owner.qualified))
        # Outside any function, what a loop or a pattern binds is there for other code too.
        defined = {definition.name_node.id for definition in self._spans}
        for local in self._captures.locals:
            node = local.name
            if node.id not in defined and not self._scopes.innermost(node.start_byte):
                holder = self._holders.innermost(node.start_byte)
                owner_name = holder.qualified if holder and holder.kind.is_type else ""
                fields.append(self._field(node, self._captures.text(node), owner_name))
        return fields

    def _field(self, node: Node, name: str, owner: str) -> Definition:
        line, declared = line_of(node), self._values.declared(node)
        return Definition(
            name=name,
            qualified=f"{owner}.{name}" if owner else name,
            holder=self._holder_name(node),
            kind=Kind.VARIABLE,
            first_line=line,
            name_line=line,
            last_line=line,
            value=declared or self._values.initial(node),
            is_typed=bool(declared),
            written_types=self._signatures.written_types(None, node),
            is_exported=bool(self._exported.innermost(node.start_byte)),
        )

    def _by_holder(self, capture: str) -> dict[DefinitionNodes | None, list[Node]]:
        by_holder = defaultdict(list)
        for node in sorted(set(self._captures.nodes[capture]), key=lambda node: node.start_byte):
            if not node.is_extra:
                by_holder[self._holders.innermost(node.start_byte)].append(node)
        return by_holder

    def _holder_name(self, node: Node) -> str:
        holder = self._holders.innermost(node.start_byte)
        return holder.qualified if holder else ""


def _last_line(node: Node) -> int:
    """Without the comments and the line end that some grammars count to a block."""
    while code := [child for child in node.children if _is_code(child)]:
        ends_in_comment = code[-1].end_byte < node.children[-1].end_byte
        if not ends_in_comment and code[-1].end_byte != node.end_byte:
            break
        node = code[-1]
    row, column = node.end_point
    return row + 1 if column else max(row, line_of(node))


def _is_code(node: Node) -> bool:
    return node.end_byte > node.start_byte and not syntax_errors.is_comment(node)
