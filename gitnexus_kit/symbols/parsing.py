"""From a file's bytes to its outline. Runs in the parser's process only."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from gitnexus_kit import text
from gitnexus_kit.symbols import definitions, references
from gitnexus_kit.symbols.captures import Captures
from gitnexus_kit.symbols.definitions import DefinitionNodes
from gitnexus_kit.symbols.outline import Definition, NoOutline, Outline, SyntaxErrorRegion
from gitnexus_kit.symbols.ranges import Ranges
from gitnexus_kit.symbols.tokens import Span, Tokens, TooDeep, digest_of


def outline_of(language: str, content: bytes) -> Outline | NoOutline:
    try:
        # Bytes of an 8-bit encoding go through as they are.
        decoded = text.decode(content, "surrogateescape")
    except UnicodeDecodeError:
        return NoOutline(reason="encoding")
    source = decoded.replace("\r\n", "\n").replace("\r", "\n").encode(errors="surrogateescape")
    try:
        # Some grammars need the last line to be ended.
        outline = _outline(language, Captures(language, source + b"\n"))
    except TooDeep:
        return NoOutline(reason="too-deep")
    except ImportError:
        return NoOutline(reason="no-grammar")
    return NoOutline(reason="syntax", partial=outline) if outline.errors else outline


def _outline(language: str, captures: Captures) -> Outline:
    members = captures.ids("members")
    scopes = Ranges((*n.byte_range, n) for n in captures.nodes["scope"] if n.id not in members)
    found = definitions.find(captures, scopes)
    wanted = {node.id for one in found for node in (one.first, one.last, one.body) if node}
    tokens = Tokens(captures, wanted)
    spans: dict[DefinitionNodes, Span] = {}
    nested: dict[DefinitionNodes | None, list[Span]] = defaultdict(list)
    for one in found:
        if (first := tokens.span(one.first)) and (last := tokens.span(one.last)):
            spans[one] = (first[0], last[1])
            nested[one.holder].append(spans[one])
    holders = Ranges((one.first.start_byte, one.last.end_byte, one.qualified) for one in spans)
    bases = _bases(captures, found)

    def described(one: DefinitionNodes) -> Definition:
        body = tokens.span(one.body) if one.body else None
        own = tokens.digest(spans[one], nested[one])
        return Definition(
            name=one.name,
            qualified=one.qualified,
            holder=one.holder.qualified if one.holder else "",
            kind=one.kind,
            first_line=one.first.start_point[0] + 1,
            name_line=one.name_node.start_point[0] + 1,
            last_line=_last_line(one.last),
            signature=tokens.digest((spans[one][0], body[0])) if body else own,
            tokens=own,
            bases=tuple(bases[one]),
        )

    return Outline(
        language=language,
        definitions=tuple(map(described, spans)),
        imports=references.imports(captures, holders),
        uses=references.uses(captures, holders, scopes, {_own_name(one) for one in found}),
        top_level=tokens.digest(tokens.whole, nested[None]),
        errors=tuple(_errors(captures, holders)),
    )


def _own_name(one: DefinitionNodes) -> int:
    """Where its name starts. In `Store::load`, only the last word is its own."""
    node = one.name_node
    while node.named_children:
        node = node.child_by_field_name("name") or node.named_children[-1]
    return node.start_byte if one.kind != "extension" else -1


def _bases(
    captures: Captures, found: list[DefinitionNodes]
) -> dict[DefinitionNodes | None, list[str]]:
    holders = Ranges((*one.node.byte_range, one) for one in found)
    bases = defaultdict(list)
    for node in sorted(set(captures.nodes["base"]), key=lambda node: node.start_byte):
        if not node.is_extra:
            name = definitions.without_type_arguments(captures.text(node))
            bases[holders.innermost(node.start_byte)].append(name)
    return bases


def _last_line(node: Node) -> int:
    """Without the comments and the line end that some grammars count to a block."""
    while inner := [c for c in node.children if c.end_byte > c.start_byte and not _is_comment(c)]:
        if inner[-1].end_byte < node.children[-1].end_byte or inner[-1].end_byte == node.end_byte:
            node = inner[-1]
        else:
            break
    row, column = node.end_point
    return row + 1 if column else max(row, node.start_point[0] + 1)


def _is_comment(node: Node) -> bool:
    return node.is_extra and "comment" in node.type


def _errors(captures: Captures, holders: Ranges[str]) -> Iterator[SyntaxErrorRegion]:
    waiting = [captures.root] if captures.root.has_error else []
    while waiting:
        node = waiting.pop()
        # A missing token has no text, so the node that lacks it is the region.
        inner = [child for child in node.children if child.has_error]
        if inner and not node.is_error and not any(child.is_missing for child in inner):
            waiting += reversed(inner)
            continue
        yield SyntaxErrorRegion(
            holder=holders.innermost(node.start_byte) or "",
            first_line=node.start_point[0] + 1,
            last_line=_last_line(node),
            tokens=digest_of(_words(captures.source, node)),
        )


def _words(source: bytes, region: Node) -> list[bytes]:
    """With all punctuation and without grouping, of which the parser is not sure here."""
    words, waiting, start = [], [region], region.start_byte
    while waiting:
        node = waiting.pop()
        if _is_comment(node):
            words += source[start : node.start_byte].split()
            start = node.end_byte
        else:
            waiting += reversed(node.children)
    return [b"".join(words + source[start : region.end_byte].split())]
