"""The search gate: a search across source for a symbol that the graph defines."""

from __future__ import annotations

import os

from gitnexus_kit.policy import search_patterns
from gitnexus_kit.shell.searches import Search, searches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.guard.context import HookContext
    from gitnexus_kit.guard.gates.graphs import Graph
    from gitnexus_kit.model import ToolCall
    from gitnexus_kit.policy.gates import Objection
    from gitnexus_kit.policy.search_patterns import Hit, Wanted

_GATE = "search"
_IGNORE_CASE = ("-i", "case_insensitive", "ignore_case")
_OTHER_QUESTIONS = ("no_ignore", "invert_match", "exclude_pattern")


def objections(context: HookContext) -> list[Objection]:
    call = context.call
    found = []
    for search in searches(call.command, call.cwd) if call.kind == "shell" else _of_tool(call):
        wanted = search_patterns.wanted_by(search.patterns)
        if wanted and (objection := _objection(context, search, wanted)):
            found.append(objection)
    return found


def _of_tool(call: ToolCall) -> list[Search]:
    arguments = call.arguments
    if arguments.get("output_mode") == "count" or any(map(arguments.get, _OTHER_QUESTIONS)):
        return []
    # Hosts take several globs in one string.
    globs = [part for glob in call.globs for part in glob.split()]
    globs = [part for glob in globs for part in ([glob] if "{" in glob else glob.split(","))]
    search = Search(
        patterns=(call.pattern,),
        paths=call.paths or (call.cwd,),
        globs=tuple(globs),
        ignores_case=any(map(arguments.get, _IGNORE_CASE)),
    )
    return [search]


def _objection(context: HookContext, search: Search, wanted: list[Wanted]) -> Objection | None:
    from gitnexus_kit.guard.gates import graphs

    bounded = search.whole_words or all("\\b" in p or "\\<" in p for p in search.patterns)
    attempt = tuple(search.as_dict().values())
    for graph in graphs.graphs(context, "definition", "usages"):
        hits = search_patterns.hits(wanted, graph.table, not search.ignores_case, bounded)
        # After the graph has answered about a symbol, a search is a check on that answer.
        hits = [hit for hit in hits if not context.conversation.has("asked", hit.name)]
        if not hits or graphs.is_settled(context, _GATE, attempt):
            continue
        if not _is_across_source(context, search, graph, hits):
            continue
        names = tuple(hit.name for hit in hits)
        homes = tuple({definition.path for hit in hits for definition in hit.definitions})
        hearing = graphs.hear(
            context, graph.engine, graph.suggest["definition"], symbols=names, files=homes
        )
        if graphs.would_be_right(hearing, graph):
            from gitnexus_kit.policy import gates as policy

            lines = policy.about_search(hits, graph.suggest)
            return policy.Objection(gate=_GATE, subject=attempt, attempt=attempt, lines=lines)
    return None


def _is_across_source(context: HookContext, search: Search, graph: Graph, hits: list[Hit]) -> bool:
    """Whether it covers only source, and in it a file that the graph ties to one of the symbols."""
    from gitnexus_kit.guard.gates.graphs import relative
    from gitnexus_kit.policy import search_scope
    from gitnexus_kit.settings.values import kind_of

    places = []
    for path in search.paths:
        place = relative(context, path)
        is_folder = place is not None and ("*" in place or os.path.isdir(path))
        if place is None or not (is_folder or kind_of(place) in graph.kinds):
            return False
        if is_folder:
            places.append(place)
    globs = search_scope.spelled_out(search.globs)
    if not places or search_scope.asks_beyond_source(places, globs, graph.kinds):
        return False
    for hit in hits:
        homes = {definition.path for definition in hit.definitions}
        if any(search_scope.reaches(home, places, globs) for home in homes):
            return True
        links = [link for home in homes for link in graph.table.links_to(home)]
        users = {link.source_path for link in links if link.target_name == hit.name}
        if any(search_scope.reaches(user, places, globs) for user in users):
            return True
    return False
