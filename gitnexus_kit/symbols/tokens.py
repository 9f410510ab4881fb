"""A syntax tree as a list of tokens in which comments and formatting leave no trace.

Each inner node adds its type and an end mark. So the list shows how the code is grouped, whether
by brackets, line ends or indentation, and punctuation that only groups can be left out.
"""

from __future__ import annotations

from hashlib import blake2b
from typing import NamedTuple

from tree_sitter import Node

from gitnexus_kit.symbols.captures import Captures
from gitnexus_kit.symbols.outline import MOST_SYNTAX_DEPTH

_PUNCTUATION = {b",", b";", b"(", b")", b"", b"\n"}
_END = b"\1"
# Of two roles for one node, the later one holds.
_ROLES = ("grouping", "token", "quote", "text", "prose", "string", "ignore")


class Span(NamedTuple):
    """Positions in the list of tokens."""

    start: int
    end: int


class TooDeep(Exception):
    pass


class Tokens:
    def __init__(self, captures: Captures, wanted: set[int]) -> None:
        """`wanted` has the ids of the nodes whose spans will be asked for."""
        self._list: list[bytes] = []
        self._spans: dict[int, Span] = {}
        roles = dict.fromkeys(wanted, "")
        for role in _ROLES:
            roles.update(dict.fromkeys(captures.ids(role), role))
        self._walk(captures.root, captures.source, roles)
        self.whole = Span(0, len(self._list))

    def span(self, node: Node) -> Span | None:
        """None within a node that is ignored or taken whole."""
        return self._spans.get(node.id)

    def digest(self, span: Span, holes: list[Span] | None = None, without: str = "") -> str:
        """The holes are in order. `without` is a word to leave out."""
        (start, end), kept = span, []
        for hole_start, hole_end in holes or ():
            kept += self._list[start:hole_start]
            start = max(start, hole_end)
        kept += self._list[start:end]
        if word := without.encode(errors="replace"):
            kept = [token for token in kept if token != word]
        return digest_of(kept)

    def _walk(self, root: Node, source: bytes, roles: dict[int, str]) -> None:
        """One loop without recursion: it is most of an outline's cost."""
        tokens, spans, add = self._list, self._spans, self._list.append
        around: list[tuple[Node, str | None, int]] = []
        siblings, done_to = [iter(root.children)], root.start_byte
        while siblings:
            for node in siblings[-1]:
                start, end = node.byte_range
                # Some grammars have no node for some words.
                if start > done_to + 1 or (start > done_to and source[done_to] > 32):
                    tokens += source[done_to:start].replace(b";", b" ").split()
                role, first = roles.get(node.id), len(tokens)
                if node.child_count and (not role or role == "grouping"):
                    if not role:
                        add(node.type.encode())
                    if len(around) > MOST_SYNTAX_DEPTH:
                        raise TooDeep
                    around.append((node, role, first))
                    siblings.append(iter(node.children))
                    done_to = start
                    break
                token, done_to = source[start:end], end
                if not role:
                    if token not in _PUNCTUATION:
                        add(token)
                elif role not in ("ignore", "grouping"):
                    add(_normalised(role, token))
                if role is not None:
                    spans[node.id] = Span(first, len(tokens))
            else:
                siblings.pop()
                if around:
                    node, role, first = around.pop()
                    if node.end_byte > done_to:
                        tokens += source[done_to : node.end_byte].replace(b";", b" ").split()
                        done_to = node.end_byte
                    if not role:
                        add(_END)
                    if role is not None:
                        spans[node.id] = Span(first, len(tokens))


def digest_of(tokens: list[bytes]) -> str:
    return blake2b(b"\0".join(tokens), digest_size=8).hexdigest()


def _normalised(role: str, token: bytes) -> bytes:
    if role == "quote":
        return token.rstrip(b"'\"").lower() + b'"'
    if role == "prose":
        return b" ".join(token.split())
    if role == "string":
        token = b'"' + token[1:-1]
    return token if role == "token" else token.replace(b"\\'", b"'").replace(b'\\"', b'"')
