"""Completes an answer about a symbol: in the answer itself where that can be, else by message."""

from __future__ import annotations

from gitnexus_kit import engines
from gitnexus_kit.analysis.account import Caller
from gitnexus_kit.analysis.assessment import Assessment
from gitnexus_kit.checkers import Pool
from gitnexus_kit.freshness.index import GuardedIndex, Inspection
from gitnexus_kit.guard.completing import repair, survey
from gitnexus_kit.model import GraphCall, Verdict
from gitnexus_kit.policy import completions
from gitnexus_kit.policy.completions import Completion


def complete(
    call: GraphCall,
    index: GuardedIndex,
    inspection: Inspection,
    assessment: Assessment | None,
    text: str = "",
    may_repair: bool = False,
    pool: Pool | None = None,
) -> tuple[Verdict | None, int]:
    """What to tell about the answer `text`, and how many callers that adds.

    With `may_repair`, the `assessment` of the drift was not told before the call, and is told here.
    """
    answer = None
    if engines.calls_of(call.engine).is_repairable(call.tool):
        answer = engines.calls_of(call.engine).read_answer(call.tool, call.arguments, text)
    findings = survey.take(call, index, inspection, answer, pool)
    completion = _as_completion(call, findings, assessment, text)
    verdict = completions.verdict(call, completion, tells_drift=may_repair)
    if not (may_repair and answer and repair.is_possible(answer, findings)):
        return verdict, len(completion.lacking)
    repaired, added = repair.apply(call, answer, findings, completion)
    if repaired is None:
        return verdict, len(completion.lacking)
    return (verdict or completions.COMPLETE)._replace(answer=repaired), added


def without_graph(call: GraphCall, index: GuardedIndex, inspection: Inspection) -> list[str]:
    """The direct callers, for a question that is blocked because there is no index yet."""
    if call.subject_unknown or not engines.calls_of(call.engine).lists_callers(call):
        return []
    no_index = inspection._replace(stat_cache=None)
    account = survey.take(call, index, no_index, answer=None, pool=None).account
    return completions.direct_callers(call, account) if account else []


def _as_completion(
    call: GraphCall, findings: survey.Findings, assessment: Assessment | None, text: str
) -> Completion:
    account = findings.account
    lacking = account.unlinked if account else []
    if not findings.graph.indexed.has_table:  # only the answer tells what the graph has
        lacking = [caller for caller in lacking if text and not _is_named(caller, text)]
    behind = []
    if lacking and call.shape == "reach":
        walk = findings.walk(call, inward=True)
        known = {step.node for step in walk.steps(findings.graph.links)}
        steps = walk.steps(findings.completed_graph.links)
        behind = [step.node for step in steps if step.depth > 1 and step.node not in known]
    return Completion(account, lacking, behind, findings.breaks, assessment)


def _is_named(caller: Caller, answer: str) -> bool:
    return caller.link.source.path in answer and caller.link.source.name in answer
