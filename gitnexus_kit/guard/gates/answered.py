"""The graph calls that have just completed, which may satisfy a gate."""

from __future__ import annotations

from gitnexus_kit import engines
from gitnexus_kit.guard import recognise
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.model import GraphCall
from gitnexus_kit.policy.questions import graph_call
from gitnexus_kit.policy.suggestions import is_answer, tool_of


def calls(context: HookContext) -> list[tuple[GraphCall, bool]]:
    """Each with whether it was really answered."""
    done, catalog = context.call, context.settings.catalog
    return [
        (call, not done.failed and is_answer(done.result, catalog[call.engine].get("noAnswer", [])))
        for call in recognise.graph_calls(context) or _without_server(context)
    ]


def _without_server(context: HookContext) -> list[GraphCall]:
    """After a call, Cursor names no server. A tool that a gate asks for is known by its name."""
    call, settings = context.call, context.settings
    if call.kind != "mcp" or call.server:
        return []
    return [
        graph_call(engine, call.tool, call.arguments, settings)
        for engine in settings.engines or engines.MODULES
        if call.tool in map(tool_of, settings.catalog[engine].get("suggest", {}).values())
    ]
