"""Hooks that are wired for the user or by the plugin, and so fire in every folder."""

from __future__ import annotations

import os

from gitnexus_kit import engines
from gitnexus_kit.git.repo import Repo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.model import ToolCall

USER = "--user"


def has_graph(repo: Repo) -> bool:
    """A new worktree counts, since its clone's graph would answer for it."""
    main = os.path.dirname(repo.common_dir)
    checkouts = [repo, repo.replace(root=main)] if repo.git_dir != repo.common_dir else [repo]
    return any(engines.get(name).has_index(one) for one in checkouts for name in engines.MODULES)


def answering_from_outside(call: ToolCall) -> Repo | None:
    """Where the agent has no graph, a server may still answer from one that it knows."""
    named = (call.server, call.tool, call.command, str(call.arguments.get("uri", "")))
    if call.kind not in ("mcp", "resource", "shell") or not any(map(engines.named_in, named)):
        return None
    from gitnexus_kit import settings
    from gitnexus_kit.guard import recognise
    from gitnexus_kit.guard.answering.checkout import answering_root
    from gitnexus_kit.guard.context import HookContext

    nowhere = Repo(root=call.cwd, git_dir="", common_dir="", distrust="it keeps no state")
    context = HookContext(
        call=call, repo=nowhere, settings=settings.load(None), route="", started=0
    )
    found = (answering_root(context, asked) for asked in recognise.graph_calls(context))
    return next((repo for repo in found if repo and has_graph(repo)), None)
