"""After an engine's tool has rewritten files: the uses that did not follow.

The files are compared with a snapshot from before the call. The engine's answer would not do:
it may name neither the old name nor the new one, and a host may have cut it.
"""

from __future__ import annotations

from gitnexus_kit.branch import gaps, since, snapshot
from gitnexus_kit.freshness.index import time_limit
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import GraphCall, Verdict
from gitnexus_kit.policy import broken_uses
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import files, layout


def remember_files(repo: Repo, call: GraphCall) -> None:
    """Before a call that writes. `repo` is the checkout whose graph answers it."""
    snapshot.renew(repo, _snapshot_of(repo, call))


def left_behind(repo: Repo, settings: Settings, call: GraphCall) -> Verdict | None:
    """Of a proxy and the hooks around it, only the first to ask is told."""
    path = _snapshot_of(repo, call)
    before = snapshot.load(path)
    files.remove(path)
    if before is None:
        return None
    status = commands.status(repo.root)
    breaks = since.breaks_since(repo, settings, before, status, time_limit(settings))
    if not breaks:
        return None
    left_out = gaps.in_words(breaks)
    if breaks.found:
        return Verdict("warn", broken_uses.RULE, broken_uses.after_rename(breaks.found, left_out))
    if left_out:
        return Verdict("warn", broken_uses.RULE, broken_uses.not_all_checked(left_out))
    return None


def _snapshot_of(repo: Repo, call: GraphCall) -> str:
    key = files.short_key(call.engine, call.tool, sorted(call.arguments.items()))
    return layout.CONVERSATIONS.of(repo, f"{key}.rename")
