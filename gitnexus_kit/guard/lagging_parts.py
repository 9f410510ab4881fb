"""Says when an answer draws on a part of the graph that is older than the files' digests show."""

from __future__ import annotations

from gitnexus_kit import resources
from gitnexus_kit.guard.gather import Findings
from gitnexus_kit.model import Verdict
from gitnexus_kit.policy import notices
from gitnexus_kit.text import name_some

FLOWS_RULE = "stale-flows"
EXTRACTION_RULE = "stale-extraction"


def asks_for_lagging_flows(findings: Findings) -> bool:
    tool = findings.guarded.settings.catalog[findings.guarded.name]["tools"].get(
        findings.call.tool, {}
    )
    return bool(tool.get("needsFlows")) and findings.inspection.flows_lag


def warning(findings: Findings) -> Verdict | None:
    if asks_for_lagging_flows(findings):
        message = notices.signed(
            FLOWS_RULE,
            "The graph's flows and communities are older than its symbols, so this answer may lack "
            f"steps, flows or members. To renew them: {resources.program_for_shell()} refresh",
        )
        return Verdict(action="warn", rule=FLOWS_RULE, message=message)
    stat_cache = findings.inspection.stat_cache
    if stat_cache and stat_cache.info.outdated_extractions:
        message = notices.signed(
            EXTRACTION_RULE,
            f"What a model extracted from {name_some(stat_cache.info.outdated_extractions)} is "
            "from an earlier version. Read the files where the answer cites them. "
            "`/graphify --update` renews that part; a refresh does not.",
        )
        return Verdict(action="warn", rule=EXTRACTION_RULE, message=message)
    return None
