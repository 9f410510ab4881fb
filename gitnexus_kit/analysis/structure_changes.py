"""The imports, base types and overrides that one file gains and loses, as links of the graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from gitnexus_kit.analysis import anonymous_classes
from gitnexus_kit.analysis.anonymous_classes import AnonymousClass
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.graph import Link, LinkChange, Node, Status
from gitnexus_kit.analysis.indexed_graph import node_of
from gitnexus_kit.analysis.meanings import Role, Symbol
from gitnexus_kit.analysis.reached import ReachedFile
from gitnexus_kit.analysis.references import Context
from gitnexus_kit.analysis.resolver import Resolved, Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition, Kind, Use

Lines = dict[Node, int]  # by target: the line that makes the link


def links(context: Context, file: ReachedFile, is_unverified: bool) -> Iterator[LinkChange]:
    if file.imports_in_question or is_unverified:
        yield from import_links(context, file.change, is_unverified)
    yield from type_links(context, file, is_unverified)


def import_links(context: Context, file: FileChange, is_unverified: bool) -> Iterator[LinkChange]:
    before = {} if is_unverified else _imported(context.changes.before, file.before)
    after = _imported(context.changes.after, file.after)
    return _compared(context, "imports", Node(file.path), before, after)


def type_links(context: Context, file: ReachedFile, is_unverified: bool) -> Iterator[LinkChange]:
    changes, change = context.changes, file.change
    for old, new in changes.sure_pairs(change):
        if new is None or not (new.kind.is_type or new.kind is Kind.METHOD):
            continue
        node = context.nodes.of(changes.after, change.path, new)
        is_new = old is None or is_unverified
        has_other_bases = old is not None and old.bases != new.bases
        base_names = [name for base in new.bases for name in base]
        if new.kind.is_type and (is_new or has_other_bases or file.is_changed(*base_names)):
            before = {} if is_unverified else _bases(context, changes.before, change.path, old)
            after = _bases(context, changes.after, change.path, new)
            yield from _compared(context, "inherits", node, before, after)
        if new.kind.is_type and (is_new or has_other_bases):
            yield from _unless_held(context, _maybe_inherited(context, change.after, node, new))
        if new.kind is Kind.METHOD and is_new:
            yield from _unless_held(context, _maybe_overridden(context, change.after, node, new))
        if new.kind.is_type and old is not None and old.signature != new.signature:
            # GitNexus gives some overrides to the class, by how that names its bases.
            for link in context.indexed.links(node, inward=False):
                if link.kind == "overrides":
                    yield LinkChange(Status.POSSIBLY_LOST, link)
        if new.kind is Kind.METHOD and (is_new or file.is_changed(new.name)):
            before = (
                {} if is_unverified else _overridden(context, changes.before, change.before, old)
            )
            after = _overridden(context, changes.after, change.after, new)
            yield from _compared(context, "overrides", node, before, after)
    if change.is_edited and not is_unverified and change.path.endswith(".java"):
        yield from _of_anonymous_classes(context, change)


def _unless_held(context: Context, possible: Iterator[LinkChange]) -> Iterator[LinkChange]:
    for change in possible:
        held = context.indexed.links(change.link.source, inward=False)
        if all(link.target != change.link.target for link in held):
            yield change


def _maybe_inherited(
    context: Context, file: SourceFile, node: Node, owner: Definition
) -> Iterator[LinkChange]:
    """Bases that are not resolved, and methods of which its ancestors have more than one.

    GitNexus links a class to the one of those methods that it gets.
    """
    after = context.changes.after
    targets = context.candidates.bases_of(file, owner)
    by_name: dict[str, list[Symbol]] = defaultdict(list)
    for method in _methods_above(context, file, owner):
        by_name[method.name].append(method)
    targets += [nearest for nearest, *others in by_name.values() if others]
    for symbol in targets:
        for target in context.nodes.of_symbol(after, symbol):
            yield LinkChange(Status.POSSIBLE, Link("inherits", node, target), owner.name_line)


def _maybe_overridden(
    context: Context, file: SourceFile, node: Node, method: Definition
) -> Iterator[LinkChange]:
    """Its namesakes in all ancestors. Only the nearest in a resolved one is overridden for sure."""
    like_this = Use(method.name, (), "", 0, True, method.parameter_count)
    for owner in file.qualified(method.owner):
        for other in _methods_above(context, file, owner):
            if other.name == method.name:
                for target in context.nodes.of_symbol(context.changes.after, other, like_this):
                    link = Link("overrides", node, target)
                    yield LinkChange(Status.POSSIBLE, link, method.name_line)


def _methods_above(context: Context, file: SourceFile, owner: Definition) -> Iterator[Symbol]:
    """Those of each type that it may descend from, the nearest first."""
    if not (owner.kind.is_type and owner.bases):
        return
    after = context.changes.after
    evaluator = after.evaluator_for(file.path)
    _, *ancestors = evaluator.members.ancestry(Symbol.of(file.path, owner)).types
    for base in context.candidates.bases_of(file, owner):
        ancestors += evaluator.members.ancestry(base).types
    for ancestor in dict.fromkeys(ancestors):
        home = after.project.source(ancestor.path)
        for each in home.outline.definitions if home else ():
            is_method = each.kind is Kind.METHOD and each.owner == ancestor.qualified
            if is_method and each.name not in evaluator.rules.constructors:
                yield Symbol.of(ancestor.path, each)


def _of_anonymous_classes(context: Context, change: FileChange) -> Iterator[LinkChange]:
    """For each name such as `Outer$2` that has come, has gone, or has passed to another class."""
    changes = context.changes
    earlier, later = map(anonymous_classes.by_name, (change.before, change.after))
    rows = context.indexed.defined_in(change.path)
    indexed = {row.name: node_of(row) for row in rows if anonymous_classes.is_anonymous(row.name)}
    if indexed.keys() != earlier.keys():  # the engine has no such names, or counts otherwise
        return
    for name in earlier | later:
        before = _made_from(context, changes.before, change.before, earlier.get(name))
        after = _made_from(context, changes.after, change.after, later.get(name))
        if before.keys() == after.keys():
            continue
        node = indexed.get(name) or Node(change.path, name, later[name].line, is_indexed=False)
        for target, line in after.items():
            status = Status.GAINED if target.path else Status.POSSIBLE
            yield LinkChange(status, Link("inherits", node, target), line)
        for target in before:
            status = Status.LOST if target.path else Status.POSSIBLY_LOST
            yield LinkChange(status, Link("inherits", node, target))
        for link in context.indexed.links(node, inward=False):
            yield LinkChange(Status.POSSIBLY_LOST, link)


def _made_from(
    context: Context, side: Resolver, file: SourceFile, anonymous: AnonymousClass | None
) -> Lines:
    """Its base. One that is not the project's is given without a path."""
    if anonymous is None or anonymous.made_by is None:
        return {}
    outcome = side.resolve(file, anonymous.made_by)
    if not isinstance(outcome, Resolved):
        return {Node("", anonymous.made_by.name): anonymous.line}
    return dict.fromkeys(context.nodes.of_symbol(side, outcome.symbols[0]), anonymous.line)


