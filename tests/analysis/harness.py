"""Runs the resolver on a before-and-after fixture, without an engine, git or a disk.

A fixture is an entry of a YAML file in fixtures/. `before` holds the files, and `after` is written
over them; null deletes one. `ask` is a name, or a qualified name after a path and a colon.
Each of these keys is optional, and lists exactly what is expected:

    gained     the definitions that now use it as a fact, and did not before
    may_lose   those that the index links to it, and that may no longer have the link
    lost       those that used it, and certainly no longer do
    possible   those that have a new use which may lead to it
    may_link   those that may now inherit from it or override it
    users      all that use it as a fact afterwards
    broken     the files with a broken use, whatever they name

With `index`, the change is held against a symbol table of the earlier definitions. It lists that
table's links, each as a kind, a source and a target.

A use at a file's top level is given as the file's path, and reading a variable is left out.
The expectations are model-labelled.
"""

import sys
import time
from pathlib import Path

import yaml

from gitnexus_kit.analysis import join
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.graph import Status
from gitnexus_kit.analysis.indexed_graph import IndexedGraph
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Files, Project
from gitnexus_kit.analysis.uses_of import Uses
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.symbols import table
from gitnexus_kit.symbols.languages import is_asset
from gitnexus_kit.symbols.outlines import Outliner
from gitnexus_kit.symbols.table import Defined, Linked, Symbols

EXPECTATIONS = ("gained", "lost", "may_lose", "possible", "may_link", "users", "broken")


def load(file="*"):
    return {
        f"{path.stem}: {name}": fixture
        for path in sorted(Path(__file__).with_name("fixtures").glob(f"{file}.yaml"))
        for name, fixture in yaml.safe_load(path.read_text(encoding="utf-8")).items()
    }


def outliner():
    return Outliner(None, time.monotonic() + 3600)


def change_set(parser, before, after):
    def encoded(text):
        return text.encode() if isinstance(text, str) else text

    def read(paths):
        return ((path, encoded(before[path])) for path in paths if path in before)

    earlier = Project(before, Files(read, parser))
    later = earlier.with_versions({path: encoded(text) for path, text in after.items()})
    lost_assets = [path for path, text in after.items() if text is None and is_asset(path)]
    return ChangeSet(earlier, later, after, lost_assets)


def observed(parser, fixture, folder=None):
    """For each key of `EXPECTATIONS`, a sorted list."""
    changes = change_set(parser, fixture["before"], fixture.get("after", {}))
    indexed = IndexedGraph(table_of(changes, fixture.get("index"), folder))
    effects = join.graph_changes(changes, indexed)
    results = {key: set() for key in EXPECTATIONS}
    results["broken"] = {use.path for use in effects.broken}
    asked = {side: _asked(side, fixture.get("ask", "")) for side in (changes.before, changes.after)}
    lines = {
        (symbol.path, symbol.name, definition.name_line)
        for side, symbols in asked.items()
        for symbol in symbols
        for definition in side.evaluator_for(symbol.path).definitions_of(symbol)
    }
    keys = {Status.GAINED: "gained", Status.LOST: "lost", Status.POSSIBLE: "possible"}
    keys[Status.POSSIBLY_LOST] = "may_lose"
    for status, (kind, source, target), _ in effects.links:
        if kind == "reads":
            continue
        is_unplaced = not target.path and target.name in {name for _, name, _ in lines}
        if status in keys and (target[:3] in lines or is_unplaced):
            is_structural = status is Status.POSSIBLE and kind in ("inherits", "overrides")
            results["may_link" if is_structural else keys[status]].add(source.name or source.path)
    uses = Uses(changes.after, asked[changes.after], sys.maxsize)
    for sites in uses.sites.values():
        for file, use, is_sure, _ in sites:
            if is_sure:
                results["users"].add(use.holder.rpartition(".")[2] or file.path)
    return {key: sorted(names) for key, names in results.items()}


def table_of(changes, links, folder):
    if links is None:
        return None
    project, rows = changes.before.project, {}
    for path in sorted(project.paths):
        file = project.source(path)
        for each in file.outline.definitions if file else ():
            lines = (each.first_line, each.last_line)
            rows[each.qualified, path, each.first_line] = Defined(
                each.name, each.kind.value, path, *lines
            )
    ends = {qualified: row for (qualified, *_), row in rows.items()}
    linked = []
    for kind, source, target in links:
        a, b = ends[source], ends[target]
        linked.append(Linked(a.path, b.path, kind, b.name, a.name, b.start_line, a.start_line))
    repo = Repo(str(folder), str(folder), str(folder))
    table.write_table(repo, "fixture", "stamp", Symbols(list(rows.values()), linked))
    return table.open_table(repo, "fixture", "stamp")


def _asked(side, ask):
    path, _, name = ask.rpartition(":")
    symbols = []
    for candidate in sorted(side.project.paths):
        file = side.project.source(candidate) if path in ("", candidate) else None
        for definition in file.outline.definitions if file else ():
            if name == (definition.qualified if path else definition.name):
                symbols.append(Symbol.of(candidate, definition))
    return list(dict.fromkeys(symbols))
