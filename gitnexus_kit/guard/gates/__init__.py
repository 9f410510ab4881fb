"""The graph-first gates. A gate's module is loaded only for a call that may concern it."""

from __future__ import annotations

import importlib

from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.guard.gates import answered, repeats
from gitnexus_kit.guard.gates.base import Gate
from gitnexus_kit.model import Verdict
from gitnexus_kit.settings.gates import GATES as GATES


def get(key: str) -> Gate:
    gate: Gate = importlib.import_module(f"{__name__}.{GATES[key].module}").GATE
    return gate


def handle(context: HookContext) -> list[Verdict]:
    call = context.call
    switched_on = [key for key in GATES if context.settings.gates[key] != "off"]
    if call.event == "after_tool":
        for graph_call, is_answered in answered.calls(context):
            for key in switched_on:
                get(key).remember(context, graph_call, is_answered)
        return []
    objections = []
    for key in switched_on:
        entry = GATES[key]
        if call.kind == entry.tool_kind or any(mark in call.command for mark in entry.shell_marks):
            objections += get(key).objections(context)
    return repeats.verdicts(context, objections) if objections else []
