"""Every edge of a real engine's graph, read without the kit, and those of a build from scratch."""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.sandbox import Sandbox

# Communities and processes are summaries, which no two runs need number alike.
_CYPHER = (
    "MATCH (a)-[e:CodeRelation]->(b) WHERE NOT e.type IN ['MEMBER_OF', 'STEP_IN_PROCESS', "
    "'ENTRY_POINT_OF'] RETURN [e.type, a.id, b.id] AS r"
)
FULL_BUILD = {
    "gitnexus": ("gitnexus", "analyze", "--index-only", "--force"),
    "graphify": ("graphify", "update", ".", "--force"),
    "code-review-graph": ("code-review-graph", "build"),
}
INCREMENTAL = {
    "gitnexus": ("gitnexus", "analyze", "--index-only"),
    "graphify": ("graphify", "update", "."),
    "code-review-graph": ("code-review-graph", "update"),
}


def edges(box, engine, **options):
    if engine == "graphify":
        graph = json.loads((box.root / "graphify-out/graph.json").read_text())
        return {(link["relation"], link["source"], link["target"]) for link in graph["links"]}
    if engine == "code-review-graph":
        with closing(sqlite3.connect(box.root / ".code-review-graph/graph.db")) as database:
            rows = database.execute("SELECT kind, source_qualified, target_qualified FROM edges")
            return {tuple(cell.replace(f"{box.root}/", "") for cell in row) for row in rows}
    answer = json.loads(
        box.run("gitnexus", "cypher", "--repo", box.root, _CYPHER, **options).stdout
    )
    lines = answer["markdown"].split("\n")[2:] if answer else []
    return {tuple(json.loads(line[2:-2])) for line in lines}


def from_scratch(box, engine):
    with tempfile.TemporaryDirectory() as folder:
        copy = Sandbox(Path(folder).resolve() / box.root.name)
        left_out = shutil.ignore_patterns(".git", ".gitnexus", "graphify-out", ".code-review-graph")
        shutil.copytree(box.root, copy.root, ignore=left_out)
        copy.git("init", "-q")
        copy.commit()
        apart = {"env": {"GITNEXUS_HOME": f"{folder}/home", "CRG_HOME": f"{folder}/home"}}
        copy.run(*FULL_BUILD[engine], **apart)
        return edges(copy, engine, **apart)


def apply(box, files):
    """None deletes a file. New files are announced to git, for the engine that needs that."""
    for path, content in files.items():
        box.write(path, content) if content is not None else (box.root / path).unlink()
    box.git("add", "-N", "--ignore-removal", ".")
