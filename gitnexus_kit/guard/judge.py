"""Gathers the facts for a graph call, asks the policy, and starts or awaits a refresh."""

from __future__ import annotations

import time

from gitnexus_kit import deadline, engines, hosts, resources
from gitnexus_kit.freshness import check
from gitnexus_kit.guard.answering.checkout import AnsweringCheckout, answering_checkout
from gitnexus_kit.hosts.base import HOOK_TIMEOUT_SECONDS
from gitnexus_kit.model import Facts, Freshness, Verdict
from gitnexus_kit.policy import decide as policy
from gitnexus_kit.policy import messages
from gitnexus_kit.state import events, files, history, layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.guard.context import HookContext
    from gitnexus_kit.model import GraphCall

# A hook that runs into the host's timeout lets the call through, so waiting ends well before.
_LONGEST_WAIT_SECONDS = HOOK_TIMEOUT_SECONDS - 30
_STARTS_WHILE_WAITING = 2  # the second is for files that changed during the first
_CALL_LATENCY_SECONDS = 5  # between a hook's pass and the server's look at the index


def judge_all(context: HookContext, calls: list[GraphCall]) -> list[Verdict]:
    """Verdicts up to the first block. A warning that the agent has already had loses its text."""
    verdicts = []
    for call in calls:
        verdicts.append(_judge(context, call))
        if verdicts[-1].action == "block":
            break
    problems = context.settings.problems
    if problems and verdicts[-1].action == "block":
        message = f"{verdicts[-1].message}\n{messages.bad_settings(problems)}"
        verdicts[-1] = verdicts[-1].replace(message=message)
    elif problems and context.conversation.first_time(problems):
        message = messages.bad_settings(problems)
        verdicts.append(Verdict(action="warn", rule="bad-settings", message=message))
    return verdicts


def _judge(context: HookContext, call: GraphCall) -> Verdict:
    identity = (call.engine, call.tool, sorted(call.arguments.items()))
    tool = call.tool[:60]
    if call.tool_class == "housekeeping":
        context.record(policy.HOUSEKEEPING, identity, engine=call.engine, tool=tool)
        return policy.HOUSEKEEPING
    waited = 0.0
    try:
        hearing = Hearing(context, call)
        verdict, freshness, waited = hearing.conclude(), hearing.facts.freshness, hearing.waited
    except Exception as error:
        events.record_error(context.repo, context.call.host, error)
        freshness = _unknown(context, call, "the guard failed; `gitnexus-kit doctor` has the error")
        verdict = policy.decide(call, context.settings, Facts(freshness=freshness))
    context.record(verdict, identity, waited, engine=call.engine, tool=tool, state=freshness.state)
    lacking = (*freshness.drifting, *freshness.unseen)
    index = (freshness.root, freshness.state, freshness.cause, freshness.indexed_at)
    situation = (verdict.rule, index, lacking, _channel(context))
    said_once = verdict.action == "warn" and not call.writes  # each write can do new harm
    if said_once and not context.conversation.first_time(*situation):
        return verdict.replace(message="")
    return verdict


def _channel(context: HookContext) -> str:
    """A warning that is kept for after a call which fails waits for the next call of that kind."""
    host = context.call.host
    is_kept = host in hosts.MODULES and not hosts.get(host).warns_before_call
    return context.call.kind if is_kept else ""


def _unknown(context: HookContext, call: GraphCall, cause: str) -> Freshness:
    return Freshness(
        engine=call.engine,
        root=context.repo.root,
        state="unknown",
        phase="classical_fallback",
        cause=cause,
    )


