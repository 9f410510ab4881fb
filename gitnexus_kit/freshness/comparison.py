"""Outlines both versions of each drifting file, and joins them with the symbol table."""

from __future__ import annotations

import time

from gitnexus_kit import text
from gitnexus_kit.freshness import indexed_text
from gitnexus_kit.freshness.ledger import Difference, Ledger
from gitnexus_kit.git import search
from gitnexus_kit.model import KitError
from gitnexus_kit.state import layout
from gitnexus_kit.symbols import difference, outline
from gitnexus_kit.symbols.effects import Effects
from gitnexus_kit.symbols.graph import IndexedGraph, TooLarge
from gitnexus_kit.symbols.join import Join
from gitnexus_kit.symbols.languages import language_of
from gitnexus_kit.symbols.outline import NoOutline, Outline
from gitnexus_kit.symbols.outlines import outlines_of
from gitnexus_kit.symbols.source_file import SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.freshness.structure import Versions

_MOST_DEPENDENTS = 300  # unchanged files that are outlined
_MOST_SEARCHED = 5000


class Comparison:
    def __init__(self, ledger: Ledger, until: float) -> None:
        self._ledger, self._until = ledger, until
        self._texts: dict[tuple[str, str], bytes | None] = {}
        self._wanted: dict[str, str] = {}
        self._commit: str | None = None
        self.is_final = True  # false if another try may get further

    def effects(
        self,
        graph: IndexedGraph,
        versions: dict[str, Difference | None],
        third: dict[str, Difference],
        suspects: dict[str, str],
    ) -> Effects:
        """A file without versions drifts although its digest matches."""
        usual = "indexed" if graph.table else "none"
        wanted: list[tuple[str, str | None, str | None, str]] = []
        unread = {}
        for path, digests in versions.items():
            if path in suspects and graph.table:
                now = digests[1] if digests else suspects[path]
                wanted.append(
                    (path, now, now, "doubted") if now else (path, suspects[path], None, usual)
                )
            elif digests and path not in suspects:
                wanted.append((path, *digests, usual))
            else:
                unread[path] = "may be indexed wrongly"
        wanted += [(path, *digests, "none") for path, digests in third.items()]
        outlines = self.outlines([(w[0], digest) for w in wanted for digest in w[1:3]])
        files = []
        for (path, _, _, trust), old, new in zip(
            wanted, outlines[::2], outlines[1::2], strict=True
        ):
            if sides := difference.comparable(old, new):
                files.append(SourceFile(graph, path, *sides, trust))
            else:
                unread[path] = next(o for o in (new, old) if isinstance(o, NoOutline)).explanation
        join = Join(graph, files, self._unchanged, self._naming)
        links = join.links()
        edited = {one[1][0] for one in join.definitions if one[0] != "moved"}
        edited |= {
            f.path for f in files if f.old.top_level != f.new.top_level or f.trust == "doubted"
        }
        return Effects(
            definitions=join.definitions,
            links=links,
            compared=len({file.path for file in files}),
            edited=sorted(edited),
            unread=unread,
            has_table=bool(graph.table),
        )

    def outlines(self, versions: list[tuple[str, str | None]]) -> list[Outline | NoOutline]:
        """By path and digest. A version without a digest is a file that is not there."""
        differing = self._ledger.all_differences()
        self._wanted = {p: d for p, d in versions if d and d == differing.get(p, (None,))[0]}
        results = iter(self._outlined([(path, d) for path, d in versions if d is not None]))
        absent = difference.EMPTY
        return [
            next(results)
            if digest is not None
            else absent
            if language_of(path)
            else NoOutline(reason="no-grammar")
            for path, digest in versions
        ]

    def versions(self, changes: dict[str, Difference], commit: str | None = None) -> Versions:
        """Both sides of each change. The earlier texts may be in git at `commit`."""
        sides = []
        for side in (0, 1):
            digests = {path: digest for path, pair in changes.items() if (digest := pair[side])}
            self._wanted, self._commit = dict(digests), commit
            sides.append(dict(zip(digests, self._outlined(list(digests.items())), strict=True)))
        return {path: (sides[0].get(path), sides[1].get(path)) for path in changes}

    def _outlined(self, versions: list[tuple[str, str]]) -> list[Outline | NoOutline]:
        sources = [
            (path, digest, lambda path=path, digest=digest: self._text(path, digest))
            for path, digest in versions
        ]
        found = outlines_of(layout.OUTLINES.of(self._ledger.repo), self._until, sources)
        reasons = {each.reason for each in found if isinstance(each, NoOutline)}
        self.is_final &= not reasons & {"slow", "crashed", "no-text"}
        return found

    def present(self, paths: list[str]) -> dict[str, Outline]:
        """As far as each can be outlined."""
        texts = {path: content for path in paths if (content := self._on_disk(path)) is not None}
        found = self.outlines([(path, self._ledger.digest_of(texts[path])) for path in texts])
        whole = (each if isinstance(each, Outline) else each.partial for each in found)
        return {path: each for path, each in zip(texts, whole, strict=True) if each}

    def _text(self, path: str, digest: str) -> bytes | None:
        content = self._on_disk(path)
        if content is not None and self._ledger.digest_of(content) == digest:
            return content
        if self._wanted:  # git is asked once, for all
            texts = indexed_text.fetch(self._ledger, self._wanted, self._commit)
            self._texts.update(((p, self._wanted[p]), found) for p, found in texts.items())
            self._wanted = {}
        return self._texts.pop((path, digest), None)

    def _on_disk(self, path: str) -> bytes | None:
        try:
            return text.read_bytes(self._ledger.repo.path(path), outline.MOST_BYTES * 16)
        except (OSError, KitError):
            return None

    def _naming(self, words: set[str]) -> list[str]:
        return search.files_naming(self._ledger.repo.root, words, language_of)

    def _unchanged(self, paths: list[str], words: set[str]) -> dict[str, Outline]:
        differing = self._ledger.all_differences()
        paths = [p for p in paths if language_of(p) and p not in differing]
        paths = [path for path in paths if self._ledger.indexed_digest(path)]
        if len(paths) > _MOST_SEARCHED:
            raise TooLarge
        if words:
            wanted = {word.encode(errors="replace") for word in words}
            paths = [p for p in paths if not wanted.isdisjoint(_words(self._on_disk(p) or b""))]
        if len(paths) > _MOST_DEPENDENTS:
            raise TooLarge
        found = self.present(paths)
        if len(found) < len(paths) and time.monotonic() > self._until:
            raise TooLarge
        return found


_SPACED = bytes(c if c > 127 or chr(c).isalnum() or c in b"_$" else 32 for c in range(256))


def _words(content: bytes) -> list[bytes]:
    return content.replace(b"\0", b"").translate(_SPACED).split()
