"""Sends each hook event to the parts that have something to say, and joins what they say."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from gitnexus_kit import deadline, engines, resources
from gitnexus_kit import settings as settings_module
from gitnexus_kit.guard import recognise, unjudged
from gitnexus_kit.guard.context import HookContext, home_of
from gitnexus_kit.hosts.base import HOOK_TIMEOUT_SECONDS, Host
from gitnexus_kit.model import KitError, ToolCall, Verdict
from gitnexus_kit.policy.notices import not_checked, own_indexing
from gitnexus_kit.state import events, files, layout, seen_calls

Step = Callable[[HookContext], list[Verdict]]

_LONGEST_SECONDS = HOOK_TIMEOUT_SECONDS - 5
_MOST_CHARACTERS = 8000  # hosts cut a longer message, or move it to a file


def handle(
    call: ToolCall, host: Host, route: str, started: float, scope: str = "", key: str = ""
) -> Verdict | None:
    """What to tell the host; None to stay silent. Each check has its own, shorter limit.

    `key` tells this payload from others, for hooks of several scopes that all get it.
    """
    try:
        left = started + _LONGEST_SECONDS - time.monotonic()
        return deadline.within(left, lambda: _handle(call, host, route, started, scope, key))
    except deadline.OutOfTime:
        cause = "the hook ran out of time"
        events.record_error(home_of(call), call.host, KitError(cause))
        warning = Verdict(action="warn", rule="context", message=not_checked(cause))
        return unjudged.write_block(call) or warning


def _handle(
    call: ToolCall, host: Host, route: str, started: float, scope: str, key: str
) -> Verdict | None:
    home = home_of(call)
    repo = home
    if scope or home is None:
        from gitnexus_kit.guard import scopes  # a checkout's own hooks do without it

        if home and not scopes.has_graph(home):
            home = None
        repo = home or scopes.answering_from_outside(call)
    if repo is None:
        if not scope and call.event == "before_tool" and engines.named_in(call.server):
            events.record_error(None, call.host, KitError("a graph call came from outside git"))
        return None
    files.touch(layout.FIRED.of(repo, route))
    if key and not seen_calls.is_first(repo, key, call.host, scope or "own", passed=False):
        return None
    settings = settings_module.load(repo)
    context = HookContext(
        call=call, repo=repo, settings=settings, route=route, started=started, is_visit=not home
    )
    if _is_lost_after_call(context, host):
        context = context._replace(call=call._replace(is_replaceable=False))
    steps = _STEPS[call.event]
    if context.is_visit:  # a visitor only asks the graph
        steps = steps[:1]
    messages, answer = [], ""
    for step in steps:
        for verdict in _verdicts_of(step, context):
            if verdict.action == "block":
                return verdict
            if not answer and _can_replace(host, context.call, verdict.answer):
                answer = verdict.answer
            elif verdict.message:
                messages.append(verdict.message)
    if not host.warns_before_call:
        messages = _pass_on(context, messages)
    if not (messages or answer):
        return None
    return Verdict(action="warn", rule="context", message=_joined(messages), answer=answer)


def _is_lost_after_call(context: HookContext, host: Host) -> bool:
    """Whether the hook after this call, which is told no server, will not see a graph call."""
    call = context.call
    if host.names_server_after_call or not (call.is_replaceable and call.event == "before_tool"):
        return False
    nameless = call._replace(server="", server_command="")
    return not recognise.graph_calls(context._replace(call=nameless))


def _can_replace(host: Host, call: ToolCall, answer: str) -> bool:
    """If not, the verdict's message is shown, which says the same."""
    if call.event != "after_tool" or call.failed or not call.is_replaceable:
        return False
    return 0 < len(answer) <= host.longest_answers[call.kind]


def _verdicts_of(step: Step, context: HookContext) -> list[Verdict]:
    try:
        return step(context)
    except Exception as error:  # one broken part must not silence the others
        events.record_error(context.repo, context.call.host, error)
        is_check = step in (_judge_graph_calls, _mark_stale_answers)
        if is_check and (verdict := unjudged.verdict(context.call)):
            return [verdict]
        return []


def _joined(messages: list[str]) -> str:
    joined = "\n".join(dict.fromkeys(messages))
    if len(joined) > _MOST_CHARACTERS:
        joined = joined[:_MOST_CHARACTERS].rpartition("\n")[0] + "\nThe rest is left out."
    return joined


