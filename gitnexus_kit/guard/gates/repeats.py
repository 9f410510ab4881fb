"""Turns objections into verdicts, by what this agent has already been told."""

from __future__ import annotations

from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.guard.gates.base import Objection
from gitnexus_kit.model import Action, Verdict
from gitnexus_kit.policy.notices import signed
from gitnexus_kit.shell import parser

_MOST_SHOWN = 4


def verdicts(context: HookContext, objections: list[Objection]) -> list[Verdict]:
    """All objections to a call come in one block, so that one repeat gets it through."""
    distinct = {}
    for objection in objections:
        distinct[objection.gate.key, ascii(objection.subject)] = objection
    firm, advised = [], []
    for objection in distinct.values():
        if context.settings.gates[objection.gate.key] == "block":
            firm.append(objection)
        else:
            advised.append(objection)

    conversation = context.conversation
    new = [objection for objection in firm if not conversation.has(*_blocked(context, objection))]
    if new:
        # A block that cannot be remembered could not be lifted by repeating the call.
        is_remembered = all(conversation.add(*_blocked(context, objection)) for objection in firm)
        return [_block(context, new)] if is_remembered else []
    for objection in distinct.values():
        objection.gate.settle(context, objection.subject)
    _log(context, firm, "pass")
    _log(context, advised, "warn")
    return [_verdict(objection, "warn") for objection in advised[:_MOST_SHOWN]]


def _blocked(context: HookContext, objection: Objection) -> tuple[object, ...]:
    """The fact to remember. It has the route, since a host's second set of hooks is no repeat."""
    return ("blocked", objection.gate.key, objection.attempt, context.route)


def _verdict(objection: Objection, action: Action, closing: str = "") -> Verdict:
    gate = objection.gate
    counter = "overrides" if action == "pass" else gate.counter
    message = signed(gate.rule, *objection.lines, closing)
    return Verdict(action=action, rule=gate.rule, message=message, counters=(counter,))


def _block(context: HookContext, objections: list[Objection]) -> Verdict:
    _log(context, objections, "block")
    *others, last = objections[:_MOST_SHOWN]
    compound = len(parser.parse(context.call.command, context.call.cwd)) > 1
    none_ran = "No part of this command line ran. " if compound else ""
    way_out = f"{none_ran}To go ahead as it is, repeat the same call."
    shown = [*(_verdict(other, "block") for other in others), _verdict(last, "block", way_out)]
    return shown[0]._replace(message="\n".join(verdict.message for verdict in shown))


def _log(context: HookContext, objections: list[Objection], action: Action) -> None:
    """One event for each gate, however many files or symbols the call names."""
    call = context.call
    by_gate = {objection.gate.key: objection for objection in objections}
    for objection in by_gate.values():
        identity = (call.session, call.agent, objection.attempt, action)
        context.record(_verdict(objection, action), identity)
