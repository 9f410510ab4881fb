"""A branch's two sides as a change set, and the files that the report could not look into."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from fnmatch import fnmatchcase

from gitnexus_kit.analysis import rules
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.graph import Change
from gitnexus_kit.analysis.project import Files, Project, Unparsed
from gitnexus_kit.analysis.search import family_used_by
from gitnexus_kit.analysis.spread import Spread
from gitnexus_kit.git import trees
from gitnexus_kit.git.trees import CommitTree, Content, Tree, Unread
from gitnexus_kit.impact.report import Step, Unchecked
from gitnexus_kit.settings.values import kind_of
from gitnexus_kit.symbols.outline import NoOutline
from gitnexus_kit.symbols.outlines import Outliner

# Some engines index these, but they define nothing that code could call.
_DOCUMENTS_AND_DATA = {
    "csproj", "fsproj", "htm", "html", "json", "md", "mdx", "mod", "properties", "qmd", "skill",
    "sln", "slnx", "tfvars", "toc", "toml", "vbproj", "xaml", "xml", "yaml", "yml",
}  # fmt: skip


class Comparison:
    def __init__(
        self,
        base: CommitTree,
        head: Tree,
        outliner: Outliner,
        source_kinds: frozenset[str],
        skip: Sequence[str] = (),
    ) -> None:
        """A file that matches a pattern in `skip` is not held to hide a finding."""
        self._base, self._head, self._kinds, self._skip = base, head, source_kinds, skip
        self.unchecked: list[Unchecked] = []
        candidates = list(filter(self._matters, trees.differing(base, head)))
        files = Files(head.read, outliner)
        files.load(candidates)
        after = Project(head.paths, files)
        at_base: dict[str, Content | None] = dict.fromkeys(candidates) | dict(base.read(candidates))
        paths = [
            path for path in candidates if self._differs(path, at_base[path], after.content(path))
        ]
        self.count = sum(map(self._is_source, paths))
        before = after.with_versions({path: at_base[path] for path in paths})
        self.changes = ChangeSet(before, after, paths)
        self.spread = Spread(self.changes, most_files=sys.maxsize)
        self._note_not_compared()
        self._note_not_searched()

    def leave_out(
        self,
        path: str,
        step: Step,
        cause: Unparsed,
        may_hide_broken: bool = False,
        is_at_base: bool = False,
    ) -> None:
        reason = cause.value
        if is_at_base and cause is not Unread.SUBMODULE:
            reason += " at the base"
        is_skipped = any(fnmatchcase(path, pattern) for pattern in self._skip)
        is_code = kind_of(path) not in _DOCUMENTS_AND_DATA
        tree = self._base if is_at_base else self._head
        self.unchecked.append(
            Unchecked(
                path=path,
                step=step,
                reason=reason,
                may_hide_broken=may_hide_broken and is_code and not is_skipped,
                may_hide_untested=is_code and not is_skipped,
                fetch_with=tree.fetch_command if cause is Unread.NOT_FETCHED else "",
            )
        )

    def _note_not_compared(self) -> None:
        """A new file has lost no definition. What it uses is left to the search."""
        existed = self.changes.before.project.paths
        for path, (cause, is_at_base) in self.changes.not_compared.items():
            self.leave_out(path, Step.COMPARE, cause, path in existed, is_at_base)
        for path, file in self.changes.files.items():
            if file.has_new_errors:
                is_at_base = not file.after.outline.errors
                self.leave_out(path, Step.COMPARE, NoOutline.SYNTAX, path in existed, is_at_base)

    def _note_not_searched(self) -> None:
        may_be_gone = self._takes_something_away()
        for path, cause in sorted(self.spread.unparsed.items()):
            self.leave_out(path, Step.SEARCH, cause, may_be_gone)
        for path, file in sorted(self.spread.files.items()):
            if any(map(file.is_changed_elsewhere, file.change.after.unplaced_words)):
                self.leave_out(path, Step.SEARCH, NoOutline.SYNTAX, may_be_gone)

    def _takes_something_away(self) -> bool:
        for file in self.changes.files.values():
            has_lost = any(pair.change in (Change.REMOVED, Change.BASES) for pair in file.pairs)
            if not file.is_added and (has_lost or file.has_other_top_level):
                return True
        return bool(self.changes.manifests)

    def _matters(self, path: str) -> bool:
        return self._is_source(path) or bool(rules.family_steered_by(path))

    def _is_source(self, path: str) -> bool:
        if trees.is_submodule(self._base, path) or trees.is_submodule(self._head, path):
            return True
        return bool(family_used_by(path)) or kind_of(path) in self._kinds

    def _differs(self, path: str, old: Content | None, new: Content | None) -> bool:
        if old is Unread.LINK and new is Unread.LINK:
            return self._base.entries[path] != self._head.entries.get(path)
        return old != new or isinstance(old, Unread)
