"""Turns objections into verdicts, by what this agent has already been told."""

from __future__ import annotations

from gitnexus_kit.policy import gates as policy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.guard.context import HookContext
    from gitnexus_kit.model import Verdict
    from gitnexus_kit.policy.gates import Objection

_MOST_SHOWN = 4


def verdicts(context: HookContext, objections: list[Objection]) -> list[Verdict]:
    """All objections to a call come in one block, so that one repeat gets it through."""
    conversation = context.conversation
    objections = list({ascii((each.gate, each.subject)): each for each in objections}.values())
    firm = [each for each in objections if context.settings.gates[each.gate] == "block"]
    # By route: the second set of hooks that a host runs for one call is no repeat.
    attempts = [("blocked", each.gate, each.attempt, context.route) for each in firm]
    new = [each for each, key in zip(firm, attempts, strict=True) if not conversation.has(*key)]
    if new:
        # A block that cannot be remembered could not be lifted by repeating the call.
        return [_block(context, new)] if all(conversation.add(*key) for key in attempts) else []
    for each in objections:
        conversation.add("settled", each.gate, each.subject)
    advised = [each for each in objections if each not in firm]
    _log(context, [(each, policy.override(each)) for each in firm])
    _log(context, [(each, policy.advice(each)) for each in advised])
    return [policy.advice(each) for each in advised[:_MOST_SHOWN]]


def _block(context: HookContext, objections: list[Objection]) -> Verdict:
    from gitnexus_kit.shell import parser

    blocks = [policy.block(each, "") for each in objections]
    _log(context, list(zip(objections, blocks, strict=True)))
    *others, last = objections[:_MOST_SHOWN]
    compound = len(parser.parse(context.call.command, context.call.cwd)) > 1
    closing = policy.block(last, policy.way_out(compound))
    shown = [*blocks[: len(others)], closing]
    return blocks[0].replace(message="\n".join(verdict.message for verdict in shown))


def _log(context: HookContext, outcomes: list[tuple[Objection, Verdict]]) -> None:
    """One event for each gate, however many files or symbols the call names."""
    call = context.call
    for each, verdict in {each.gate: (each, verdict) for each, verdict in outcomes}.values():
        context.record(verdict, (call.session, call.agent, each.attempt, verdict.action))
