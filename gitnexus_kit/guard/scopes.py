"""Hooks that are wired for the user or by the plugin, and so fire in every folder."""

from __future__ import annotations

import os

from gitnexus_kit import engines, settings
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.guard import recognise
from gitnexus_kit.guard.answering.checkout import answering_root
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.model import ToolCall

USER = "--user"


def has_graph(repo: Repo) -> bool:
    """A new worktree counts, since its clone's graph would answer for it."""
    checkouts = [repo]
    if repo.git_dir != repo.common_dir:
        checkouts.append(repo._replace(root=os.path.dirname(repo.common_dir)))
    for checkout in checkouts:
        if any(engines.get(name).has_index(checkout) for name in engines.MODULES):
            return True
    return False


def answering_from_outside(call: ToolCall) -> Repo | None:
    """Where the agent has no graph, a server may still answer from one that it knows."""
    named = (call.server, call.tool, call.command, str(call.arguments.get("uri", "")))
    if call.kind not in ("mcp", "resource", "shell") or not any(map(engines.named_in, named)):
        return None
    nowhere = Repo(root=call.cwd, git_dir="", common_dir="", distrust="it keeps no state")
    context = HookContext(
        call=call, repo=nowhere, settings=settings.load(None), route="", started=0
    )
    for question in recognise.graph_calls(context):
        repo = answering_root(context, question)
        if repo and has_graph(repo):
            return repo
    return None
