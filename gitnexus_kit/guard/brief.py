"""Gathers the state of each index for the brief. It changes no agent's state."""

from __future__ import annotations

from gitnexus_kit import engines, resources
from gitnexus_kit.freshness import check
from gitnexus_kit.model import Facts, Verdict
from gitnexus_kit.policy.brief import brief
from gitnexus_kit.refresh import requests
from gitnexus_kit.state import files, history, seen_calls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.guard.context import HookContext


def give(context: HookContext) -> list[Verdict]:
    repo, call, settings = context.repo, context.call, context.settings
    start = files.short_key("brief", call.session, call.agent)
    if not seen_calls.is_first(repo, start, call.host, context.route, passed=False):
        return []
    indexes, limit = {}, settings.aside_timeout_seconds
    for engine in engines.in_use(repo, settings):
        # Asked first: a refresh that ends between the two looks must not read as none at all.
        running = requests.is_running(repo, engine.name)
        indexes[engine.title] = Facts(
            freshness=check.inspect(repo, engine, settings, within=limit).freshness,
            refresh="running" if running else "idle",
            last_refresh_seconds=history.load(repo, engine.name).seconds,
            program=resources.program_for_shell(),
        )
    return [Verdict(action="warn", rule="brief", message=brief(indexes, settings))]
