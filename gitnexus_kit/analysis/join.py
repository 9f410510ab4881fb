"""Joins a change set with an index, to find what the change does to that index's graph."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from gitnexus_kit.analysis import broken, structure_changes, use_changes
from gitnexus_kit.analysis.candidates import Candidates
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.graph import (
    BrokenUse,
    Change,
    DefinitionChange,
    GraphChanges,
    Link,
    LinkChange,
    Node,
    Status,
)
from gitnexus_kit.analysis.indexed_graph import IndexedGraph, node_of
from gitnexus_kit.analysis.likeness import Located
from gitnexus_kit.analysis.nodes import Nodes
from gitnexus_kit.analysis.reached import Reached, ReachedFile
from gitnexus_kit.analysis.references import Context
from gitnexus_kit.analysis.spread import Spread
from gitnexus_kit.symbols.outline import Kind, NoOutline

MOST_FILES = 20_000  # unchanged files that are parsed because they hold a changed name
UNVERIFIED = "is indexed in a version that is lost"
_TOO_WIDE = "steers the imports of more files than a call can read"
_ALWAYS_INDEXED = (Kind.FUNCTION, Kind.METHOD, Kind.CLASS)
# Of two findings about one link, the earlier in this list is told.
_PRECEDENCE = [Status.GAINED, Status.LOST, Status.POSSIBLE, Status.POSSIBLY_LOST]


class Join:
    """The index holds the earlier side, but for the `unverified` files, which both sides share.

    Without `trusts_index`, the graph may hold either side, so no link is taken to be there already.
    """

    def __init__(
        self,
        changes: ChangeSet,
        indexed: IndexedGraph,
        unverified: Iterable[str] = (),
        trusts_index: bool = True,
    ) -> None:
        self.unverified = set(unverified) & changes.files.keys()
        nodes = Nodes(changes, indexed, self.unverified)
        candidates = Candidates(changes, indexed, nodes)
        is_trusted = trusts_index and indexed.has_table
        self.context = Context(changes, indexed, nodes, candidates, is_trusted)

    def whole(self, spread: Spread | None = None) -> GraphChanges:
        spread = spread or Spread(self.context.changes, MOST_FILES)
        known = self._without_links()
        links = self._links_of(spread.files.values())
        links += _links_of_the_removed(self.context, known.definitions)
        known.not_compared.update(dict.fromkeys(spread.unexplained_manifests, _TOO_WIDE))
        broken_uses = list(self.broken_uses(spread))
        unparsed = dict(spread.unparsed)
        for path, cause in self.context.changes.after.project.unparsed().items():
            # An import may have led there, and so have hidden where the change goes on.
            if isinstance(cause, NoOutline) and cause.may_pass:
                unparsed[path] = cause
        for path, cause in unparsed.items():
            if path not in known.not_compared:
                known.partly_compared.setdefault(path, cause.value)
        return known._replace(
            links=one_for_each_link(links),
            broken=broken_uses,
            unsearched_names=sorted(spread.unsearched_names),
        )

    def without_search(self) -> GraphChanges:
        """All definitions, but only the links that no search for a name would find."""
        known, files = self._without_links(), self.context.changes.files
        unverified = [ReachedFile(files[path], set(), set()) for path in sorted(self.unverified)]
        links = [
            *self._links_of(unverified),
            *_links_of_the_removed(self.context, known.definitions),
        ]
        return known._replace(links=one_for_each_link(links))

    def broken_uses(self, reached: Reached) -> Iterator[BrokenUse]:
        changes, nodes = self.context.changes, self.context.nodes
        for use in broken.find(changes, reached):
            file = changes.after.project.source(use.path)
            if file is None or not use.is_sure:
                continue
            source = nodes.source_of(changes.after, file, use.holder, use.line)
            targets = [
                node for lost in use.symbols for node in nodes.of_symbol(changes.before, lost)
            ]
            yield BrokenUse(
                use.path, use.line, use.name, use.was_in, source, tuple(targets), use.reason
            )

    def _links_of(self, files: Iterable[ReachedFile]) -> list[LinkChange]:
        links: list[LinkChange] = []
        for file in files:
            is_unverified = file.change.path in self.unverified
            links += use_changes.links(self.context, file, is_unverified)
            links += structure_changes.links(self.context, file, is_unverified)
        return links

    def _without_links(self) -> GraphChanges:
        changes, unverified = self.context.changes, self.unverified
        definitions: list[DefinitionChange] = []
        partly_compared = dict.fromkeys(unverified, UNVERIFIED)
        for path, file in changes.files.items():
            of_file = _against_index if path in unverified else _definition_changes
            definitions += of_file(self.context, file)
            if file.has_new_errors and not file.is_removed:
                partly_compared[path] = NoOutline.SYNTAX.value
        edited = {path for path, file in changes.files.items() if file.is_edited}
        return GraphChanges.none(self.context.indexed.has_table)._replace(
            definitions=definitions,
            compared=len(changes.files) + len(changes.manifests),
            edited=sorted({*edited, *unverified, *changes.manifests}),
            not_compared={path: why.cause.value for path, why in changes.not_compared.items()},
            partly_compared=partly_compared,
        )


def graph_changes(
    changes: ChangeSet, indexed: IndexedGraph, most_files: int = MOST_FILES
) -> GraphChanges:
    return Join(changes, indexed).whole(Spread(changes, most_files))


def unread_by_engine(changes: ChangeSet, indexed: IndexedGraph) -> set[str]:
    """The files of which the index has nothing, because the engine cannot read their encoding."""
    paths = set()
    for path, file in changes.files.items() if indexed.has_table else ():
        content = changes.before.project.content(path)
        is_wide = isinstance(content, bytes) and b"\0" in content  # UTF-16 or UTF-32
        if is_wide and not file.is_removed and not indexed.defined_in(path):
            paths.add(path)
    return paths


def _definition_changes(context: Context, file: FileChange) -> Iterator[DefinitionChange]:
    changes, path = context.changes, file.path
    for pair in changes.sure_pairs(file):
        change, definition = pair.change, pair.definition
        if change is None or definition.kind.only_groups:
            continue
        about = (definition.qualified, definition.kind.value, path)
        if pair.after is None:
            if Located(path, definition) not in changes.departures:
                node = context.nodes.of(changes.before, path, definition)
                yield DefinitionChange(change, node, *about)
            continue
        if Located(path, definition) in changes.moves:
            change = Change.OTHER_FILE
        node = context.nodes.of(changes.after, path, definition)
        yield DefinitionChange(change, node, *about, definition.first_line, definition.last_line)


def _against_index(context: Context, file: FileChange) -> Iterator[DefinitionChange]:
    path = file.path
    for definition in file.after.outline.definitions:
        node = context.nodes.of(context.changes.after, path, definition)
        is_lacking = not node.is_indexed and not file.after.is_local(definition)
        if is_lacking and definition.kind in _ALWAYS_INDEXED:
            lines = (definition.first_line, definition.last_line)
            kind = definition.kind.value
            yield DefinitionChange(Change.ADDED, node, definition.qualified, kind, path, *lines)
    for row in context.indexed.defined_in(path):
        if row.kind in _ALWAYS_INDEXED and not file.after.named(row.name):
            yield DefinitionChange(Change.REMOVED, node_of(row), row.name, row.kind, path)


def _links_of_the_removed(
    context: Context, definitions: list[DefinitionChange]
) -> Iterator[LinkChange]:
    """What is gone uses nothing. Whether it is still used is told by the files that used it."""
    removed = [each.node for each in definitions if each.change is Change.REMOVED]
    removed += [Node(path) for path, file in context.changes.files.items() if file.is_removed]
    for node in removed:
        for link in context.indexed.links(node, inward=False):
            yield LinkChange(Status.LOST, link)
        for link in context.indexed.links(node, inward=True):
            if link.kind in ("overrides", "imports"):
                yield LinkChange(Status.LOST, link)


def one_for_each_link(links: list[LinkChange]) -> list[LinkChange]:
    by_ends: dict[Link, LinkChange] = {}
    for change in sorted(
        links, key=lambda change: (_PRECEDENCE.index(change.status), change.link, change.line)
    ):
        is_added = change.status in (Status.GAINED, Status.POSSIBLE)
        # A call says more than a mention of the same definition.
        as_call = change.link._replace(kind="calls")
        if not (is_added and change.link.kind == "uses" and as_call in by_ends):
            by_ends.setdefault(change.link, change)
    return list(by_ends.values())
