"""Says when a graph may be wrong because of how it was built, although the files match it."""

from __future__ import annotations

from gitnexus_kit import resources
from gitnexus_kit.guard.gather import Findings
from gitnexus_kit.model import Verdict
from gitnexus_kit.policy import notices

LANGUAGE_RULE = "swapped-language"
HISTORY_RULE = "unknown-history"
_MOST_LINES = 5


def language_warning(findings: Findings) -> Verdict | None:
    refusals = findings.guarded.engine.swapped_languages(findings.guarded.repo)
    if not refusals:
        return None
    lines = [f"{refusal.explain()}." for refusal in refusals[:_MOST_LINES]]
    message = notices.signed(LANGUAGE_RULE, *lines)
    return Verdict(action="warn", rule=LANGUAGE_RULE, message=message)


def needs_rebuild(findings: Findings) -> bool:
    """Who switches `autoRefresh` off has chosen to keep the index by hand."""
    index = findings.guarded
    return index.settings.auto_refresh and index.has_unknown_history(findings.inspection)


def history_warning(findings: Findings) -> Verdict | None:
    if not needs_rebuild(findings):
        return None
    message = notices.signed(
        HISTORY_RULE,
        "The kit did not see this index built, and an engine's incremental runs can leave wrong "
        "edges. Until the next refresh has rebuilt it, confirm what matters by a search. "
        f"To wait for that: {resources.program_for_shell()} refresh",
    )
    return Verdict(action="warn", rule=HISTORY_RULE, message=message)
