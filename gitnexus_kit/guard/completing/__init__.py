"""Completes an answer about a symbol: in the answer itself where that can be, else by message."""

from __future__ import annotations

import contextlib
import re

from gitnexus_kit import engines
from gitnexus_kit.analysis.account import Caller
from gitnexus_kit.analysis.assessment import Assessment
from gitnexus_kit.analysis.current_graph import CurrentGraph
from gitnexus_kit.analysis.graph import Node, Status
from gitnexus_kit.analysis.indexed_graph import TooLarge
from gitnexus_kit.checkers import Pool
from gitnexus_kit.engines.answers import Answer
from gitnexus_kit.freshness.index import GuardedIndex, Inspection
from gitnexus_kit.guard.completing import repair, survey
from gitnexus_kit.model import GraphCall, Verdict
from gitnexus_kit.policy import completions
from gitnexus_kit.policy.completions import Completion
from gitnexus_kit.policy.suggestions import is_answer
from gitnexus_kit.text import has_word, squash


def complete(
    call: GraphCall,
    index: GuardedIndex,
    inspection: Inspection,
    assessment: Assessment | None,
    text: str = "",
    may_repair: bool = False,
    pool: Pool | None = None,
    graph: CurrentGraph | None = None,
) -> tuple[Verdict | None, int]:
    """What to tell about the answer `text`, and how many callers that adds.

    With `may_repair`, the `assessment` of the drift was not told before the call, and is told here.
    """
    calls, catalog = engines.calls_of(call.engine), index.settings.catalog[call.engine]
    answer = None
    if calls.is_repairable(call.tool):
        answer = calls.read_answer(call.tool, call.arguments, text)
        lists_all = _lists_all_callers(answer)
    else:
        call = _with_name_from(text, call)
        lists_all = is_answer(text, catalog.get("noAnswer", [])) and call.targets[-1] in text
    findings = survey.take(call, index, inspection, answer, pool, graph)
    lacking = _lacking(findings, text)
    if lists_all:
        lacking += _left_out(findings, assessment, text)
    is_unassessed = assessment is None and bool(inspection.freshness.drifting)
    is_untold = may_repair and is_unassessed and findings.graph.indexed.has_table
    completion = Completion(
        account=findings.account,
        lacking=lacking,
        behind=_behind(call, findings) if lacking else [],
        breaks=findings.breaks,
        breaks_gap=findings.breaks_gap,
        assessment=assessment,
        has_namesakes=len(findings.asked.symbols) > 1,
        is_drift_untold=is_untold or findings.has_late_gaps,
    )
    verdict = completions.verdict(call, completion, tells_drift=may_repair)
    if may_repair and answer and repair.is_possible(call, answer, findings):
        with contextlib.suppress(TooLarge):  # the message is left
            repaired, added = repair.apply(call, answer, findings, completion)
            if repaired:
                return (verdict or completions.COMPLETE)._replace(answer=repaired), added
    return verdict, len(lacking)


def without_graph(call: GraphCall, index: GuardedIndex, inspection: Inspection) -> list[str]:
    """The direct callers, for a question that is blocked because there is no index yet."""
    if call.subject_unknown or not engines.calls_of(call.engine).lists_callers(call):
        return []
    no_index = inspection._replace(stat_cache=None)
    account = survey.take(call, index, no_index, answer=None, pool=None).account
    return completions.direct_callers(call, account) if account else []


def _lists_all_callers(answer: Answer | None) -> bool:
    return answer is not None and answer.subject is not None and not answer.is_paged


def _with_name_from(text: str, call: GraphCall) -> GraphCall:
    """For a question by an id such as `shop_till_ring`. The answer's title ends with the name."""
    title, asked = text.partition("\n")[0], call.targets[-1]
    words = re.findall(r"[\w$]+", title)
    if not words or asked in words or not squash(asked).endswith(squash(words[-1])):
        return call
    return call._replace(targets=(words[-1],))


def _lacking(findings: survey.Findings, text: str) -> list[Caller]:
    unlinked = findings.account.unlinked if findings.account else []
    if findings.graph.indexed.has_table:
        return list(unlinked)
    # Only the answer tells what the graph has.
    lacking = []
    for caller in unlinked if text else ():
        if not (caller.link.source.path in text and _is_named(caller.link.source, text)):
            lacking.append(caller)
    return lacking


def _left_out(findings: survey.Findings, assessment: Assessment | None, text: str) -> list[Caller]:
    """The graph has these. An engine may cut a list short, or skip a name that is common."""
    corrected = set()
    for status, link, _ in assessment.links if assessment else ():
        if status is Status.GAINED:
            corrected.add(link.source)
    left_out = []
    for caller in findings.account.linked if findings.account else ():
        kind, source, _ = caller.link
        if kind == "calls" and source not in corrected and not _is_named(source, text):
            left_out.append(caller)
    return left_out


def _is_named(node: Node, text: str) -> bool:
    return has_word(text, node.name or node.path.rpartition("/")[2])


def _behind(call: GraphCall, findings: survey.Findings) -> list[Node]:
    """The callers that only the added ones lead to."""
    if call.shape != "reach":
        return []
    walk = findings.walk(call, inward=True)
    try:
        known = {step.node for step in walk.steps(findings.graph.links)}
        steps = walk.steps(findings.completed_graph.links)
    except TooLarge:
        return []
    return [step.node for step in steps if step.depth > 1 and step.node not in known]
