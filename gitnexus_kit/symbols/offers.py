"""Whether two versions of a file offer the same to other code. It runs in the parser's process.

It needs only the syntax trees. Compiling a language's query and making two outlines would cost
several times as much, at the end of nearly every turn. In any doubt the two differ.
"""

from __future__ import annotations

import importlib
import re

from tree_sitter import Language, Node, Parser

from gitnexus_kit.symbols import languages

_FUNCTION = re.compile("function|method|constructor|func_literal|lambda")
# Within a body, these bind a name that other code can reach.
_BINDING = re.compile("import|use_declaration|global|nonlocal|type_declaration|type_alias")
_MEMBER = re.compile(rb"\b(?:self|this|cls|prototype)\b|@")
_MODULE = re.compile(rb"\b(?:exports|require|import)\b")
_AROUND_A_VALUE = ("parenthesized_expression", "as_expression", "satisfies_expression")


def are_same(language: str, before: bytes, after: bytes) -> bool:
    """Comments may differ, and so may the statements in a function that define nothing."""
    package, function = languages.grammar_of(language)
    parser = Parser(Language(getattr(importlib.import_module(package), function)()))
    old, new = (parser.parse(content + b"\n").root_node for content in (before, after))
    if old.has_error or new.has_error:
        return False
    pairs = [(old, new)]
    while pairs:
        old, new = pairs.pop()
        if old.text == new.text:
            continue
        (old_text, old_bodies), (new_text, new_bodies) = _split(old), _split(new)
        if old_text != new_text:
            return False
        for old_body, new_body in zip(old_bodies, new_bodies, strict=True):
            if old_body.text == new_body.text:
                continue
            old_parts, new_parts = _offering_parts(old_body), _offering_parts(new_body)
            if len(old_parts) != len(new_parts):
                return False
            pairs += zip(old_parts, new_parts, strict=True)
    return True


def _split(top: Node) -> tuple[list[list[bytes]], list[Node]]:
    """The functions' bodies, and the lines before, between and after them, without comments."""
    source, offset = top.text or b"", top.start_byte
    stretches, bodies = [b""], []
    at = 0
    waiting = [(top, False)]
    while waiting:
        node, is_body = waiting.pop()
        if is_body or "comment" in node.type:
            stretches[-1] += source[at : node.start_byte - offset]
            at = node.end_byte - offset
            if is_body:
                bodies.append(node)
                stretches.append(b"")
        elif node.named_child_count:
            body = node.child_by_field_name("body") if _FUNCTION.search(node.type) else None
            waiting += [(child, child == body) for child in reversed(node.named_children)]
    stretches[-1] += source[at:]
    return [_lines_of(stretch) for stretch in stretches], bodies


def _lines_of(text: bytes) -> list[bytes]:
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def _offering_parts(body: Node) -> list[Node]:
    """Nested definitions, imports, members that are assigned to, and what is handed out."""
    parts = _keys_of(body)  # an arrow function's body may be its result
    waiting = [body]
    while waiting:
        node = waiting.pop()
        if _BINDING.search(node.type) or _is_definition(node):
            parts.append(node)
            continue
        if "assignment" in node.type or "declarator" in node.type:
            target, value = _sides_of(node)
            if _MODULE.search(node.text or b"") or (value and _FUNCTION.search(value.type)):
                parts.append(node)
                continue
            if target and _MEMBER.search(target.text or b""):
                parts += [target, *_class_made_by(value)]
        elif node.type == "return_statement" and node.named_children:
            result = node.named_children[0]
            parts += [*_class_made_by(result), *_keys_of(result)]
        waiting += node.named_children
    return parts


def _class_made_by(value: Node | None) -> list[Node]:
    """Where types need not be written, it decides which members other code can reach."""
    if value is None or value.type not in ("call", "new_expression"):
        return []
    callee = value.child_by_field_name("function") or value.child_by_field_name("constructor")
    is_class = callee and (callee.text or b"").rpartition(b".")[2][:1].isupper()
    return [callee] if callee and is_class else []


def entries_of(value: Node) -> list[Node]:
    """Of an object literal in JavaScript or TypeScript, also within brackets or a cast."""
    while value.type in _AROUND_A_VALUE and value.named_children:
        value = value.named_children[0]
    return value.named_children if value.type == "object" else []


def _keys_of(value: Node) -> list[Node]:
    keys = []
    for entry in entries_of(value):
        if entry.type in ("pair", "shorthand_property_identifier"):
            keys.append(entry.child_by_field_name("key") or entry)
    return keys


def _is_definition(node: Node) -> bool:
    has_name = node.child_by_field_name("name") is not None
    return has_name and node.child_by_field_name("body") is not None


def _sides_of(assignment: Node) -> tuple[Node | None, Node | None]:
    field = assignment.child_by_field_name
    return field("left") or field("name"), field("right") or field("value")
