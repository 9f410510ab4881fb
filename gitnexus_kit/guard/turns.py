"""Tells an agent what it has broken: when it wants to stop, and when it has made a commit."""

from __future__ import annotations

import os
import time

from gitnexus_kit import deadline
from gitnexus_kit.branch import since, snapshot, staged
from gitnexus_kit.freshness.index import time_limit
from gitnexus_kit.git import reflog
from gitnexus_kit.git.repo import head_commit
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.model import KitError, Verdict
from gitnexus_kit.state import conversation

_LONGEST_COMMAND_SECONDS = 600


def remember_start(context: HookContext) -> None:
    path = _start_of_turn(context)
    if context.call.event == "agent_start":
        conversation.forget_old(context.repo)
        if os.path.exists(path):  # a compaction starts a session again in the middle of a turn
            return
    try:
        deadline.within(time_limit(context.settings), lambda: snapshot.renew(context.repo, path))
    except deadline.OutOfTime:
        raise KitError("listing the edited files at the start of a turn took too long") from None


def at_end(context: HookContext) -> list[Verdict]:
    """A block asks the host to keep the agent going. A warning is for the user."""
    repo, path = context.repo, _start_of_turn(context)
    start = snapshot.load(path)
    if start is None:
        return []
    breaks = since.breaks_since(repo, context.settings, start, time_limit(context.settings))
    if breaks is None:
        return []
    from gitnexus_kit.branch import gaps  # these import the analysis
    from gitnexus_kit.policy import broken_uses

    left_out = gaps.in_words(breaks)
    if not (breaks.sure or left_out):
        return []
    snapshot.renew(repo, path)  # so that none of this is said again
    if breaks.sure:
        return [Verdict("block", broken_uses.RULE, broken_uses.at_turn_end(breaks.found, left_out))]
    return [Verdict("warn", broken_uses.RULE, broken_uses.not_all_checked(left_out))]


def after_commit(context: HookContext) -> list[Verdict]:
    """For an agent that did not see the git hook's words, or whose checkout has no git hooks."""
    repo, settings = context.repo, context.settings
    if settings.pre_commit == "off" or context.call.failed or repo.distrust:
        return []
    moves = reflog.latest(repo.root, 2) if head_commit(repo) else []
    if len(moves) < 2:
        return []
    last, previous = moves
    is_new = last.subject.startswith("commit") and last.at > time.time() - _LONGEST_COMMAND_SECONDS
    if not (is_new and context.conversation.first_time("commit", last.commit)):
        return []
    seconds = time_limit(settings)
    breaks = staged.breaks_of_commit(repo, settings, previous.commit, last, seconds)
    if not (breaks and breaks.sure):
        return []
    from gitnexus_kit.branch import gaps  # these import the analysis
    from gitnexus_kit.policy import broken_uses

    message = broken_uses.at_commit(breaks.found, gaps.in_words(breaks))
    if message in context.call.result:
        return []
    return [Verdict("warn", broken_uses.RULE, message)]


def _start_of_turn(context: HookContext) -> str:
    return context.conversation.file("turn")
