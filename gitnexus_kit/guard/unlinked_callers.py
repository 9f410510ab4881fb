"""When the graph knows no caller: asks the resolver for calls that the engine could not link."""

from __future__ import annotations

import time

from gitnexus_kit import deadline
from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.assessment import Assessment
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Project
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.uses_of import Uses
from gitnexus_kit.freshness import versions
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.guard import assessing
from gitnexus_kit.model import GraphCall, KitError, Verdict
from gitnexus_kit.policy import messages
from gitnexus_kit.policy.messages import CallSite
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outlines import Outliner

_MOST_NAMED = 3
_MOST_PARSED = 30


def hint(call: GraphCall, index: GuardedIndex, assessment: Assessment | None) -> Verdict | None:
    """The files that a correction has named are left out."""
    seconds = index.settings.aside_timeout_seconds
    asked = assessing.with_relative_files(call, index.repo.root)
    try:
        sites = deadline.within(seconds + 1, lambda: _call_sites(index, asked, seconds))
    except (deadline.OutOfTime, OSError, KitError):
        return None
    corrected = {change.link.source.path for change in assessment.links} if assessment else set()
    sites = [site for site in sites if site.path not in corrected]
    if not sites:
        return None
    message = messages.unlinked_callers(call.targets[-1], sites[:_MOST_NAMED])
    return Verdict(action="warn", rule="unlinked-callers", message=message)


def _call_sites(index: GuardedIndex, call: GraphCall, seconds: float) -> list[CallSite]:
    """The first in each file, the sure ones first."""
    with Outliner(index.repo, time.monotonic() + seconds) as outliner:
        project = versions.on_disk(index.stat_cache(), outliner)
        symbols = _named(project, call.targets[-1], call.files)
        uses = Uses(Resolver(project), symbols, _MOST_PARSED)
    sites: dict[str, CallSite] = {}
    for symbol in symbols:
        for file, use, is_sure, _ in sorted(uses.sites[symbol], key=lambda site: not site.is_sure):
            is_recursion = (file.path, use.holder) == (symbol.path, symbol.qualified)
            if (use.is_call or (is_sure and symbol.kind.is_callable)) and not is_recursion:
                sites.setdefault(file.path, CallSite(use.holder, file.path, use.line, is_sure))
    return sorted(sites.values(), key=lambda site: (not site.is_sure, site.path))


def _named(project: Project, name: str, files: tuple[str, ...]) -> list[Symbol]:
    symbols = []
    for family in sorted({family_of(path) for path in project.paths} - {""}):
        holders = search.holders_of(project, family, {name}).by_word.get(name, [])
        named = [path for path in holders if f"/{path}".endswith(tuple(f"/{f}" for f in files))]
        for path in (named or holders)[:_MOST_PARSED]:
            if source := project.source(path):
                symbols += [Symbol.of(path, definition) for definition in source.named(name)]
    return list(dict.fromkeys(symbols))
