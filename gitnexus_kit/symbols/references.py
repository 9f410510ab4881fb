"""From captured nodes to a file's imports and its uses of names."""

from __future__ import annotations

import re
from collections import defaultdict

from tree_sitter import Node

from gitnexus_kit.symbols.captures import Captures
from gitnexus_kit.symbols.outline import CALLED, LOCAL, MEMBER, Import, Use
from gitnexus_kit.symbols.ranges import Ranges

_IMPORT_PARTS = ("module", "imported", "alias")
_NAME_FIELDS = ("name", "property", "attribute", "field", "suffix")
_PATH = re.compile(r"\w+((\.|::)\w+)+")
_LONGEST_RECEIVER = 200


def imports(captures: Captures, holders: Ranges[str]) -> tuple[Import, ...]:
    def spelled(node: Node | None) -> str:
        written = captures.text(node) if node else ""
        is_quoted = written[:1] + written[-1:] in ("''", '""', "``", "<>")
        return written[1:-1] if is_quoted else "".join(written.split())

    reexports = Ranges((*node.byte_range, True) for node in captures.nodes["reexport"])
    # Several patterns may match one import. The first one for the name or module holds.
    found: dict[int, Import] = {}
    detailed: set[int] = set()
    groups = [
        (m["group"], spelled(m["module"]), s["separator"])
        for m, s in captures.imports
        if "group" in m
    ]
    for match, settings in captures.imports:
        node = (
            match.get("imported") or match.get("alias") or match.get("wildcard") or match["module"]
        )
        if "group" in match or node.start_byte in found or node.id in detailed:
            continue
        module = spelled(match.get("module"))
        for group, prefix, separator in sorted(groups, key=lambda item: -item[0].start_byte):
            if group.start_byte <= node.start_byte < group.end_byte:
                module = f"{prefix}{separator}{module}" if module else prefix
        name = settings.get("imported") or spelled(match.get("imported"))
        if separator := settings.get("separator"):
            module, _, name = module.rpartition(separator)
        detailed.update(match[part].id for part in _IMPORT_PARTS if part in match)
        found[node.start_byte] = Import(
            module=module,
            name=name,
            alias=spelled(match.get("alias")),
            reexported=bool(reexports.innermost(node.start_byte)),
            wildcard="wildcard" in match,
            holder=holders.innermost(node.start_byte) or "",
            line=node.start_point[0] + 1,
        )
    return tuple(found[start] for start in sorted(found))


def uses(
    captures: Captures, holders: Ranges[str], scopes: Ranges[Node], defining: set[int]
) -> tuple[Use, ...]:
    """`defining` has the starts of the names that definitions give themselves."""
    imported = Ranges((*n.byte_range, True) for part in _IMPORT_PARTS for n in captures.nodes[part])
    generic = captures.ids("generic")
    calls = {_last_name(node, generic).id for node in captures.nodes["call"]}
    members = {_last_name(node, generic).id: node.id for node in captures.nodes["member"]}
    locals_by_name = _locals(captures, scopes)
    modules = {captures.text(n).partition(".")[0] for p in _IMPORT_PARTS for n in captures.nodes[p]}
    source, found = captures.source, dict[tuple[str, str, int, str], int]()
    for start, node in sorted({node.start_byte: node for node in captures.nodes["use"]}.items()):
        if start in defining or imported.innermost(start):
            continue
        name = source[start : node.end_byte].decode(errors="replace")
        flags, receiver = CALLED if node.id in calls else 0, ""
        if node.id in members:
            flags |= MEMBER
            if before := captures.receivers.get(members[node.id]):
                receiver = _receiver(captures, before, modules)
        elif name in locals_by_name and locals_by_name[name].innermost(start):
            flags |= LOCAL
        key = (name, holders.innermost(start) or "", flags, receiver)
        if name and key not in found:
            found[key] = node.start_point[0] + 1
    for node in captures.nodes["words"]:
        holder = holders.innermost(node.start_byte) or ""
        for word, bracket in re.findall(r"\b([^\W\d]\w*)(\s*\()?", captures.text(node)):
            found.setdefault((word, holder, CALLED if bracket else 0, ""), node.start_point[0] + 1)
    shared: dict[str, str] = {}  # `marshal` keeps one copy of one object
    return tuple(
        (shared.setdefault(name, name), holder, line, flags, shared.setdefault(receiver, receiver))
        for (name, holder, flags, receiver), line in sorted(found.items(), key=lambda item: item[1])
    )


def _receiver(captures: Captures, node: Node, imported: set[str]) -> str:
    """One word, or a path that may name a module: `pkg.auth`, `crate::auth`."""
    word = captures.text(node) if node.end_byte - node.start_byte <= _LONGEST_RECEIVER else ""
    if word.startswith("super(") and node.child_count <= 2:
        return "super"
    is_path = _PATH.fullmatch(word) and ("::" in word or word.partition(".")[0] in imported)
    return word if is_path or word.lstrip("$@").isidentifier() else ""


def _last_name(node: Node, generic: set[int]) -> Node:
    """`c` in `a.b::c<T>`. Any other kind of expression stays as it is."""
    while node.named_child_count:
        if node.id in generic:
            return node.named_children[0]
        inner = next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)
        if inner is None:
            break
        node = inner
    return node


def _locals(captures: Captures, scopes: Ranges[Node]) -> dict[str, Ranges[bool]]:
    """Where each name is local: as it is declared, and from the declaration to its scope's end."""
    never = {captures.text(node) for node in captures.nodes["global"]}
    places: dict[str, list[tuple[int, int, bool]]] = defaultdict(list)
    for name, declaration in captures.bindings:
        if (scope := scopes.innermost(name.start_byte)) and captures.text(name) not in never:
            places[captures.text(name)] += [
                (*name.byte_range, True),
                (declaration.end_byte, scope.end_byte, True),
            ]
    return {name: Ranges(ranges) for name, ranges in places.items()}
