"""The last step of judging a stale call: waits for a refresh, or starts one."""

from __future__ import annotations

import time

from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.guard.gather import Findings, gather, with_way_out
from gitnexus_kit.hosts.base import HOOK_TIMEOUT_SECONDS
from gitnexus_kit.policy.decide import calls_for_refresh, refreshes_behind
from gitnexus_kit.refresh import requests
from gitnexus_kit.state import events

# A hook that runs into the host's timeout lets the call through, so waiting ends well before.
_LONGEST_WAIT_SECONDS = HOOK_TIMEOUT_SECONDS - 30
_RESTORE_SECONDS = 5  # in which the cache may give an index that `live` can correct
_STARTS_WHILE_WAITING = 2  # the second is for files that changed during the first


def wait_for_refresh(context: HookContext, found: Findings) -> tuple[Findings, float]:
    """The findings after the last wait, and the seconds waited."""
    settings, waited = found.index.settings, 0.0
    until = context.started + min(settings.refresh_wait_seconds, _LONGEST_WAIT_SECONDS)
    starts_left = _STARTS_WHILE_WAITING if settings.mode == "wait" else 0
    if settings.mode == "live" and found.facts.freshness.state == "missing":
        until, starts_left = min(until, time.monotonic() + _RESTORE_SECONDS), 1
    while (verdict := found.verdict()).action == "block" and calls_for_refresh(verdict):
        index = found.index
        if time.monotonic() >= until:
            break
        if not requests.is_running(index.repo, index.name) and not _refreshed_since(found):
            if not starts_left or not _request(context, found):
                break
            starts_left -= 1
        else:
            _hurry(context, found)
        began = time.monotonic()
        requests.wait(index.repo, index.name, until)
        waited += time.monotonic() - began
        found = gather(context, found.call)
    return found, waited


def start_refresh(context: HookContext, found: Findings) -> Findings:
    """Starts one if it is called for and none runs. The findings then say which it is."""
    index, verdict = found.index, found.verdict()
    retry_failed = found.facts.freshness.fallback and index.history().error
    is_due = calls_for_refresh(verdict) or refreshes_behind(index.settings, found.facts)
    is_due |= found.facts.unregistered
    if requests.is_running(index.repo, index.name):
        if verdict.action == "block":
            _hurry(context, found)
        found = with_activity(found)
    elif is_due or retry_failed or found.inspection.out_of_time:
        found = found.adding(refresh="started" if _request(context, found) else "idle")
    return with_way_out(context, found) if verdict.action == "block" else found


def with_activity(found: Findings) -> Findings:
    stage, seconds = requests.activity(found.index.repo, found.index.name)
    return found.adding(refresh=stage, running_seconds=seconds)


def catch_up_with_head(context: HookContext, found: Findings) -> float:
    """For a tool that refuses an index of another commit. Gives the seconds waited."""
    began, index = time.monotonic(), found.index
    if _request(context, found, awaited=True):
        until = context.started + min(index.settings.refresh_wait_seconds, _LONGEST_WAIT_SECONDS)
        requests.wait(index.repo, index.name, until)
    return time.monotonic() - began


def _hurry(context: HookContext, found: Findings) -> None:
    """Takes a refresh out of its wait for git, or for another repository's."""
    repo, name = found.index.repo, found.index.name
    if requests.activity(repo, name)[0] in ("queued", "git") and not requests.is_awaited(
        repo, name
    ):
        _request(context, found, awaited=True)


def _refreshed_since(found: Findings) -> bool:
    return found.checked_at < found.index.history().finished_at <= time.time()


def _request(context: HookContext, found: Findings, awaited: bool = False) -> bool:
    index = found.index
    try:
        if found.inspection.out_of_time:
            request = requests.Request(reason="long check", check_only=True)
            requests.submit(index.repo, index.name, request)
            return False
        request = requests.Request(
            reason="stale query",
            may_build=True,
            awaited=awaited or found.verdict().action == "block",
            explicit=found.facts.unregistered,
        )
        return requests.offer(index.repo, index.name, index.settings, request)
    except OSError as error:
        events.record_error(index.repo, context.call.host, error)
        return False
