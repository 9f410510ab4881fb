"""Rules in .gitignore's syntax, for engines that apply them without git."""

from __future__ import annotations

import os
import re

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from gitnexus_kit import text

MOST_BYTES = 4 * 1024 * 1024


class IgnoreRules:
    """The last rule that names a path decides. A folder's path ends in a slash."""

    def __init__(self, paths: list[str], ignore_case: bool = False) -> None:
        self._flags = re.DOTALL | (re.IGNORECASE if ignore_case else 0)
        rules = (self._compile(line) for path in paths for line in rule_lines(path))
        self._rules = [rule for rule in rules if rule][::-1]
        self._folders: dict[str, bool | None] = {}

    def ignores(self, path: str) -> bool:
        """Whether the path, or a folder above it, is ignored."""
        return any(self._verdict(step) for step in _steps(path))

    def restores(self, path: str) -> bool:
        """Whether a `!` rule names the path, as a file or a folder, or a folder above it."""
        return any(self._verdict(step) is False for step in (path, *_steps(path + "/")))

    def _verdict(self, path: str) -> bool | None:
        if path in self._folders:
            return self._folders[path]
        is_folder, bare = path.endswith("/"), path.rstrip("/")
        verdict = None
        for regex, folders_only, ignores in self._rules:
            if (is_folder or not folders_only) and regex.search(bare):
                verdict = ignores
                break
        if is_folder:
            self._folders[path] = verdict
        return verdict

    def _compile(self, line: str) -> tuple[re.Pattern[str], bool, bool] | None:
        folders_only = line.rstrip().endswith("/")
        try:
            regex, ignores = GitIgnoreSpecPattern.pattern_to_regex(
                line.rstrip()[:-1] if folders_only else line
            )
            if not isinstance(regex, str) or ignores is None:
                return None
            # pathspec also matches what lies below a match; here each level is asked by itself.
            regex = regex.replace("(?:(?P<ps_d>/)|$)", "$")
            return re.compile(regex, self._flags), folders_only, ignores
        except (ValueError, re.error):
            return None  # git passes over a malformed rule too


def _steps(path: str) -> list[str]:
    """`a/b/c` gives `a/`, `a/b/` and `a/b/c`."""
    above = [path[: at + 1] for at, char in enumerate(path[:-1]) if char == "/"]
    return [*above, path]


def rule_lines(path: str) -> list[str]:
    # Always UTF-8, as the engines read it: rules that they cannot read hide nothing from them.
    data = text.read_bytes(path, MOST_BYTES) if os.path.isfile(path) else None
    return re.split(r"\r?\n", (data or b"").decode("utf-8-sig", errors="replace"))
