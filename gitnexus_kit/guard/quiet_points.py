"""Starts a refresh when an agent starts or ends its turn, while no one is editing."""

from __future__ import annotations

import os

from gitnexus_kit.freshness.index import Inspection, indexes_in_use
from gitnexus_kit.git.repo import is_rebasing
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.policy.modes import mode_of
from gitnexus_kit.refresh import requests
from gitnexus_kit.symbols import table as symbol_table


def refresh_if_drifting(context: HookContext) -> None:
    repo = context.repo
    if is_rebasing(repo):
        return
    settings = context.settings
    requests.read_ahead(repo, settings)
    limit = settings.aside_timeout_seconds / 2  # a longer check is left to the worker
    for index in indexes_in_use(repo, settings):
        inspection = index.inspect(limit)
        stale = inspection.freshness.state in ("drifting", "behind", "incomplete")
        may_seed = inspection.freshness.state == "missing" and repo.git_dir != repo.common_dir
        can_be_mended = inspection.flows_lag or index.has_unknown_history(inspection)
        if stale or may_seed or can_be_mended or inspection.out_of_time:
            event = context.call.event
            request = requests.Request(reason=event.replace("_", " "), in_turn=event != "turn_end")
            requests.offer(repo, index.name, settings, request)
        elif inspection.freshness.state == "fresh" and _lacks_symbol_table(context, inspection):
            request = requests.Request(reason="symbol table", symbols=True)
            requests.offer(repo, index.name, settings, request)


def _lacks_symbol_table(context: HookContext, inspection: Inspection) -> bool:
    """An index that was built without the kit has none. Gates, notes and `live` need one."""
    gated = mode_of(context.settings).corrects or any(
        level != "off" for level in context.settings.gates.values()
    )
    stat_cache = inspection.stat_cache
    if not stat_cache or not (gated or os.path.isdir(context.repo.path(".gitnexus-kit/notes"))):
        return False

    return symbol_table.is_due(context.repo, stat_cache.engine.name, stat_cache.info.stamp)
