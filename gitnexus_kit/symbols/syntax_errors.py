"""The parts of a file that the parser could not read."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from gitnexus_kit.symbols.tokens import digest_of


def regions(root: Node) -> Iterator[Node]:
    """In the order of the source."""
    waiting = [root] if root.has_error else []
    while waiting:
        node = waiting.pop()
        # A missing token has no text, so the node that lacks it is the region.
        faulty = [child for child in node.children if child.has_error]
        if faulty and not node.is_error and not any(child.is_missing for child in faulty):
            waiting += reversed(faulty)
        else:
            yield node


def code_in(source: bytes, region: Node) -> bytes:
    """Its text, with only the line ends of its comments."""
    pieces, waiting, start = [], [region], region.start_byte
    while waiting:
        node = waiting.pop()
        if is_comment(node):
            line_ends = b"\n" * source.count(b"\n", *node.byte_range)
            pieces += [source[start : node.start_byte], line_ends]
            start = node.end_byte
        else:
            waiting += reversed(node.children)
    return b"".join([*pieces, source[start : region.end_byte]])


def digest(code: bytes) -> str:
    """With all punctuation and without grouping, of which the parser is not sure here."""
    return digest_of([b"".join(code.split())])


def is_comment(node: Node) -> bool:
    return node.is_extra and "comment" in node.type
