"""What the guard answers when `doctor` starts it."""

from __future__ import annotations

from gitnexus_kit import __version__, settings
from gitnexus_kit.guard import recognise
from gitnexus_kit.guard.context import HookContext, home_of
from gitnexus_kit.model import ToolCall, Verdict

PROBE_BLOCK = Verdict(action="block", rule="probe", message=f"gitnexus-kit probe {__version__}")


def verdict(call: ToolCall, route: str, started: float) -> Verdict | None:
    """Blocks what it recognises as a graph call, whatever the index is like, and logs nothing."""
    repo = home_of(call)
    if repo is None:
        return None
    context = HookContext(
        call=call, repo=repo, settings=settings.load(repo), route=route, started=started
    )
    return PROBE_BLOCK if recognise.graph_calls(context) else None
