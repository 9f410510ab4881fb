"""What an answer may lack although the files match the index. None of this blocks a call."""

from __future__ import annotations

import os

from gitnexus_kit import deadline, resources
from gitnexus_kit.freshness.stat_cache import StatCache
from gitnexus_kit.git import commands
from gitnexus_kit.guard.gather import Findings
from gitnexus_kit.model import KitError, Verdict
from gitnexus_kit.policy import notices
from gitnexus_kit.settings.values import kind_of
from gitnexus_kit.state import file_cache, layout, stats
from gitnexus_kit.text import current_text, has_word, name_some, quote

_MOST_LINES = 5


def warnings(findings: Findings) -> list[Verdict]:
    lines_by_rule = {
        "ignored-source": _ignored_source(findings),
        "stale-flows": _lagging_flows(findings),
        "stale-extraction": _lagging_extractions(findings),
        "swapped-language": _swapped_languages(findings),
        "unknown-history": _unknown_history(findings),
    }
    verdicts = []
    for rule, lines in lines_by_rule.items():
        if lines:
            verdicts.append(Verdict(action="warn", rule=rule, message=notices.signed(rule, *lines)))
    return verdicts


def needs_rebuild(findings: Findings) -> bool:
    """Who switches `autoRefresh` off has chosen to keep the index by hand."""
    index = findings.guarded
    return index.settings.auto_refresh and index.has_unknown_history(findings.inspection)


def _unknown_history(findings: Findings) -> list[str]:
    if not needs_rebuild(findings):
        return []
    return [
        "The kit did not see this index built, and an engine's incremental runs can leave wrong "
        "edges. Until the next refresh has rebuilt it, confirm what matters by a search. "
        f"To wait for that: {resources.program_for_shell()} refresh"
    ]


def _swapped_languages(findings: Findings) -> list[str]:
    refusals = findings.guarded.engine.swapped_languages(findings.guarded.repo)
    return [f"{refusal.explain()}." for refusal in refusals[:_MOST_LINES]]


def _lagging_flows(findings: Findings) -> list[str]:
    if not (findings.tool.get("needsFlows") and findings.inspection.flows_lag):
        return []
    return [
        "The graph's flows and communities are older than its symbols, so this answer may lack "
        f"steps, flows or members. To renew them: {resources.program_for_shell()} refresh"
    ]


def _lagging_extractions(findings: Findings) -> list[str]:
    stat_cache = findings.inspection.stat_cache
    if not (stat_cache and stat_cache.info.outdated_extractions):
        return []
    return [
        f"What a model extracted from {name_some(stat_cache.info.outdated_extractions)} is "
        "from an earlier version. Read the files where the answer cites them. "
        "`/graphify --update` renews that part; a refresh does not."
    ]


def _ignored_source(findings: Findings) -> list[str]:
    """Tracked source that an ignore file keeps out of the graph, where it bears on the question.

    A branch can list any file there. After the next refresh the index is fresh, and lacks it.
    """
    stat_cache, names = findings.inspection.stat_cache, findings.call.targets
    if not (names and stat_cache and stat_cache.has_digests):
        return []
    settings = findings.guarded.settings
    rule_files = settings.catalog[findings.guarded.name]["ignoreFiles"]
    ignored = {}
    try:
        ignored = _ignored_by_file(stat_cache, rule_files)
        if not ignored:
            return []
        seconds = settings.aside_timeout_seconds
        return deadline.within(seconds, lambda: _lines_about(stat_cache, ignored, names))
    except (deadline.OutOfTime, KitError, OSError):
        files = name_some(list(ignored) or rule_files)
        return [f"The graph lacks what is listed in {files}, which could not be searched."]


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
    lines = []
    for rule_file, paths in ignored.items():
        holding = []
        for path in paths:
            content = current_text(stat_cache.repo.root, path)
            if content is None or any(has_word(content, name) for name in names if name):
                holding.append(path)
        if holding:
            lines.append(
                f"{quote(rule_file)} keeps {name_some(holding)} out of the graph, and "
                f"{' or '.join(map(quote, names))} occurs there. Read that where it matters."
            )
    return lines
