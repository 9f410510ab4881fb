"""Finds out what the code says about a question's symbol: its uses, and those that are broken."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection
from typing import NamedTuple

from gitnexus_kit import deadline, engines
from gitnexus_kit.analysis.account import Account, account_for, without_search
from gitnexus_kit.analysis.asked import Asked, asked_by
from gitnexus_kit.analysis.breakage import Break
from gitnexus_kit.analysis.change_lookup import ChangeLookup, Extent
from gitnexus_kit.analysis.current_graph import CurrentGraph
from gitnexus_kit.analysis.differences import CompletedGraph, Walk
from gitnexus_kit.analysis.graph import Link
from gitnexus_kit.analysis.indexed_graph import IndexedGraph, TooLarge
from gitnexus_kit.analysis.project import Files, Project
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.branch.outstanding import outstanding_breaks
from gitnexus_kit.checkers import Checkers, Pool
from gitnexus_kit.engines.answers import Answer
from gitnexus_kit.freshness.index import GuardedIndex, Inspection, time_limit
from gitnexus_kit.git.trees import WorkingTree
from gitnexus_kit.guard import assessing
from gitnexus_kit.model import GraphCall, KitError
from gitnexus_kit.policy import broken_uses
from gitnexus_kit.state import why, wired_files
from gitnexus_kit.symbols.outlines import Outliner
from gitnexus_kit.symbols.word_table import Sieve
from gitnexus_kit.text import shortened

_SEARCH_SHARE = 0.8  # of the time, so that the parser and the checkers give up before the whole


class Findings(NamedTuple):
    graph: CurrentGraph
    asked: Asked
    account: Account | None  # None unless the question is about callers
    breaks: list[Break]
    breaks_gap: str  # a sentence, if the search for those did not come to its end
    has_late_gaps: bool = False  # the walks met drift that could not be compared

    @property
    def completed_graph(self) -> CurrentGraph:
        return CompletedGraph(self.graph, self.account)

    def walk(self, call: GraphCall, inward: bool, kinds: Collection[str] | None = None) -> Walk:
        """The one that the engine takes. With `kinds`, it follows only those links."""
        includes = _included_by(call)

        def follows(link: Link) -> bool:
            return (kinds is None or link.kind in kinds) and includes(link.far(inward).path)

        starts = [node for node in self.asked.starts if inward or node.name]
        return Walk(starts, inward, call.depth if call.shape == "reach" else 1, follows)


def take(
    call: GraphCall,
    index: GuardedIndex,
    inspection: Inspection,
    answer: Answer | None,
    pool: Pool | None,
    graph: CurrentGraph | None = None,
) -> Findings:
    """It keeps the time that a check may take. What it could not do is the account's gap.

    `graph` is the current one, if an assessment has worked it out already.
    """
    call, seconds = assessing.with_relative_files(call, index.repo.root), time_limit(index.settings)
    is_about_callers = engines.calls_of(call.engine).lists_callers(call)
    if answer and "calls" not in answer.link_kinds:
        is_about_callers = False
    nothing_asked = Asked([], set(), set())
    if not (is_about_callers or answer):
        no_graph = CurrentGraph(IndexedGraph(None), ChangeLookup.none())
        return Findings(no_graph, nothing_asked, None, *_breaks(call, index, pool))
    if not (graph and graph.indexed.has_table):
        assessing.take_table(index, inspection, seconds)
        graph = assessing.best_graph(index, inspection, seconds)
    findings = Findings(graph, nothing_asked, None, *_breaks(call, index, pool))
    until, told = time.monotonic() + seconds * _SEARCH_SHARE, graph.changes.extent

    def search() -> Findings:
        tree = WorkingTree(index.repo.root, wired=wired_files.names(index.repo))
        with Outliner(index.repo, until) as outliner:
            sieve = Sieve(index.repo, lambda: tree)
            project = Project(tree.paths, Files(tree.read, outliner, sieve))
            asked = asked_by(call, answer, findings.graph, project)
            if not is_about_callers:
                return _walked(call, findings._replace(asked=asked), told)
            with Checkers(index.repo, index.settings, project, until, pool=pool) as checker:
                account = account_for(
                    asked, findings.graph, Resolver(project), checker, _included_by(call)
                )
        why.note("account", account)
        return _walked(call, findings._replace(asked=asked, account=account), told)

    try:
        return deadline.within(seconds, search)
    except (deadline.OutOfTime, TooLarge):
        cause = "searching for its uses takes longer than a call may wait"
    except (OSError, KitError) as error:
        cause = f"its uses could not be searched for: {shortened(str(error), 300)}"
    return findings._replace(account=without_search(cause) if is_about_callers else None)


def _walked(call: GraphCall, findings: Findings, told: Extent) -> Findings:
    """An added caller leads to nodes that no assessment has seen. They are compared in time."""
    graph = findings.completed_graph
    if not graph.changes.extent.has_links:
        return findings
    for inward in call.directions if call.shape == "reach" else (True, False):
        findings.walk(call, inward).difference(graph)
    return findings._replace(has_late_gaps=graph.changes.extent != told)


def _included_by(call: GraphCall) -> Callable[[str], bool]:
    is_test = engines.calls_of(call.engine).is_test
    return lambda path: call.with_tests or not is_test(path)


def _breaks(call: GraphCall, index: GuardedIndex, pool: Pool | None) -> tuple[list[Break], str]:
    """With their gap. They are measured against git, so no refresh makes them go away."""
    settings = index.settings
    seconds = settings.aside_timeout_seconds + settings.type_check_seconds
    try:
        breaks = outstanding_breaks(index.repo, settings, seconds, call.targets, pool)
    except (OSError, KitError) as error:
        return [], f"The search for broken uses failed: {shortened(str(error), 300)}"
    return list(breaks.found), broken_uses.OUT_OF_TIME if breaks.is_out_of_time else ""
