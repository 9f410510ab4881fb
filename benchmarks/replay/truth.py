"""What GitNexus, indexing from scratch, answers about one commit."""

import json
import re
import shutil
from collections import defaultdict

from gitnexus_kit.engines import capture
from gitnexus_kit.engines.indexer import Invocation
from gitnexus_kit.text import is_test
from tests.support.tools import tool

_STATEMENT = (
    "MATCH (n) WHERE n.filePath IS NOT NULL RETURN [n.id, label(n), n.name, n.filePath] AS r "
    "UNION ALL MATCH (a)-[e:CodeRelation]->(b) RETURN [e.type, a.id, b.id] AS r"
)
_MOST_SECONDS = 3600
_ASKED_ABOUT = {"Function", "Method", "Constructor", "Class", "Interface", "Struct", "Trait"}
_IN_CONTEXT = {"CALLS", "IMPORTS", "EXTENDS", "IMPLEMENTS"}
_IN_IMPACT = {*_IN_CONTEXT, "USES", "METHOD_OVERRIDES", "METHOD_IMPLEMENTS"}
_NEVER_SPELLED = ("constructor", "__init__", "__call__", "default")
_DEPTH = 3


def folder_of(clone, commit, kept):
    """Holds `index` and `graph.json`. A commit that was kept is not indexed again."""
    folder = kept / commit
    if not folder.exists():
        part = folder.with_suffix(".part")
        shutil.rmtree(part, ignore_errors=True)
        part.mkdir()
        (part / "graph.json").write_text(json.dumps(_index(clone, commit)))
        for cache in (clone.root / ".gitnexus").glob("*-cache"):
            shutil.rmtree(cache)
        shutil.move(clone.root / ".gitnexus", part / "index")
        part.rename(folder)
    return folder


def _index(clone, commit):
    def gitnexus(*arguments):
        invocation = Invocation([str(tool("gitnexus")), *arguments])
        return capture.output_of(invocation, str(clone.root), _MOST_SECONDS)

    clone.check_out(commit)
    shutil.rmtree(clone.root / ".gitnexus", ignore_errors=True)
    gitnexus("analyze", "--index-only")
    answer = json.loads(gitnexus("cypher", "--repo", str(clone.root), _STATEMENT))
    rows = [json.loads(line[2:-2]) for line in answer["markdown"].split("\n")[2:]]
    assert len(rows) == answer["row_count"], "the answer of GitNexus was cut off"
    return rows


def _owner_in(key):
    return "".join(key.split(":", 2)[2].partition("#")[0].split(".")[-2:-1])


class Answers:
    """A symbol is a path and a name; a file has no name. Line numbers are no part of an answer."""

    def __init__(self, folder):
        rows = json.loads((folder / "graph.json").read_text())
        nodes = [row for row in rows if len(row) == 4]
        self._symbol = {key: (path, name * (label != "File")) for key, label, name, path in nodes}
        self._labels = {key: label for key, label, _, _ in nodes}
        self.symbols = defaultdict(list)
        for key, label, name, path in nodes:
            if label in _ASKED_ABOUT:
                self.symbols[path, name].append(key)
        self._into, self._out_of = defaultdict(list), defaultdict(list)
        for kind, source, target in (row for row in rows if len(row) == 3):
            if source in self._symbol and target in self._symbol:
                self._into[target].append((kind, source))
                self._out_of[source].append((kind, target))

    def drop_links_that_the_code_lacks(self, tree):
        """Calls whose file never spells the name, and calls from other code into a test."""
        paths = {path for path, _ in self._symbol.values()}
        words = {
            path: set(re.findall(r"[\w$#]+", content.decode(errors="replace")))
            for path, content in tree.read(paths)
            if isinstance(content, bytes)
        }
        for target, edges in self._into.items():
            target_path, name = self._symbol[target]
            for kind, source in list(edges):
                source_path, _ = self._symbol[source]
                is_spelled = name in (*_NEVER_SPELLED, "") or name in words.get(source_path, ())
                leads_into_test = is_test(target_path) and not is_test(source_path)
                if kind == "CALLS" and (leads_into_test or not is_spelled):
                    edges.remove((kind, source))
                    self._out_of[source].remove((kind, target))

    def callers(self, symbol, qualified=""):
        """`qualified` picks one of a file's namesakes, where their ids tell them apart."""
        keys = self.symbols.get(symbol, ())
        owner = "".join(qualified.split(".")[-2:-1])
        if qualified:
            keys = [k for k in keys if _owner_in(k) in (owner, "")]
        edges = (edge for key in keys for edge in self._into[key])
        return {self._symbol[source] for kind, source in edges if kind == "CALLS"}

    def context(self, symbol):
        return symbol in self.symbols and {
            (edges is self._into, kind, self._symbol[other])
            for key in self.symbols[symbol]
            for edges in (self._into, self._out_of)
            for kind, other in edges[key]
            if kind in _IN_CONTEXT
        }

    def impact(self, symbol):
        """Upstream. As in GitNexus, that of a class starts from its file too."""
        if symbol not in self.symbols:
            return False
        level = set(self.symbols[symbol])
        if any(self._labels[key] in ("Class", "Interface") for key in level):
            level.add(f"File:{symbol[0]}")
        seen, reached = set(level), set()
        for depth in range(1, _DEPTH + 1):
            level = {s for key in level for kind, s in self._into[key] if kind in _IN_IMPACT} - seen
            seen |= level
            reached |= {(depth, self._symbol[key]) for key in level}
        return reached
