"""Writes the findings into an answer, in that answer's own shape."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from gitnexus_kit.analysis.current_nodes import CurrentNodes
from gitnexus_kit.analysis.differences import Difference, Step
from gitnexus_kit.analysis.graph import Node, Status
from gitnexus_kit.analysis.sites import RESOLVER
from gitnexus_kit.engines.answers import Answer, Entry, Named, Subject
from gitnexus_kit.guard.completing.survey import Findings
from gitnexus_kit.model import GraphCall
from gitnexus_kit.policy import completions
from gitnexus_kit.policy.completions import Completion
from gitnexus_kit.text import shortened

MOST_LISTED = 20  # in each list of the findings; the rest are counted

_GRAPH = "graph"  # it has the caller, and the engine left it out of the answer
_LONGEST_TEXT = 300


def is_possible(call: GraphCall, answer: Answer, findings: Findings) -> bool:
    asked, graph = findings.asked, findings.graph
    if answer.subject is not None:
        return bool(asked.nodes) and (graph.indexed.has_table or not answer.is_paged)
    if not asked.symbols:
        return bool(findings.breaks)
    # What a symbol calls is known only from the index, or from an edit since.
    is_changed = bool(graph.changes.definitions_of(asked.nodes))
    has_callees = is_changed or any(node.is_indexed for node in asked.nodes)
    needs_callees = call.shape != "reach" or False in call.directions
    return len(asked.symbols) == 1 and (has_callees or not needs_callees)


def apply(
    call: GraphCall, answer: Answer, findings: Findings, completion: Completion
) -> tuple[str | None, int]:
    """The new text, if there is something to say and room for it, and the callers added."""
    repair = _Repair(call, answer, findings)
    summary: dict[str, Any] = {}
    if account := findings.account:
        summary["complete"] = account.is_complete and not findings.breaks_gap
    added = 0
    if answer.subject is not None or findings.asked.symbols:
        repair.place_subject()
        for inward in call.directions if call.shape == "reach" else (True, False):
            new, gone = repair.mend(inward)
            _put(summary, "added" if inward else "addedCallees", new)
            _put(summary, "removed" if inward else "removedCallees", gone)
            added += len(new) if inward else 0
    possible = completions.possible_callers(completion)
    _put(summary, "possibleCallers", [{"filePath": _text(p), "line": line} for p, line in possible])
    broken = completions.all_broken(completion)
    for key, is_sure in (("brokenUses", True), ("possiblyBrokenUses", False)):
        uses = [use for use in broken if use.is_sure == is_sure]
        entries = [{"filePath": _text(u.path), "line": u.line, "reason": u.reason} for u in uses]
        _put(summary, key, entries)
    _put(summary, "notes", completions.notes(completion, findings.asked.starts))
    return (answer.text(summary) if summary or repair.is_edited else None), added


class _Repair:
    def __init__(self, call: GraphCall, answer: Answer, findings: Findings) -> None:
        self._call, self._answer, self._findings = call, answer, findings
        self._graph = findings.completed_graph
        self._nodes = CurrentNodes(self._graph)
        self._was_found = answer.subject is not None
        self.is_edited = False

    def place_subject(self) -> None:
        """Where it is now, if that is not what the answer says."""
        for path, definition in self._findings.asked.definitions[:1]:
            node = self._nodes.of(path, definition)
            if self._graph.changes.definitions_of([node]) or not self._was_found:
                named = self._named(node)._replace(path=path)
                lines = (definition.first_line, definition.last_line)
                self._answer.set_subject(Subject(named, definition.kind.value, *lines))
                self.is_edited = True

    def mend(self, inward: bool) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """Gives the direct callers or callees that it added, and those that it removed."""
        difference = self._difference(inward)
        gone = [step for step in difference.gone if self._answer.remove(self._entry(step), inward)]
        new = [step for step in difference.new if self._answer.add(self._entry(step), inward)]
        for change in self._graph.changes.moves():
            self._answer.move(self._named(change.node), change.path)
        self.is_edited = self.is_edited or bool(gone or new)
        origins = self._origins(inward)
        added = []
        for step in _direct(new):
            line, found_by = origins.get(step.node, (step.node.line, _GRAPH))
            place = {"line": line} if inward and line else {}
            added.append({**self._shown(step.node), **place, "foundBy": found_by})
        return added, [self._shown(step.node) for step in _direct(gone)]

    def _difference(self, inward: bool) -> Difference:
        walk = self._findings.walk(self._call, inward, self._answer.link_kinds)
        if not self._was_found:
            return Difference([], walk.steps(self._graph.links))
        is_walk = self._call.shape == "reach"
        difference = walk.difference(self._graph) if is_walk else walk.own_difference(self._graph)
        account = self._findings.account
        if not (inward and account):
            return difference
        # An answer may lack a caller that the graph has: a list is cut off, or a refresh has ended.
        may_be_left_out = [] if self._answer.is_paged else account.linked
        links = [caller.link for caller in (*account.unlinked, *may_be_left_out)]
        if not is_walk:
            held = (link for node in sorted(walk.starts) for link in self._graph.links(node, True))
            links += [link for link in held if link.kind == "calls"]
        known = {step.node for step in difference.new}
        for link in filter(walk.follows, links):
            if link.source not in known and link.source not in self._findings.asked.nodes:
                known.add(link.source)
                difference.new.append(Step(link.source, 1, link.kind))
        return difference

    def _origins(self, inward: bool) -> dict[Node, tuple[int, str]]:
        """For each direct caller or callee, its line and who found it."""
        origins = {}
        for node in self._findings.asked.starts:
            for status, link, line in self._graph.changes_at(node, inward):
                if status is Status.GAINED:
                    origins[link.far(inward)] = (line, RESOLVER)
        if inward and (account := self._findings.account):
            for link, line, found_by in (*account.linked, *account.unlinked):
                origins[link.source] = (line, found_by)
        return origins

    def _entry(self, step: Step) -> Entry:
        return Entry(self._named(step.node), step.depth, step.kind)

    def _named(self, node: Node) -> Named:
        row = self._nodes.row_of(node)
        return Named(node.path, node.name, row.id if row else "")

    def _shown(self, node: Node) -> dict[str, Any]:
        path = self._nodes.path_of(node)
        return {"name": _text(node.name or path.rpartition("/")[2]), "filePath": _text(path)}


def _direct(steps: Iterable[Step]) -> list[Step]:
    return list({step.node: step for step in steps if step.depth == 1}.values())


def _put(summary: dict[str, Any], key: str, items: list[Any]) -> None:
    """Empty lists are left out, so that a right answer grows by one line."""
    if items:
        summary[key] = items[:MOST_LISTED]
    if len(items) > MOST_LISTED:
        summary[f"more{key[0].upper()}{key[1:]}"] = len(items) - MOST_LISTED


def _text(from_source: str) -> str:
    return shortened(from_source, _LONGEST_TEXT)
