"""Two trees as a change set, and the files that could not be looked into."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import chain, tee
from typing import NamedTuple

from gitnexus_kit.analysis import broken, grammar_gaps
from gitnexus_kit.analysis.breakage import Break
from gitnexus_kit.analysis.breaking import blind_spots
from gitnexus_kit.analysis.change_set import ChangeSet, NotCompared
from gitnexus_kit.analysis.graph import Change
from gitnexus_kit.analysis.project import Files, Project, Unparsed
from gitnexus_kit.analysis.spread import Spread
from gitnexus_kit.branch.difference import Difference, unlike_disk
from gitnexus_kit.branch.unchecked import AT_THE_BASE, Step, Unchecked
from gitnexus_kit.checkers import Checkers, Pool
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.git.trees import Unread
from gitnexus_kit.settings.values import Settings, kind_of
from gitnexus_kit.symbols.outline import NoOutline
from gitnexus_kit.symbols.outlines import Outliner
from gitnexus_kit.symbols.word_table import Sieve
from gitnexus_kit.text import quote

# Some engines index these, but they define nothing that code could call.
_DOCUMENTS_AND_DATA = {
    "csproj", "fsproj", "htm", "html", "json", "md", "mdx", "mod", "properties", "qmd", "skill",
    "sln", "slnx", "tfvars", "toc", "toml", "vbproj", "xaml", "xml", "yaml", "yml",
}  # fmt: skip
_MAY_BREAK = (Change.REMOVED, Change.BASES, Change.SIGNATURE)
_GRAMMAR_GAP = "has valid code that the kit's grammar cannot read"
_ERROR_OR_GAP = "has syntax errors, or code that the kit's grammar cannot read"


class SideCheckers(NamedTuple):
    before: Checkers
    after: Checkers


class Comparison:
    def __init__(
        self, repo: Repo, difference: Difference, outliner: Outliner, skip: Sequence[str] = ()
    ) -> None:
        """A file that matches a pattern in `skip` is not held to hide a finding."""
        self._base, self._head, self._skip = difference.base, difference.head, skip
        self._paths = difference.paths
        self._unchecked: dict[Unchecked, None] = {}
        self.count = sum(map(difference.is_source, self._paths))
        files = Files(self._head.read, outliner, Sieve(repo, lambda: self._head))
        files.load(self._paths)
        after = Project(self._head.paths, files)
        before = after.with_versions(difference.before)
        self.changes = ChangeSet(before, after, self._paths, difference.lost_assets)

    @cached_property
    def spread(self) -> Spread:
        """`breaks` must come first, since it learns which files are in the middle of an edit."""
        return Spread(self.changes, most_files=sys.maxsize)

    @property
    def unchecked(self) -> list[Unchecked]:
        return list(self._unchecked)

    @contextmanager
    def checkers(
        self, repo: Repo, settings: Settings, until: float, pool: Pool | None = None
    ) -> Iterator[SideCheckers]:
        """No server starts before it is asked something."""
        old, new = self.changes.before.project, self.changes.after.project
        new_paths, also_old = tee(unlike_disk(self._head))  # listed once, and only if needed
        old_paths = chain(self._paths, also_old)
        with Checkers(repo, settings, new, until, differing=new_paths, pool=pool) as after:
            yield SideCheckers(after.of_version(old, old_paths), after)

    def breaks(self, checkers: SideCheckers) -> list[Break]:
        """It also finds out what is `unchecked`."""
        valid = grammar_gaps.settle(self.changes, checkers.before, checkers.after)
        self._note_not_compared(valid, checkers)
        self._note_not_searched(checkers.after)
        found = broken.find(self.changes, self.spread, checkers.before, checkers.after)
        self._note_not_checked(checkers)
        return found

    def is_skipped(self, path: str) -> bool:
        return any(fnmatchcase(path, pattern) for pattern in self._skip)

    def leave_out(
        self,
        path: str,
        step: Step,
        cause: Unparsed | str,
        may_hide_broken: bool = False,
        is_at_base: bool = False,
    ) -> None:
        reason = cause if isinstance(cause, str) else cause.value
        if is_at_base and cause is not Unread.SUBMODULE:
            reason += AT_THE_BASE
        is_skipped = self.is_skipped(path)
        is_code = kind_of(path) not in _DOCUMENTS_AND_DATA
        tree = self._base if is_at_base else self._head
        file = Unchecked(
            path=path,
            step=step,
            reason=reason,
            may_hide_broken=may_hide_broken and is_code and not is_skipped,
            may_hide_untested=is_code and not is_skipped,
            fetch_with=tree.fetch_command if cause is Unread.NOT_FETCHED else "",
        )
        self._unchecked[file] = None

    def _note_not_compared(self, valid: set[str], checkers: SideCheckers) -> None:
        """A new file counts too: it may hold moved code, or use what the change took away."""
        causes = dict(self.changes.not_compared)
        for path, file in self.changes.files.items():
            if file.has_new_errors:
                causes[path] = NotCompared(NoOutline.SYNTAX, not file.after.outline.errors)
        for path, (cause, is_at_base) in causes.items():
            why: Unparsed | str = cause
            if path in valid:
                why = _GRAMMAR_GAP
            elif any(path in side.unchecked for side in checkers):
                why = _ERROR_OR_GAP
            self.leave_out(path, Step.COMPARE, why, may_hide_broken=True, is_at_base=is_at_base)

    def _note_not_searched(self, checker: Checkers) -> None:
        may_be_gone = self._takes_something_away()
        for path, cause in sorted(self.spread.unparsed.items()):
            self.leave_out(path, Step.SEARCH, cause, may_be_gone)
        in_doubt = set()
        for path, file in self.spread.files.items():
            if any(map(file.is_changed_elsewhere, file.change.after.unplaced_words)):
                in_doubt.add(path)
        # In valid code such a word is a possible use like any other, which the checker settles.
        for path in sorted(in_doubt - grammar_gaps.valid_among(in_doubt, checker)):
            self.leave_out(path, Step.SEARCH, NoOutline.SYNTAX, may_be_gone)

    def _note_not_checked(self, checkers: SideCheckers) -> None:
        """It fails no gate, or a slow or missing checker would fail each one."""
        reasons = {}
        for path, entry in blind_spots.unfollowed_imports(self.changes, checkers.after.checked):
            reasons[path] = f"imports {quote(entry.module)}, which its checker cannot find"
        for side in checkers:
            for path, why in side.unchecked.items():
                reasons[path] = f"got no answer from its checker ({why})"
        for path in sorted(reasons.keys() - {file.path for file in self._unchecked}):
            self._unchecked[Unchecked(path, Step.TYPE_CHECK, reasons[path], False, False)] = None

    def _takes_something_away(self) -> bool:
        for file in self.changes.files.values():
            has_lost = any(pair.change in _MAY_BREAK for pair in file.pairs)
            if not file.is_added and (has_lost or file.has_other_top_level):
                return True
        return bool(self.changes.manifests)
