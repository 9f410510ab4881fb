"""The names that may lead elsewhere after a change, and the unchanged files that use them."""

from __future__ import annotations

from gitnexus_kit.symbols import difference, modules
from gitnexus_kit.symbols.graph import (
    TYPE_KINDS,
    VALUE_KINDS,
    IndexedGraph,
    node_of,
)
from gitnexus_kit.symbols.outline import Definition, Outline
from gitnexus_kit.symbols.resolver import Resolver, last_word
from gitnexus_kit.symbols.source_file import SourceFile, bindings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    # The outlines of those unchanged files that hold one of some words; of all, for no words.
    Unchanged = Callable[[list[str], set[str]], dict[str, Outline]]


class Rebinding:
    def __init__(
        self,
        graph: IndexedGraph,
        resolver: Resolver,
        changed: dict[str, SourceFile],
        unchanged: Unchanged,
        naming: Callable[[set[str]], list[str]],
    ) -> None:
        self._graph, self._resolver, self._changed = graph, resolver, changed
        self._unchanged, self._naming = unchanged, naming
        self.names: set[str] = set()
        self.lost_bases: set[str] = set()
        self._exported: set[str] = set()  # those of the names that other files can use
        self._exporting: set[str] = set()  # the files through which they are reached

    def note(self, file: SourceFile) -> None:
        """Other files reach names through this one's imports, and through its classes' bases."""
        names: set[str] = set()
        imports = difference.imports_only_in(file.new, file.old)
        imports += difference.imports_only_in(file.old, file.new)
        for name, some in bindings([one for one in imports if not one.holder]).items():
            for one in some:
                if one.reexported or modules.family_of(file.path) == "python":
                    homes = self._resolver.files_of(file.path, one) if name == "*" else []
                    names |= {name, *(d.name for home in homes for d in self._graph.outline(home))}
        for old, new in file.pairs:
            if old and new and old.bases != new.bases:
                before, now = ({*map(last_word, side.bases)} for side in (old, new))
                self.lost_bases |= before - now
                names |= {name for base in before ^ now for name in self._members(file, base)}
        self.names |= names
        names |= {
            only.name
            for old, new in file.pairs
            if (only := old or new) and not (old and new) and not _is_local(file, only, bool(new))
        }
        if names or not (file.old.language and file.new.language):
            self._exporting.add(file.path)
            self._exported |= names

    def _members(self, file: SourceFile, type_name: str) -> set[str]:
        return {
            one.name
            for ancestor in self._resolver.ancestors(file, type_name)
            for type_ in self._resolver.candidates(file, ancestor)
            for one in self._graph.outline(type_.path)
            if one.kind not in (*TYPE_KINDS, *VALUE_KINDS)
            and self._resolver.owner_of(node_of(one), one.kind) in (ancestor, None)
        }

    def dependents(self) -> list[SourceFile]:
        """The unchanged files that use a rebound name, through barrels or one other file."""
        paths, awaited = set[str](), set[str]()
        for path in self._exporting:
            reached = list(self._graph.users_of(path))
            direct, seen = len(reached), set(reached)
            for at, user in enumerate(reached):
                if at < direct or modules.passes_names_on(user):
                    reached += (further := self._graph.users_of(user) - seen)
                    seen |= further
            paths |= seen
            if modules.shares_names_with_folder(path):
                beside = self._graph.files_named(modules.folder_of(path).rpartition("/")[2])
                paths |= {other for other in beside if modules.same_package(other, path)}
            if not self._changed[path].old.language:  # an import may have been waiting for it
                paths |= set(self._graph.files_named(modules.folder_of(path).rpartition("/")[2]))
                if not modules.shares_names_with_folder(path):
                    awaited |= {w for w in modules.module_words(path) if w}
        awaited = {word for word in awaited if not self._graph.files_named(word)}
        paths.update(self._naming(awaited) if awaited and self._graph.table else ())
        others = sorted(paths - self._changed.keys())
        found = self._unchanged(others, self._exported or self.names) if others else {}
        return [SourceFile(self._graph, path, outline, outline) for path, outline in found.items()]


def _is_local(file: SourceFile, one: Definition, is_new: bool) -> bool:
    holders = file.holders(one.holder, one.name_line, is_new)
    return one.kind != "method" and any(each.kind in ("function", "method") for each in holders)
