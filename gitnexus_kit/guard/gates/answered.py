"""The graph calls that have just completed, which may satisfy a gate."""

from __future__ import annotations

from typing import NamedTuple

from gitnexus_kit import engines
from gitnexus_kit.guard import recognise
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.model import GraphCall
from gitnexus_kit.policy.questions import graph_call
from gitnexus_kit.policy.suggestions import is_answer, tool_of


class CompletedCall(NamedTuple):
    call: GraphCall
    is_answered: bool  # and neither failed nor came back with an error


def calls(context: HookContext) -> list[CompletedCall]:
    completed = []
    for call in recognise.graph_calls(context) or _without_server(context):
        refusals = context.settings.catalog[call.engine].get("noAnswer", [])
        is_answered = not context.call.failed and is_answer(context.call.result, refusals)
        completed.append(CompletedCall(call, is_answered))
    return completed


def _without_server(context: HookContext) -> list[GraphCall]:
    """After a call, Cursor names no server. A tool that a gate asks for is known by its name."""
    call, settings = context.call, context.settings
    if call.kind != "mcp" or call.server:
        return []
    graph_calls = []
    for engine in settings.engines or engines.MODULES:
        suggestions = settings.catalog[engine].get("suggest", {}).values()
        if call.tool in map(tool_of, suggestions):
            graph_calls.append(graph_call(engine, call.tool, call.arguments, settings))
    return graph_calls
