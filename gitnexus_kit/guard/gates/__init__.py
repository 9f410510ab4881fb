"""The graph-first gates. A gate's module is loaded only for a call that may concern it."""

from __future__ import annotations

from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.guard.gates.base import Gate
from gitnexus_kit.model import Verdict
from gitnexus_kit.settings.gates import GATES as GATES


def get(key: str) -> Gate:
    gate: Gate = __import__(f"{__name__}.{GATES[key][0]}", fromlist=["*"]).GATE
    return gate


def handle(context: HookContext) -> list[Verdict]:
    call = context.call
    switched_on = [key for key in GATES if context.settings.gates[key] != "off"]
    if call.event == "after_tool":
        from gitnexus_kit.guard.gates import answered

        for graph_call, is_answered in answered.calls(context):
            for key in switched_on:
                get(key).remember(context, graph_call, is_answered)
        return []
    objections = [
        objection
        for key in switched_on
        if call.kind == GATES[key][1] or any(mark in call.command for mark in GATES[key][2])
        for objection in get(key).objections(context)
    ]
    if not objections:
        return []

    from gitnexus_kit.guard.gates import repeats

    return repeats.verdicts(context, objections)