def _pass_on(context: HookContext, messages: list[str]) -> list[str]:
    """Moves messages from before a call to after it.

    The next call of that kind to end takes them, since this one may fail. Calls may overlap, so
    one that can ask a graph also keeps a copy for its own answer.
    """
    call = context.call
    queues: list[str] = [call.kind]
    if call.kind in ("mcp", "resource", "shell"):
        queues.append(call.command or files.short_key(call.tool, sorted(call.arguments.items())))
    if call.event == "after_tool":
        kept = []
        for queue in queues:
            kept += context.conversation.take_deferred(queue)
        return [*kept, *messages]
    if call.event != "before_tool":
        return messages
    for queue in queues:
        for message in messages:
            context.conversation.defer(queue, message)
    return []


# Checks, gates, notes and refreshing are large, and few calls need more than one of them. So each
# step imports its own part. A step that starts to act on more calls must tell guard/triage.py.


def _judge_graph_calls(context: HookContext) -> list[Verdict]:
    calls = recognise.graph_calls(context)
    if not calls:
        return []
    from gitnexus_kit.guard import judge

    return judge.judge_all(context, calls)


def _mark_stale_answers(context: HookContext) -> list[Verdict]:
    calls = recognise.graph_calls(context)
    if not calls and not _may_commit(context.call):
        return []
    from gitnexus_kit.guard import answers

    if not calls:
        return answers.after_commit(context)
    verdicts = []
    for call in calls:
        verdicts += answers.mark(context, call)
    return verdicts


def _point_to_refresh(context: HookContext) -> list[Verdict]:
    if not recognise.runs_indexer(context):
        return []
    message = own_indexing(resources.program_for_shell())
    return [Verdict(action="warn", rule="use-refresh", message=message)]


def _refresh_at_quiet_point(context: HookContext) -> list[Verdict]:
    # A subagent starts in the middle of its parent's work, which is no quiet point.
    if context.settings.auto_refresh and not context.call.agent:
        from gitnexus_kit.guard import quiet_points

        quiet_points.refresh_if_drifting(context)
    return []


def _follow_turn(context: HookContext) -> list[Verdict]:
    # What a subagent breaks is told at the end of its parent's turn.
    if not context.settings.report_broken_uses or context.call.agent or context.repo.distrust:
        return []
    from gitnexus_kit.guard import turns

    if context.call.event == "turn_end":
        return turns.at_end(context)
    turns.remember_start(context)
    return []


def _report_commit(context: HookContext) -> list[Verdict]:
    if not (context.settings.report_broken_uses and _may_commit(context.call)):
        return []
    from gitnexus_kit.guard import turns

    return turns.after_commit(context)


def _may_commit(call: ToolCall) -> bool:
    words = call.command.replace(";", " ").replace("&", " ").split()
    return "git" in words and "commit" in words


def _stop_hiding_files(context: HookContext) -> list[Verdict]:
    call = context.call
    if call.event == "before_tool" and "git " not in call.command:
        return []
    from gitnexus_kit.state import hidden_files

    notice = hidden_files.stop_hiding(context.repo)
    return [Verdict(action="warn", rule="context", message=f"{notice}.")] if notice else []


def _apply_gates(context: HookContext) -> list[Verdict]:
    if set(context.settings.gates.values()) == {"off"}:
        return []
    from gitnexus_kit.guard import gates

    return gates.handle(context)


def _give_brief(context: HookContext) -> list[Verdict]:
    from gitnexus_kit.guard import brief

    return brief.give(context)


def _deliver_notes(context: HookContext) -> list[Verdict]:
    """It comes after the steps that can block, since notes count as shown once it has run."""
    concerned = (
        context.call.kind in ("read", "edit", "shell") or context.call.event == "agent_start"
    )
    if not concerned or not os.path.isdir(context.repo.path(".gitnexus-kit/notes")):
        return []
    from gitnexus_kit.guard import note_delivery

    return note_delivery.deliver(context)


_STEPS: dict[str, tuple[Step, ...]] = {
    "before_tool": (
        _judge_graph_calls,
        _point_to_refresh,
        _apply_gates,
        _stop_hiding_files,
        _deliver_notes,
    ),
    "after_tool": (_mark_stale_answers, _report_commit, _apply_gates),
    "agent_start": (
        _follow_turn,
        _refresh_at_quiet_point,
        _give_brief,
        _stop_hiding_files,
        _deliver_notes,
    ),
    "turn_start": (
        _follow_turn,
        _refresh_at_quiet_point,
    ),
    "turn_end": (
        _follow_turn,
        _refresh_at_quiet_point,
    ),
}
