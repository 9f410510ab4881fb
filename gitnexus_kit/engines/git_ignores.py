"""Git's ignore rules for a whole tree, for engines that apply them folder by folder."""

from __future__ import annotations

import os

from gitnexus_kit.engines.conventions import folders_above
from gitnexus_kit.engines.ignore_rules import IgnoreRules, rule_lines
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import Repo


def excludes_files(repo: Repo) -> list[str]:
    """The user's and the clone's, in the order in which they apply."""
    named = commands.run(repo.root, "config", "--path", "core.excludesFile", accept=(0, 1)).strip()
    of_user = repo.path(os.fsdecode(named)) if named else _in_user_git_folder("ignore")
    return [of_user, os.path.join(repo.common_dir, "info", "exclude")]


def git_config_files(repo: Repo) -> list[str]:
    """The files that may name the global excludes file."""
    return [
        os.path.join(repo.common_dir, "config"),
        os.path.expanduser(os.path.join("~", ".gitconfig")),
        _in_user_git_folder("config"),
    ]


def _in_user_git_folder(name: str) -> str:
    home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser(os.path.join("~", ".config"))
    return os.path.join(home, "git", name)


class TreeRules:
    """A deeper file's rules win, and a later line's. A folder's path ends in a slash."""

    def __init__(self, root: str, names: tuple[str, ...], before: list[str], after: list[str]):
        """`before` and `after` are lines that go around those of the root's own files."""
        self._root, self._names = root, names
        self.files_read: list[str] = []
        self._by_folder = {"": IgnoreRules([*before, *self._own_lines(""), *after])}
        self._ignored_folders: dict[str, bool] = {"": False}

    def ignores(self, path: str) -> bool:
        """Whether the path, or a folder above it, is ignored."""
        if path in self._ignored_folders:
            return self._ignored_folders[path]
        ignored = self._decide(path)
        if path.endswith("/"):
            self._ignored_folders[path] = ignored
            if not ignored:
                self._rules(path)  # its own files are inputs even while it holds no source
        return ignored

    def read(self, path: str) -> list[str]:
        return rule_lines(path)

    def _decide(self, path: str) -> bool:
        above = folders_above(path)
        if above and self.ignores(above[-1]):
            return True
        for folder in (*reversed(above), ""):
            verdict = self._rules(folder).verdict(path.removeprefix(folder))
            if verdict is not None:
                return verdict
        return False

    def _rules(self, folder: str) -> IgnoreRules:
        if folder not in self._by_folder:
            self._by_folder[folder] = IgnoreRules(self._own_lines(folder))
        return self._by_folder[folder]

    def _own_lines(self, folder: str) -> list[str]:
        lines = []
        for name in self._names:
            path = os.path.join(self._root, folder + name)
            if os.path.isfile(path):
                self.files_read.append(path)
                lines += self.read(path)
        return lines
