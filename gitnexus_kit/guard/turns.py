"""Tells an agent what it has broken: when it wants to stop, and when it has made a commit."""

from __future__ import annotations

import os
import time

from gitnexus_kit import deadline
from gitnexus_kit.branch import since, snapshot, staged
from gitnexus_kit.freshness.index import time_limit
from gitnexus_kit.git import commands, reflog
from gitnexus_kit.git.reflog import Move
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
    status = commands.status(repo.root)
    breaks = since.breaks_since(repo, context.settings, start, status, time_limit(context.settings))
    if breaks is None:
        return []
    from gitnexus_kit.branch import gaps  # these import the analysis
    from gitnexus_kit.policy import broken_uses

    left_out = gaps.in_words(breaks)
    if not (breaks.sure or left_out):
        return []
    snapshot.renew(repo, path, status)  # so that none of this is said again
    if breaks.sure:
        return [Verdict("block", broken_uses.RULE, broken_uses.at_turn_end(breaks.found, left_out))]
    return [Verdict("warn", broken_uses.RULE, broken_uses.not_all_checked(left_out))]


def after_commit(context: HookContext) -> list[Verdict]:
    """For an agent that did not see the git hook's words, or whose checkout has no git hooks."""
    repo, settings = context.repo, context.settings
    if settings.pre_commit == "off" or context.call.failed or repo.distrust:
        return []
    moves = reflog.latest(repo.root, since.MOST_MOVES) if head_commit(repo) else []
    made = _just_made(context, moves)
    if not made:
        return []
    # The newest comes first, so the move after the oldest is where they started.
    base = moves[made[-1] + 1].commit
    breaks = staged.breaks_of_commit(repo, settings, base, moves[made[0]], time_limit(settings))
    if not (breaks and breaks.sure):
        return []
    from gitnexus_kit.branch import gaps  # these import the analysis
    from gitnexus_kit.policy import broken_uses

    message = broken_uses.at_commit(breaks.found, gaps.in_words(breaks))
    if message in context.call.result:
        return []
    return [Verdict("warn", broken_uses.RULE, message)]


def _just_made(context: HookContext, moves: list[Move]) -> list[int]:
    """The places in `moves` of the latest commits in a row that the call's command made.

    A command may make several, and may then switch to another branch. What came before the turn
    is not the agent's. If the turn's start is not known, only the last move can be told to be.
    """
    start = snapshot.load(_start_of_turn(context))
    in_turn = len(since.moves_since(start, moves)) if start else 1
    began = time.time() - _LONGEST_COMMAND_SECONDS
    made: list[int] = []
    for place, move in enumerate(moves[:-1][:in_turn]):
        if move.is_checkout and not made:
            continue
        is_recent_commit = move.subject.startswith("commit") and move.at > began
        # A merge is compared with its own two parents, and so only by itself.
        if not is_recent_commit or (made and move.merged):
            break
        if not context.conversation.first_time("commit", move.commit):
            break
        made.append(place)
        if move.merged:
            break
    return made


def _start_of_turn(context: HookContext) -> str:
    return context.conversation.file("turn")