def _compared(
    context: Context, kind: str, source: Node, before: Lines, after: Lines
) -> Iterator[LinkChange]:
    held = [Link(kind, source, target) for target in before]
    if context.trusts_index:
        held = [link for link in context.indexed.links(source, inward=False) if link.kind == kind]

    def end_of(link: Link) -> Node:
        """Some engines link an import to the definition that it names."""
        return Node(link.target.path) if kind == "imports" else link.target

    held_ends = set(map(end_of, held))
    for target, line in after.items():
        if target not in before and target not in held_ends and target != source:
            yield LinkChange(Status.GAINED, Link(kind, source, target), line)
    for link in held:
        if end_of(link) in before and end_of(link) not in after:
            yield LinkChange(Status.LOST, link)


def _imported(side: Resolver, file: SourceFile) -> Lines:
    lines: Lines = {}
    for entry in file.outline.imports:
        for path in side.imported_files(file, entry):
            lines.setdefault(Node(path), entry.line)
    return lines


def _bases(context: Context, side: Resolver, path: str, definition: Definition | None) -> Lines:
    lines: Lines = {}
    if definition is not None:
        for base in side.evaluator_for(path).members.bases(Symbol.of(path, definition)):
            if isinstance(base, Symbol):
                lines |= dict.fromkeys(context.nodes.of_symbol(side, base), definition.name_line)
    return lines


def _overridden(
    context: Context, side: Resolver, file: SourceFile, method: Definition | None
) -> Lines:
    lines: Lines = {}
    evaluator = side.evaluator_for(file.path)
    if method is None or method.name in evaluator.rules.constructors:
        return lines
    for owner in file.qualified(method.owner):
        if owner.kind.is_type and owner.bases:
            symbol = Symbol.of(file.path, owner)
            inherited = evaluator.members.of(symbol, method.name, Role.CALLED, skips_own=True)
            if isinstance(inherited, Symbol):
                like_this = Use(method.name, (), "", 0, True, method.parameter_count)
                nodes = context.nodes.of_symbol(side, inherited, like_this)
                lines |= dict.fromkeys(nodes, method.name_line)
    return lines
