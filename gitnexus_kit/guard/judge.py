"""Judges a graph call for hooks and the proxy: gather, decide, act, and log the verdict."""

from __future__ import annotations

import time

from gitnexus_kit import engines, hosts
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.guard import caveats, during_refresh
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.guard.gather import Findings, gather
from gitnexus_kit.model import GraphCall, Verdict
from gitnexus_kit.policy import decide as policy
from gitnexus_kit.policy import notices
from gitnexus_kit.policy.facts import Facts
from gitnexus_kit.state import events, files, layout, why


def judge_all(context: HookContext, calls: list[GraphCall]) -> list[Verdict]:
    """Verdicts up to the first block. A warning that is of no more use loses its text."""
    verdicts = []
    for call in calls:
        verdicts += _judge(context, call)
        if verdicts[-1].action == "block":
            break
    problems, unknown = context.settings.problems, context.settings.unknown[:5]
    if (problems or unknown) and verdicts[-1].action == "block":
        message = f"{verdicts[-1].message}\n{notices.bad_settings(problems, unknown)}"
        verdicts[-1] = verdicts[-1]._replace(message=message)
    elif (problems or unknown) and context.conversation.first_time(problems + unknown):
        message = notices.bad_settings(problems, unknown)
        verdicts.append(Verdict(action="warn", rule="bad-settings", message=message))
    return verdicts


def _judge(context: HookContext, call: GraphCall) -> list[Verdict]:
    """The call's verdict, and after one that is no block, what its answer will lack."""
    identity = (call.engine, call.tool, sorted(call.arguments.items()))
    tool = call.tool[:60]
    if call.tool_class == "housekeeping":
        context.record(policy.HOUSEKEEPING, identity, engine=call.engine, tool=tool)
        return [policy.HOUSEKEEPING]
    why.note("recognise", call)
    gaps = []
    try:
        findings, waited = _act(context, gather(context, call))
        verdict, facts = findings.verdict(), findings.facts
        spared = policy.live_would_spare(verdict, call, findings.guarded.settings, facts)
        if call.writes and verdict.action != "block":
            from gitnexus_kit.guard import renames  # few calls write

            renames.remember_files(findings.guarded.repo, call)
        if verdict.action != "block":
            gaps = caveats.warnings(findings)
    except Exception as error:
        events.record_error(context.repo, context.call.host, error)
        own = GuardedIndex(context.repo, engines.get(call.engine), context.settings)
        failed = own.unknown("the guard failed; `gitnexus-kit doctor` has the error")
        facts, waited, spared = Facts(freshness=failed.freshness), 0, False
        verdict = policy.decide(call, context.settings, facts)
    why.note("verdict", verdict)
    freshness = facts.freshness
    about: dict[str, object] = {"engine": call.engine, "tool": tool, "state": freshness.state}
    if spared:
        about["spared"] = True
    if verdict.action == "block" and policy.is_unaffected(call, facts):
        about["right"] = True
    context.record(verdict, identity, waited, **about)
    lacking = (*freshness.drifting, *freshness.unseen)
    index = (freshness.root, freshness.state, freshness.cause, freshness.indexed_at)
    situation = (verdict.rule, index, lacking, _channel(context))
    if verdict.action == "warn":
        is_news = context.conversation.first_time(*situation)
        if not is_news and policy.is_unaffected(call, facts):
            verdict = verdict._replace(message="")
    return [verdict, *gaps]


def _channel(context: HookContext) -> str:
    """A warning that is kept for after a call which fails waits for the next call of that kind."""
    host = context.call.host
    is_kept = host in hosts.MODULES and not hosts.get(host).warns_before_call
    return context.call.kind if is_kept else ""


def _act(context: HookContext, findings: Findings) -> tuple[Findings, float]:
    """The findings that the verdict rests on in the end, and the seconds waited for them."""
    verdict, waited = findings.verdict(), 0.0
    if policy.may_need_refresh(verdict, findings.guarded.settings, findings.facts):
        from gitnexus_kit.guard import act  # only a stale call waits for a refresh or starts one

        findings, waited = act.wait_for_refresh(context, findings)
        findings = act.start_refresh(context, findings)
    if findings.tool.get("needsHead") and findings.guarded.lags_head(findings.facts.freshness):
        from gitnexus_kit.guard import act  # only a stale call waits for a refresh or starts one

        waited += act.catch_up_with_head(context, findings)
    if findings.facts.freshness.state == "fresh" and caveats.needs_rebuild(findings):
        from gitnexus_kit.guard import act  # this happens once in an index's life

        act.rebuild_behind(context, findings)
    if findings.verdict().action != "block":
        waited += _outwait_old_graph(findings)
    return findings, waited


def _outwait_old_graph(findings: Findings) -> float:
    index, stat_cache = findings.guarded, findings.inspection.stat_cache
    if not stat_cache or not engines.calls_of(index.name).reload_seconds or findings.call.shell_dir:
        return 0
    if findings.inspection.earlier is None:
        left = during_refresh.old_graph_seconds(index, stat_cache)
    elif during_refresh.old_graph_seconds(index, index.stat_cache()):
        return 0  # it is corrected for that graph, and the server looks no sooner for this call
    else:
        left = 0
    time.sleep(left)
    # The time of the check, not of now: a refresh that ended in between was not seen by it.
    files.touch(layout.LAST_QUERY.of(index.repo, index.name), findings.checked_at)
    return left
