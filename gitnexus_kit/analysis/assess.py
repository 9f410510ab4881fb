"""The one assessment of a question: which changes to the graph bear on its answer."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from gitnexus_kit.analysis import free_text
from gitnexus_kit.analysis.assessment import Assessment, Effect
from gitnexus_kit.analysis.current_graph import CurrentGraph, Depths
from gitnexus_kit.analysis.graph import Change, DefinitionChange, Label, LinkChange, Node, Status
from gitnexus_kit.analysis.subject import Subject, subject_of
from gitnexus_kit.model import GraphCall
from gitnexus_kit.text import is_test

_WHOLE_PATH = 10  # links that a path or a statement is taken to follow
_MOST_LABELLED = 100
_NUMBERED = r"(\w+)\$(?:.*\$)?\d"  # not compiled, since few names have a dollar sign
_COMES_OR_GOES = (Change.ADDED, Change.REMOVED, Change.OTHER_FILE)


class Relevant(NamedTuple):
    definitions: list[DefinitionChange]
    links: list[LinkChange]
    expanded: set[Node]  # the nodes whose links the answer follows


def assess(call: GraphCall, graph: CurrentGraph, guesses_names: bool = False) -> Assessment:
    """With `guesses_names`, the engine answers about a symbol whose name is only alike."""
    assessment = _by_shape(call, graph, guesses_names)
    extent = graph.changes.extent  # only now, since each look-up may add a gap
    partly_compared = _renumbered(call, graph) | extent.partly_compared
    return assessment._replace(
        compared=extent.compared,
        not_compared=tuple(sorted(extent.not_compared.items())),
        partly_compared=tuple(sorted(partly_compared.items())),
    )


def _renumbered(call: GraphCall, graph: CurrentGraph) -> dict[str, str]:
    """The links say which base such a name stands for now, but not which members or lines."""
    outer_names = set(map(_outer_name, call.targets)) - {""}
    paths = {row.path for name in outer_names for row in graph.indexed.defined(name)}
    reason = "may number its anonymous classes anew"
    return dict.fromkeys(paths.intersection(graph.changes.extent.edited), reason)


def _outer_name(name: str) -> str:
    """`Outer` for an anonymous or a local class that is named by its position, as `Outer$2`."""
    match = re.match(_NUMBERED, name) if "$" in name else None
    return match[1] if match else ""


def _by_shape(call: GraphCall, graph: CurrentGraph, guesses_names: bool) -> Assessment:
    changes, extent = graph.changes, graph.changes.extent
    is_nameless = not (call.symbols or call.files)
    if call.shape == "changes" or (call.shape == "reach" and is_nameless):
        return Assessment(
            Effect.CORRECTED, definitions=_edits(graph), broken=tuple(changes.broken())
        )
    if call.shape == "search":
        matches = free_text.matching(call, changes.definitions())
        return _summed_up(call, graph, subject_of(call, graph), Relevant(matches, [], set()))
    subject = subject_of(call, graph)
    is_placed = bool(subject.nodes) and extent.has_table
    if call.shape == "reach":
        relevant = _reach(call, graph, subject)
    elif call.shape == "neighbours":
        relevant = _neighbours(call, graph, subject)
    elif call.shape == "paths" and is_placed:
        relevant = _paths(graph, subject)
    elif not extent.edited:
        relevant = Relevant(changes.definitions_of(subject.nodes), [], set())
    elif call.shape == "paths" and (extent.has_table or is_nameless):  # about the whole graph
        return Assessment(Effect.AFFECTED, definitions=_edits(graph), files=tuple(extent.edited))
    else:
        return Assessment(Effect.UNKNOWN)
    assessment = _summed_up(call, graph, subject, relevant)
    may_mean_another = guesses_names and not is_placed
    sees_only_direct_links = call.shape == "reach" and not extent.has_table and extent.has_links
    is_blind = extent.edited and (may_mean_another or sees_only_direct_links)
    if is_blind and assessment.effect in (Effect.UNAFFECTED, Effect.MOVED):
        return Assessment(Effect.UNKNOWN)
    return assessment


def _edits(graph: CurrentGraph) -> tuple[DefinitionChange, ...]:
    return tuple(each for each in graph.changes.definitions() if each.change is not Change.LINES)


def _summed_up(
    call: GraphCall, graph: CurrentGraph, subject: Subject, relevant: Relevant
) -> Assessment:
    changes, extent = graph.changes, graph.changes.extent
    looks_outward = call.shape != "reach" or False in call.directions
    broken = []
    for use in changes.broken_near(relevant.expanded):
        is_from_subject = looks_outward and use.source in subject.nodes
        is_unplaced = not use.targets and use.name in call.targets
        if is_from_subject or is_unplaced or not relevant.expanded.isdisjoint(use.targets):
            broken.append(use)
    assessment = Assessment(
        effect=Effect.CORRECTED,
        definitions=tuple(relevant.definitions),
        links=tuple(relevant.links),
        broken=tuple(broken),
        unsearched_names=tuple(changes.unsearched_near(relevant.expanded)),
        asked=subject.nodes,
        labels=_labels(graph, relevant.links),
    )
    edits = [each for each in relevant.definitions if each.change is not Change.LINES]
    if not assessment._replace(definitions=tuple(edits)).has_findings:
        moved = tuple(_of(relevant.definitions, subject.nodes))
        return Assessment(Effect.MOVED if moved else Effect.UNAFFECTED, definitions=moved)
    paths = {each.path for each in edits} | {use.was_in for use in broken}
    paths.update(change.link.source.path for change in relevant.links)
    files = tuple(sorted(paths.intersection(extent.edited))) or tuple(extent.edited)
    effect = Effect.AFFECTED if call.shape == "paths" else Effect.CORRECTED
    return assessment._replace(effect=effect, files=files)


def _neighbours(call: GraphCall, graph: CurrentGraph, subject: Subject) -> Relevant:
    """One symbol with its own links, and the members of a type."""
    hidden = (Change.BASES,) if call.with_code else (Change.BASES, Change.BODY)
    definitions = []
    for definition in graph.changes.definitions_of(subject.nodes):
        if definition.change not in hidden:
            definitions.append(definition)
        elif _has_other_lines(definition, graph):
            definitions.append(definition._replace(change=Change.LINES))
    owners = {(node.path, node.name) for node in subject.types}
    for path, owner in sorted(owners):
        for definition in graph.changes.definitions_in(path):
            if definition.owner_name == owner and definition.change in (
                Change.ADDED,
                Change.REMOVED,
            ):
                definitions.append(definition)
    links: dict[LinkChange, None] = {}
    neighbours: set[Node] = set()
    for inward in (True, False):
        for node in sorted(subject.with_constructors):
            links |= dict.fromkeys(graph.changes_at(node, inward))
            neighbours.update(link.far(inward) for link in graph.links(node, inward))
    definitions += _in_other_files(graph, neighbours - subject.nodes)
    return Relevant(definitions, list(links), set(subject.with_constructors))


def _reach(call: GraphCall, graph: CurrentGraph, subject: Subject) -> Relevant:
    """The links that change which symbols lie at which depth, and those that lead on from them."""
    own = graph.changes.definitions_of(subject.nodes)
    relevant = Relevant([each for each in own if each.change in _COMES_OR_GOES], [], set())
    for node in sorted(subject.nodes):
        if _outer_name(node.name):  # with another base, the name is another class's
            relevant.links.extend(graph.changes_at(node, inward=False))
    if not (graph.has_changed_links or graph.changes.moves()):
        return relevant
    for inward in call.directions:
        starts = set(subject.with_constructors)
        if inward:  # a class's impact includes the files that import its own
            classes = [
                node for node, kind in subject.types.items() if kind in ("class", "interface")
            ]
            starts.update(Node(node.path) for node in classes)
        indexed = graph.walk(starts, inward, call.depth, call.with_tests, as_indexed=True)
        current = graph.walk(starts, inward, call.depth, call.with_tests)
        relevant.links.extend(_changing_depths(call, graph, inward, indexed, current))
        relevant.definitions.extend(_in_other_files(graph, current.keys() - subject.nodes))
        relevant.expanded.update(node for node, depth in indexed.items() if depth < call.depth)
    return relevant


def _changing_depths(
    call: GraphCall, graph: CurrentGraph, inward: bool, indexed: Depths, current: Depths
) -> list[LinkChange]:
    by_level: list[tuple[int, LinkChange]] = []
    for near, level in {**indexed, **current}.items():
        is_expanded = min(level, indexed.get(near, level)) < call.depth
        for change in graph.changes_at(near, inward) if is_expanded else ():
            far = change.link.far(inward)
            if call.with_tests or not is_test(far.path):
                is_loss = change.status in (Status.LOST, Status.POSSIBLY_LOST)
                near_depth = (indexed if is_loss else current).get(near, call.depth)
                if near_depth < call.depth and _moves(
                    change.status, near_depth + 1, indexed.get(far), current.get(far)
                ):
                    by_level.append((near_depth, change))
        if near not in indexed and level < call.depth:  # the answer lacks all that lies behind it
            for link in graph.indexed.links(near, inward):
                far = link.far(inward)
                if far not in indexed and current.get(far) == level + 1:
                    by_level.append((level, LinkChange(Status.KEPT, link)))
    by_level.sort(key=lambda pair: pair[0])
    return [change for _, change in by_level]


def _moves(status: Status, depth: int, indexed: int | None, current: int | None) -> bool:
    """Whether a link that ends at `depth` changes, or may change, the depth of the node there."""
    if status is Status.GAINED:
        return current == depth and indexed != depth
    if status is Status.LOST:
        return indexed == depth and current != depth
    if status is Status.POSSIBLE:
        return current is None or current > depth
    return indexed == depth


def _paths(graph: CurrentGraph, subject: Subject) -> Relevant:
    """All that a walk from the named symbols could meet, the code of each step included."""
    met: set[Node] = set()
    links: dict[LinkChange, None] = {}
    for inward in (True, False):
        depths = graph.walk(subject.with_constructors, inward, _WHOLE_PATH, as_indexed=True)
        met.update(depths)
        for node in depths:
            links |= dict.fromkeys(graph.changes_at(node, inward))
    return Relevant(graph.changes.definitions_of(met), list(links), met)


def _of(definitions: list[DefinitionChange], nodes: Iterable[Node]) -> list[DefinitionChange]:
    wanted = set(nodes)
    return [definition for definition in definitions if definition.node in wanted]


def _in_other_files(graph: CurrentGraph, nodes: Iterable[Node]) -> list[DefinitionChange]:
    return _of(graph.changes.moves(), nodes)


def _has_other_lines(definition: DefinitionChange, graph: CurrentGraph) -> bool:
    node = definition.node
    for row in graph.indexed.defined_in(node.path):
        starts_alike = definition.first_line <= row.start_line == node.line
        if row.name == node.name and starts_alike and row.end_line in (0, definition.last_line):
            return False
    return True


def _labels(graph: CurrentGraph, links: list[LinkChange]) -> tuple[tuple[Node, Label], ...]:
    labels = {}
    for change in links[:_MOST_LABELLED]:
        for node in (change.link.source, change.link.target):
            rows = graph.indexed.defined_in(node.path)
            is_ambiguous = sum(row.name == node.name for row in rows) > 1
            owner = graph.indexed.owner_of(node) if node.is_indexed else None
            if is_ambiguous and owner:
                labels[node] = Label(node.path, f"{owner.name}.{node.name}")
    for definition in graph.changes.moves():
        labels[definition.node] = Label(definition.path, definition.qualified)
    return tuple(labels.items())
