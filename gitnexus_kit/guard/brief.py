"""Gathers the state of each index for the brief. It changes no agent's state."""

from __future__ import annotations

from gitnexus_kit import resources
from gitnexus_kit.freshness.index import indexes_in_use
from gitnexus_kit.guard import gates
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.model import Verdict
from gitnexus_kit.policy.brief import brief
from gitnexus_kit.policy.facts import Facts
from gitnexus_kit.refresh import requests
from gitnexus_kit.settings.gates import GATES
from gitnexus_kit.state import files, seen_calls


def give(context: HookContext) -> list[Verdict]:
    repo, call, settings = context.repo, context.call, context.settings
    start = files.short_key("brief", call.session, call.agent)
    if not seen_calls.is_first(repo, start, call.host, context.route, passed=False):
        return []
    indexes = {}
    for index in indexes_in_use(repo, settings):
        # Asked first: a refresh that ends between the two looks must not read as none at all.
        stage, seconds = requests.activity(repo, index.name)
        inspection = index.inspect(settings.aside_timeout_seconds)
        indexes[index.engine.title] = Facts(
            freshness=inspection.freshness,
            refresh=stage,
            running_seconds=seconds,
            search_gap=inspection.stat_cache.info.search_gap if inspection.stat_cache else "",
            last_refresh_seconds=index.history().seconds,
            program=resources.program_for_shell(),
        )
    firm = [gates.get(key) for key in GATES if settings.gates[key] == "block"]
    message = brief(indexes, settings, {gate.needs[0]: gate.about for gate in firm})
    return [Verdict(action="warn", rule="brief", message=message)]
