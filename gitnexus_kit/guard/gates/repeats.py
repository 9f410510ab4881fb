"""Turns objections into verdicts, by what this agent has already been told."""

from __future__ import annotations

from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.guard.gates.base import Objection
from gitnexus_kit.model import Action, Verdict
from gitnexus_kit.policy.messages import signed
from gitnexus_kit.shell import parser

_MOST_SHOWN = 4


def verdicts(context: HookContext, objections: list[Objection]) -> list[Verdict]:
    """All objections to a call come in one block, so that one repeat gets it through."""
    conversation = context.conversation
    objections = list({ascii((each.gate.key, each.subject)): each for each in objections}.values())
    firm = [each for each in objections if context.settings.gates[each.gate.key] == "block"]
    # By route: the second set of hooks that a host runs for one call is no repeat.
    attempts = [("blocked", each.gate.key, each.attempt, context.route) for each in firm]
    new = [each for each, key in zip(firm, attempts, strict=True) if not conversation.has(*key)]
    if new:
        # A block that cannot be remembered could not be lifted by repeating the call.
        return [_block(context, new)] if all(conversation.add(*key) for key in attempts) else []
    for each in objections:
        each.gate.settle(context, each.subject)
    advised = [each for each in objections if each not in firm]
    _log(context, firm, "pass")
    _log(context, advised, "warn")
    return [_verdict(each, "warn") for each in advised[:_MOST_SHOWN]]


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
    shown = [*(_verdict(each, "block") for each in others), _verdict(last, "block", way_out)]
    return shown[0].replace(message="\n".join(verdict.message for verdict in shown))


def _log(context: HookContext, objections: list[Objection], action: Action) -> None:
    """One event for each gate, however many files or symbols the call names."""
    call = context.call
    for each in {each.gate.key: each for each in objections}.values():
        context.record(_verdict(each, action), (call.session, call.agent, each.attempt, action))