class Hearing:
    """The facts about one call, looked at again after each wait."""

    def __init__(
        self, context: HookContext, call: GraphCall, within: float = check.LONGEST_SECONDS
    ) -> None:
        self.context, self.call, self.engine = context, call, engines.get(call.engine)
        self.waited, self._within = 0.0, within
        self._gather()

    def verdict(self) -> Verdict:
        return policy.decide(self.call, self.settings, self.facts)

    def conclude(self) -> Verdict:
        verdict = self.verdict()
        if verdict.action != "pass":
            verdict = self._seek_refresh(verdict)
        if verdict.action != "block":
            self._outwait_old_graph()
        return verdict

    def _gather(self) -> None:
        self._checked_at = time.time()
        limit = check.time_limit(self.context.settings, self._within)
        try:
            subject = deadline.within(limit, lambda: answering_checkout(self.context, self.call))
        except deadline.OutOfTime:
            cause = "finding the graph that will answer takes longer than a call may wait"
            home = AnsweringCheckout(repo=self.context.repo, settings=self.context.settings)
            subject = home.replace(unchecked=cause, unrelated=True)
        self.repo, self.settings = subject.repo, subject.settings
        self.inspection = (
            check.Inspection(freshness=_unknown(self.context, self.call, subject.unchecked))
            if subject.unrelated
            else check.inspect(self.repo, self.engine, self.settings, self._within)
        )
        freshness, ledger = self.inspection.freshness, self.inspection.ledger
        # The way out that a block names is taken in the agent's own checkout.
        elsewhere = self.repo is not self.context.repo
        if elsewhere and (reason := check.fallback_reason(self.context.repo)):
            freshness = freshness.replace(phase="classical_fallback", fallback=reason)
        if subject.unchecked and freshness.state == "fresh":
            freshness = freshness.replace(
                state="unknown", phase="classical_fallback", cause=subject.unchecked
            )
        self.facts = Facts(freshness=freshness, redirect=subject.redirect, elsewhere=elsewhere)
        matters = policy.target_matters(self.call, self.settings, len(freshness.drifting))
        if ledger and freshness.phase == "fresh" and matters:
            from gitnexus_kit.freshness import relevance

            try:
                touched = deadline.within(
                    limit, lambda: relevance.touched(self.call, freshness, ledger)
                )
            except deadline.OutOfTime:
                touched = freshness.drifting  # none of them was ruled out
            self.facts = self.facts.replace(touched=touched)

    def _seek_refresh(self, verdict: Verdict) -> Verdict:
        if verdict.rule == "drift-warning":
            return verdict

        from gitnexus_kit.refresh import requests

        name = self.engine.name
        limit = min(self.settings.refresh_wait_seconds, _LONGEST_WAIT_SECONDS)
        starts_left = _STARTS_WHILE_WAITING if self.settings.mode == "wait" else 0
        while verdict.action == "block" and policy.calls_for_refresh(verdict):
            if time.monotonic() >= self.context.started + limit:
                break
            if not requests.is_running(self.repo, name) and not self._refreshed_since_check():
                if not starts_left or not self._request():
                    break
                starts_left -= 1
            began = time.monotonic()
            requests.wait(self.repo, name, self.context.started + limit)
            self.waited += time.monotonic() - began
            self._gather()
            verdict = self.verdict()

        freshness = self.facts.freshness
        retry_failed = freshness.fallback and history.load(self.repo, name).error
        if requests.is_running(self.repo, name):
            self.facts = self.facts.replace(refresh="running")
        elif policy.calls_for_refresh(verdict) or retry_failed or self.inspection.out_of_time:
            self.facts = self.facts.replace(refresh="started" if self._request() else "idle")
        if verdict.action == "block":
            self.facts = self.facts.replace(
                last_refresh_seconds=history.load(self.repo, name).seconds,
                way_out=files.try_write(layout.WRITABLE.of(self.context.repo), b"yes"),
                program=resources.program_for_shell(),
            )
        return self.verdict()

    def _refreshed_since_check(self) -> bool:
        finished_at = history.load(self.repo, self.engine.name).finished_at
        return self._checked_at < finished_at <= time.time()

    def _request(self) -> bool:
        from gitnexus_kit.refresh import requests

        try:
            if self.inspection.out_of_time:
                request = requests.Request(reason="long check", check_only=True)
                requests.submit(self.repo, self.engine.name, request)
                return False
            request = requests.Request(reason="stale query", may_build=True)
            return requests.offer(self.repo, self.engine.name, self.settings, request)
        except OSError as error:
            events.record_error(self.repo, self.context.call.host, error)
            return False

    def _outwait_old_graph(self) -> None:
        """A server that looked at the index just before a refresh ended is slow to look again."""
        ledger, window = self.inspection.ledger, engines.calls_of(self.engine.name).reload_seconds
        if not ledger or not window or self.call.shell_dir:
            return
        marker, written_at = (
            layout.LAST_QUERY.of(self.repo, self.engine.name),
            ledger.info.written_at,
        )
        left = written_at + window - time.time()
        if 0 < left <= window:
            lead = written_at - files.modified_at(marker)
            if 0 <= lead < window + _CALL_LATENCY_SECONDS:
                time.sleep(left)
                self.waited += left
        # The time of the check, not of now: a refresh that ended in between was not seen by it.
        files.touch(marker, self._checked_at)
