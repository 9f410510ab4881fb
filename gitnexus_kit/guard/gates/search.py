"""The search gate: a search across source for a symbol that the graph defines."""

from __future__ import annotations

import os

from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.guard.gates import search_patterns, search_scope
from gitnexus_kit.guard.gates.base import Gate, Graph, Objection, relative, would_be_right
from gitnexus_kit.guard.gates.search_patterns import Hit
from gitnexus_kit.model import GraphCall, ToolCall
from gitnexus_kit.policy.suggestions import suggestion
from gitnexus_kit.settings.values import kind_of
from gitnexus_kit.shell.searches import Search, searches
from gitnexus_kit.text import count, quote

_IGNORE_CASE = ("-i", "case_insensitive", "ignore_case")
_OTHER_QUESTIONS = ("no_ignore", "invert_match", "exclude_pattern")


class SearchGate(Gate):
    key, rule, needs = "search", "gate-search", ("definition", "usages")
    counter, counted = "grepRedirects", "Searches pointed to the graph"
    about = "a search for a symbol"

    def objections(self, context: HookContext) -> list[Objection]:
        call = context.call
        asked = searches(call.command, call.cwd) if call.kind == "shell" else _of_tool(call)
        objections = []
        for search in asked:
            if objection := self._objection(context, search):
                objections.append(objection)
        return objections

    def remember(self, context: HookContext, call: GraphCall, is_answered: bool) -> None:
        for name in call.symbols:  # answered or not, a search for the name is the next step
            context.conversation.first_time("asked", name)

    def _objection(self, context: HookContext, search: Search) -> Objection | None:
        wanted = search_patterns.wanted_by(search.patterns)
        if not wanted:
            return None
        bounded = search.whole_words or all(map(_has_word_boundary, search.patterns))
        attempt = tuple(search)
        for graph in self.graphs(context):
            hits = search_patterns.hits(wanted, graph.table, not search.ignores_case, bounded)
            # After the graph has answered about a symbol, a search is a check on that answer.
            hits = [hit for hit in hits if not context.conversation.has("asked", hit.name)]
            if not hits or self.is_settled(context, attempt):
                continue
            if not _is_across_source(context, search, graph, hits):
                continue
            names = tuple(hit.name for hit in hits)
            homes = tuple({definition.path for hit in hits for definition in hit.definitions})
            findings = self.try_call(context, graph.engine, symbols=names, files=homes)
            if would_be_right(findings, graph):
                lines = _wording(hits, graph.suggest)
                return Objection(gate=self, subject=attempt, attempt=attempt, lines=lines)
        return None


GATE = SearchGate()


def _has_word_boundary(pattern: str) -> bool:
    return "\\b" in pattern or "\\<" in pattern


def _of_tool(call: ToolCall) -> list[Search]:
    arguments = call.arguments
    if arguments.get("output_mode") == "count" or any(map(arguments.get, _OTHER_QUESTIONS)):
        return []
    # Hosts take several globs in one string.
    globs: list[str] = []
    for glob in " ".join(call.globs).split():
        globs += [glob] if "{" in glob else glob.split(",")
    search = Search(
        patterns=(call.pattern,),
        paths=call.paths or (call.cwd,),
        globs=tuple(globs),
        ignores_case=any(map(arguments.get, _IGNORE_CASE)),
    )
    return [search]


def _wording(hits: list[Hit], suggest: dict[str, str]) -> tuple[str, ...]:
    lines = []
    for hit in hits:
        first, others = hit.definitions[0], len(hit.definitions) - 1
        more = f" and {count(others, 'other place')}" if others else ""
        place = quote(first.path) + (f":{first.start_line}" if first.start_line else "")
        keys = ("definition",) if hit.wants_definition else ("definition", "usages")
        calls = dict.fromkeys(suggestion(suggest[key], hit.name, first.path) for key in keys)
        lines.append(f"The code graph has {quote(hit.name)}, defined at {place}{more}.")
        lines.append(f"It answers this search with {' or '.join(calls)}.")
    return tuple(lines)


def _is_across_source(context: HookContext, search: Search, graph: Graph, hits: list[Hit]) -> bool:
    """Whether it covers only source, and in it a file that the graph ties to one of the symbols."""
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
        for home in homes:
            for link in graph.table.links_to(home):
                is_use = link.target_name == hit.name
                if is_use and search_scope.reaches(link.source_path, places, globs):
                    return True
    return False
