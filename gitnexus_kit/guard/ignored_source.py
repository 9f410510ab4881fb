"""Names tracked source that an ignore file keeps out of the graph, where it bears on a question.

A branch can list any file there. After the next refresh the index is fresh, and lacks its calls.
"""

from __future__ import annotations

import os

from gitnexus_kit import deadline
from gitnexus_kit.freshness.stat_cache import StatCache
from gitnexus_kit.git import commands
from gitnexus_kit.guard.gather import Findings
from gitnexus_kit.model import KitError, Verdict
from gitnexus_kit.policy import notices
from gitnexus_kit.settings.values import kind_of
from gitnexus_kit.state import file_cache, layout, stats
from gitnexus_kit.text import current_text, name_some, quote

RULE = "ignored-source"


def warning(findings: Findings) -> Verdict | None:
    stat_cache, names, settings = (
        findings.inspection.stat_cache,
        findings.call.targets,
        findings.guarded.settings,
    )
    if not (names and stat_cache and stat_cache.has_digests):
        return None
    rule_files = settings.catalog[findings.guarded.name]["ignoreFiles"]
    ignored = {}
    try:
        ignored = _ignored_by_file(stat_cache, rule_files)
        if not ignored:
            return None
        seconds = settings.aside_timeout_seconds
        lines = deadline.within(seconds, lambda: _lines_about(stat_cache, ignored, names))
    except (deadline.OutOfTime, KitError, OSError):
        files = name_some(list(ignored) or rule_files)
        lines = [f"The graph lacks what is listed in {files}, which could not be searched."]
    if not lines:
        return None
    return Verdict(action="warn", rule=RULE, message=notices.signed(RULE, *lines))


def _ignored_by_file(stat_cache: StatCache, rule_files: list[str]) -> dict[str, list[str]]:
    """By the name of an ignore file, the tracked source that it lists and that the index lacks."""
    repo = stat_cache.repo

    def ask_git() -> dict[str, list[str]]:
        ignored = {}
        for name in rule_files:
            options = ("-z", "--cached", "--ignored", f"--exclude-per-directory={name}")
            listed = commands.fields(commands.run(repo.root, "ls-files", *options))
            source = [path for path in listed if kind_of(path) in stat_cache.kinds]
            if lacking := [path for path in source if stat_cache.indexed_digest(path) is None]:
                ignored[name] = lacking
        return ignored

    inputs = (os.path.join(repo.git_dir, "index"), *map(repo.path, rule_files))
    signatures = [stats.settled(path) for path in inputs]
    key = None if None in signatures else (signatures, stat_cache.info.stamp, stat_cache.kinds)
    path = layout.CHECK_RESULTS.of(repo, f"{stat_cache.engine.name}-ignored-source")
    return file_cache.get(path, key, ask_git)


def _lines_about(
    stat_cache: StatCache, ignored: dict[str, list[str]], names: tuple[str, ...]
) -> list[str]:
    from gitnexus_kit.analysis.search import Words  # few checkouts ignore tracked source

    sought, lines = Words(names), []
    for rule_file, paths in ignored.items():
        holding = []
        for path in paths:
            content = current_text(stat_cache.repo.root, path)
            if content is None or sought.among(content):
                holding.append(path)
        if holding:
            lines.append(
                f"{quote(rule_file)} keeps {name_some(holding)} out of the graph, and "
                f"{' or '.join(map(quote, names))} occurs there. Read that where it matters."
            )
    return lines
