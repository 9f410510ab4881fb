"""Rules in .gitignore's syntax, for engines that apply them without git."""

from __future__ import annotations

import math
import os
import re
from typing import NamedTuple

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from gitnexus_kit import text
from gitnexus_kit.engines.conventions import folders_above
from gitnexus_kit.model import KitError

MOST_BYTES = 4 * 1024 * 1024
_HARMLESS_STARS = 2
_MOST_WAYS = 1_000_000


class _Rule(NamedTuple):
    line: str
    regex: re.Pattern[str]
    folders_only: bool
    ignores: bool
    after_stars: list[str]  # the character that follows each run of stars

    def matches(self, path: str) -> bool:
        """The regex tries every way to place its stars, and no thread can interrupt it."""
        if len(self.after_stars) > _HARMLESS_STARS:
            anywhere = any(char in "?[\\" for char in self.after_stars)
            places = sum(anywhere or char in self.after_stars for char in path.lower())
            if math.comb(places, min(len(self.after_stars), places // 2)) > _MOST_WAYS:
                raise KitError(
                    f"the ignore rule {text.quote(self.line, 80)} has too many ways to match "
                    f"{text.quote(path, 80)}; give it fewer stars"
                )
        return bool(self.regex.search(path))


class IgnoreRules:
    """The last rule that names a path decides. A folder's path ends in a slash."""

    def __init__(self, lines: list[str], ignore_case: bool = False) -> None:
        self._flags = re.DOTALL | re.IGNORECASE if ignore_case else re.DOTALL
        self._rules = [rule for rule in map(self._compile, reversed(lines)) if rule]
        self._folders: dict[str, bool | None] = {}

    def ignores(self, path: str) -> bool:
        """Whether the path, or a folder above it, is ignored."""
        return any(self.verdict(step) for step in _steps(path))

    def restores(self, path: str) -> bool:
        """Whether a `!` rule names the path, as a file or a folder, or a folder above it."""
        return any(self.verdict(step) is False for step in (path, *_steps(path + "/")))

    def verdict(self, path: str) -> bool | None:
        """Whether the last rule that names this very path ignores it. None if no rule does."""
        if not self._rules:
            return None
        if path in self._folders:
            return self._folders[path]
        is_folder, bare = path.endswith("/"), path.rstrip("/")
        verdict = None
        for rule in self._rules:
            if (is_folder or not rule.folders_only) and rule.matches(bare):
                verdict = rule.ignores
                break
        if is_folder:
            self._folders[path] = verdict
        return verdict

    def _compile(self, line: str) -> _Rule | None:
        folders_only = line.rstrip().endswith("/")
        try:
            regex, ignores = GitIgnoreSpecPattern.pattern_to_regex(
                line.rstrip()[:-1] if folders_only else line
            )
            if not isinstance(regex, str) or ignores is None:
                return None
            # pathspec also matches what lies below a match; here each level is asked by itself.
            regex = regex.replace("(?:(?P<ps_d>/)|$)", "$")
            after_stars = [piece[0] for piece in line.lower().split("*")[1:] if piece]
            return _Rule(line, re.compile(regex, self._flags), folders_only, ignores, after_stars)
        except (ValueError, re.error):
            return None  # git passes over a malformed rule too


def _steps(path: str) -> list[str]:
    """`a/b/c` gives `a/`, `a/b/` and `a/b/c`."""
    return [*folders_above(path), path]


def rule_lines(*paths: str) -> list[str]:
    lines = []
    for path in filter(os.path.isfile, paths):
        data = text.read_bytes(path, MOST_BYTES) or b""
        # Always UTF-8, as the engines read it: rules that they cannot read hide nothing from them.
        lines += re.split(r"\r?\n", data.decode("utf-8-sig", errors="replace"))
    return lines
