"""The outlines of a branch's two sides, and the files of which there is none."""

from __future__ import annotations

import hashlib
import re
import time
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from gitnexus_kit import text
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import trees
from gitnexus_kit.git.search import Words, search
from gitnexus_kit.git.trees import CommitTree, Content, Tree, Unread
from gitnexus_kit.impact.report import Step, Unchecked
from gitnexus_kit.settings.values import kind_of
from gitnexus_kit.state import layout
from gitnexus_kit.symbols import difference
from gitnexus_kit.symbols.languages import language_of
from gitnexus_kit.symbols.outline import NoOutline, Outline
from gitnexus_kit.symbols.outlines import outlines_of

_SECONDS = 300
# Some engines index these, but they define nothing that code could call.
_DOCUMENTS_AND_DATA = {
    "csproj", "fsproj", "htm", "html", "json", "md", "mdx", "mod", "properties", "qmd", "skill",
    "sln", "slnx", "tfvars", "toc", "toml", "vbproj", "xaml", "xml", "yaml", "yml",
}  # fmt: skip
# The kit has no grammar for these, and they can use what is defined in a language that it reads.
_UNPARSED_USERS = {
    "astro", "clj", "cshtml", "cuh", "fs", "groovy", "ipynb", "m", "mm", "pyx", "razor", "scala",
    "svelte", "vb", "vue",
}  # fmt: skip

_Parsed = Outline | NoOutline | Unread


class Sources:
    """`changed` has the files that could be compared. Any other lands in `unchecked`."""

    def __init__(
        self, index: GuardedIndex, base: CommitTree, head: Tree, skip: Sequence[str] = ()
    ) -> None:
        self._index, self._base, self._head, self._skip = index, base, head, skip
        self._until = time.monotonic() + _SECONDS
        self.changed: dict[str, tuple[Outline, Outline]] = {}
        self.unchecked: list[Unchecked] = []
        paths = list(filter(self._is_source, trees.differing(base, head)))
        self._at_base = dict(base.read(paths))
        self._at_head = dict(head.read(paths))
        paths = list(filter(self._differs, paths))
        self.count = len(paths)
        old, new = self._outlined(self._at_base, paths), self._outlined(self._at_head, paths)
        for path in paths:
            self._compare(path, old.get(path, difference.EMPTY), new.get(path, difference.EMPTY))

    @cached_property
    def present(self) -> set[str]:
        return set(filter(language_of, self._head.paths))

    def text(self, path: str, at_base: bool = False) -> str:
        """Of a changed file, or one that `naming` gave. Empty where it does not exist."""
        content = (self._at_base if at_base else self._at_head).get(path)
        return text.decode(content, "replace") if isinstance(content, bytes) else ""

    def go_modules(self) -> tuple[str, ...]:
        """How the address of each of the project's own Go packages starts."""
        paths = [path for path in self._head.paths if f"/{path}".endswith("/go.mod")]
        self._at_head.update(self._head.read(paths))
        texts = "\n".join(map(self.text, paths))
        return tuple(f"{name}/" for name in re.findall(r'^module\s+"?([^\s"]+)', texts, re.M))

    def naming(self, words: set[str], may_be_gone: bool = True) -> dict[str, Outline]:
        """The present files that hold one of these words.

        Without `may_be_gone`, a file that cannot be searched hides a caller, but no broken use.
        """
        if not words:
            return {}
        sought = Words(words)
        matches = search(self._head, filter(_may_use_definitions, self._head.paths), sought)
        self._at_head.update(self._head.read(matches.holding))
        parsed = {**self._outlined(self._at_head, matches.holding), **matches.unread}
        outlines = {}
        for path, result in sorted(parsed.items()):
            if isinstance(result, Outline):
                outlines[path] = result
                continue
            if isinstance(result, NoOutline) and result.partial:
                outlines[path] = result.partial
                if not sought.occur_in(self._unparsed_lines(path, result.partial)):
                    continue
            self._leave_out(path, Step.SEARCH, result, self._head, may_be_gone)
        return outlines

    def _is_source(self, path: str) -> bool:
        if trees.is_submodule(self._base, path) or trees.is_submodule(self._head, path):
            return True
        kinds = self._index.settings.source_kinds(self._index.name)
        return _may_use_definitions(path) or kind_of(path) in kinds

    def _differs(self, path: str) -> bool:
        old, new = self._at_base.get(path), self._at_head.get(path)
        if old is Unread.LINK and new is Unread.LINK:
            return self._base.entries[path] != self._head.entries.get(path)
        return old != new or isinstance(old, Unread)

    def _compare(self, path: str, old: _Parsed, new: _Parsed) -> None:
        if not isinstance(old, Unread) and not isinstance(new, Unread):
            sides = difference.comparable(old, new)
            if sides:
                self.changed[path] = sides
                return
        # A new file has lost no definition. What it uses is left to the search.
        may_have_lost = path in self._at_base and kind_of(path) not in _DOCUMENTS_AND_DATA
        if not isinstance(new, Outline):
            self._leave_out(path, Step.COMPARE, new, self._head, may_have_lost)
        elif not isinstance(old, Outline):
            self._leave_out(path, Step.COMPARE, old, self._base, may_have_lost)

    def _leave_out(
        self, path: str, step: Step, why: NoOutline | Unread, tree: Tree, may_hide_broken: bool
    ) -> None:
        reason = why.value if isinstance(why, Unread) else why.explanation
        if tree is self._base and why is not Unread.SUBMODULE:
            reason += " at the base"
        is_skipped = any(fnmatchcase(path, pattern) for pattern in self._skip)
        is_code = kind_of(path) not in _DOCUMENTS_AND_DATA
        self.unchecked.append(
            Unchecked(
                path=path,
                step=step,
                reason=reason,
                may_hide_broken=may_hide_broken and not is_skipped,
                may_hide_untested=is_code and not is_skipped,
                fetch_with=tree.fetch_command if why is Unread.NOT_FETCHED else "",
            )
        )

    def _unparsed_lines(self, path: str, partial: Outline) -> str:
        lines = re.split(r"\r\n?|\n", self.text(path))
        unparsed = []
        for error in partial.errors:
            unparsed += lines[error.first_line - 1 : error.last_line]
        return "\n".join(unparsed)

    def _outlined(self, contents: Mapping[str, Content], paths: list[str]) -> dict[str, _Parsed]:
        """Those of the paths that have a content."""
        results: dict[str, _Parsed] = {}
        sources = []
        for path in paths:
            content = contents.get(path)
            if isinstance(content, Unread):
                results[path] = content
            elif content is not None:
                # By the engine's kind of digest, so that the outlines are shared with the guard's.
                digest = hashlib.new(self._index.engine.hash_name, content).hexdigest()
                sources.append((path, digest, lambda content=content: content))
        outlines = outlines_of(layout.OUTLINES.of(self._index.repo), self._until, sources)
        for (path, _, _), outline in zip(sources, outlines, strict=True):
            results[path] = outline
        return results


def _may_use_definitions(path: str) -> bool:
    return bool(language_of(path)) or kind_of(path) in _UNPARSED_USERS
