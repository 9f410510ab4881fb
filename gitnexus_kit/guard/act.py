"""The last step of judging a stale call: waits for a refresh, or starts one."""

from __future__ import annotations

import time

from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.guard.gather import Findings, gather, with_way_out
from gitnexus_kit.hosts.base import HOOK_TIMEOUT_SECONDS
from gitnexus_kit.model import Verdict
from gitnexus_kit.policy.decide import calls_for_refresh, refreshes_behind
from gitnexus_kit.policy.modes import mode_of
from gitnexus_kit.refresh import requests, schedule
from gitnexus_kit.state import events, files, layout

# A hook that runs into the host's timeout lets the call through, so waiting ends well before.
_LONGEST_WAIT_SECONDS = HOOK_TIMEOUT_SECONDS - 30
_RESTORE_SECONDS = 5  # in which the cache may give an index that `live` can correct


def wait_for_refresh(context: HookContext, findings: Findings) -> tuple[Findings, float]:
    """The findings after the last wait, and the seconds waited."""
    settings, waited = findings.guarded.settings, 0.0
    until = context.started + min(settings.refresh_wait_seconds, _LONGEST_WAIT_SECONDS)
    mode = mode_of(settings)
    starts_left = mode.refreshes_to_wait_for
    if mode.corrects and findings.facts.freshness.state == "missing":
        until, starts_left = min(until, time.monotonic() + _RESTORE_SECONDS), 1
    while (verdict := findings.verdict()).action == "block" and calls_for_refresh(verdict):
        index = findings.guarded
        if time.monotonic() >= until:
            break
        if not requests.is_running(index.repo, index.name) and not _refreshed_since(findings):
            if not starts_left or not _request(context, findings):
                break
            starts_left -= 1
        else:
            _hurry(context, findings)
        began = time.monotonic()
        requests.wait(index.repo, index.name, until)
        waited += time.monotonic() - began
        findings = gather(
            context, findings.call, has_waited=mode.corrects or not _is_writing(index)
        )
    return findings, waited


def start_refresh(context: HookContext, findings: Findings) -> Findings:
    """Starts one if it is called for and none runs. The findings then say which it is."""
    index, verdict = findings.guarded, findings.verdict()
    retry_failed = findings.facts.freshness.fallback and index.history().error
    if requests.is_running(index.repo, index.name):
        if verdict.action == "block":
            _hurry(context, findings)
        findings = with_activity(findings)
    elif _is_due(findings, verdict) or retry_failed or findings.inspection.out_of_time:
        findings = findings.adding(refresh="started" if _request(context, findings) else "idle")
    return with_way_out(context, findings) if verdict.action == "block" else findings


def _is_due(findings: Findings, verdict: Verdict) -> bool:
    index, facts = findings.guarded, findings.facts
    if calls_for_refresh(verdict) or facts.unregistered:
        return True
    if not refreshes_behind(index.settings, facts):
        return False
    is_corrected = facts.assessment is not None and facts.assessment.is_explained
    return not (is_corrected and schedule.seconds_put_off(index, findings.inspection, in_turn=True))


def with_activity(findings: Findings) -> Findings:
    stage, seconds = requests.activity(findings.guarded.repo, findings.guarded.name)
    return findings.adding(refresh=stage, running_seconds=seconds)


def catch_up_with_head(context: HookContext, findings: Findings) -> float:
    """For a tool that refuses an index of another commit. Gives the seconds waited."""
    began, index = time.monotonic(), findings.guarded
    if _request(context, findings, awaited=True):
        until = context.started + min(index.settings.refresh_wait_seconds, _LONGEST_WAIT_SECONDS)
        requests.wait(index.repo, index.name, until)
    return time.monotonic() - began


def rebuild_behind(context: HookContext, findings: Findings) -> None:
    """For an index of unknown history. The call does not wait for it."""
    if not requests.is_running(findings.guarded.repo, findings.guarded.name):
        _request(context, findings, reason="unknown history")


def _hurry(context: HookContext, findings: Findings) -> None:
    """Takes a refresh out of its wait for git, or for another repository's."""
    repo, name = findings.guarded.repo, findings.guarded.name
    if requests.activity(repo, name)[0] in ("queued", "git") and not requests.is_awaited(
        repo, name
    ):
        _request(context, findings, awaited=True)


def _is_writing(index: GuardedIndex) -> bool:
    """Only a mode that corrects has the engine keep the old graph whole during a run.

    In the others a server may read a half-written one, for which no correction holds.
    """
    return files.is_locked(layout.RUN_LOCK.of(index.repo, index.name))


def _refreshed_since(findings: Findings) -> bool:
    return findings.checked_at < findings.guarded.history().finished_at <= time.time()


def _request(
    context: HookContext, findings: Findings, awaited: bool = False, reason: str = "stale query"
) -> bool:
    index = findings.guarded
    try:
        if findings.inspection.out_of_time:
            request = requests.Request(reason="long check", check_only=True)
            requests.submit(index.repo, index.name, request)
            return False
        request = requests.Request(
            reason=reason,
            may_build=True,
            awaited=awaited or findings.verdict().action == "block",
            explicit=findings.facts.unregistered,
        )
        return requests.offer(index.repo, index.name, index.settings, request)
    except OSError as error:
        events.record_error(index.repo, context.call.host, error)
        return False
