"""python -m benchmarks embeddings REPO [COMMIT]: what one edit embeds, with a real local model.

It needs `scripts/install-test-tools embedding-model`. Exits 1 if the kit's run stops at GitNexus's
cap, or if the edit embeds a symbol that did not change.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from benchmarks import refreshing
from benchmarks.project import Project, scratch_for
from gitnexus_kit.engines import capture
from gitnexus_kit.engines.gitnexus.endpoint import LOCAL_MODEL
from gitnexus_kit.engines.indexer import Invocation
from tests.support import sandbox
from tests.support.tools import tool

USUAL_CAP = 50_000  # nodes in the graph, above which GitNexus embeds nothing
# In this mode GitNexus logs how many symbols it puts through the model.
_VERBOSE = {"NODE_ENV": "development"}
_ONE_THREAD = {"GITNEXUS_EMBEDDING_THREADS": "1"}  # idle ones spin, which counts as CPU time
_EMBEDDED = re.compile(r"Found (\d+) embeddable nodes")
_QUERY_SECONDS = 300
_STORED = "MATCH (e:CodeEmbedding) RETURN DISTINCT [e.nodeId, e.contentHash] AS r"


def main(words):
    with scratch_for("embeddings", __doc__, words) as (repository, root, commit):
        # GitNexus looks for one name only. Any model of the same width can stand in that place.
        shutil.copytree(tool("embedding-model"), Path.home() / ".cache/huggingface" / LOCAL_MODEL)
        return 0 if _measure(Project.of(repository, root, commit)) else 1


def _measure(project):
    edit_a_body = refreshing.body_editor(project)
    edit_a_body()
    nodes = _stats(project)["nodes"]
    # A smaller project is put over the cap, both for the engine by itself and for the kit.
    cap = min(USUAL_CAP, nodes // 2)
    project.write(".gitnexusrc", json.dumps({"embeddings": cap}))
    print(f"The graph has {nodes:,} nodes, and the cap is {cap:,}.\n")
    print("| Run | Symbols embedded | Vectors that are new | Symbols with vectors | CPU seconds |")
    print("|---|---|---|---|---|")
    project.run(tool("gitnexus"), "analyze", "--index-only")
    capped = _stats(project)["embeddings"]
    print(f"| `gitnexus analyze` | | | {capped} | |", flush=True)

    project.configure(embeddings=True)
    first, _, stored = _refresh(project, "The first `refresh`", set())
    edit_a_body()
    embedded, new, stored_now = _refresh(project, "After an edit to one body", stored)
    names = sorted(node for node, _ in new)
    print(f"\nEmbedded anew: {', '.join(names)}")
    is_uncapped = capped == 0 and first > 0
    is_only_the_edit = embedded == len(names) == 1 and "timed_body" in names[0]
    return is_uncapped and is_only_the_edit and len(stored_now) == len(stored)


def _refresh(project, label, before):
    log = project.state / "gitnexus/refresh.log"
    log.write_text("")
    seconds = refreshing.cpu_seconds(lambda: _run_to_its_end(project))
    assert project.status()["embeddings"]["state"] == "complete", log.read_text()
    embedded = sum(map(int, _EMBEDDED.findall(log.read_text())))
    stored = _stored(project)
    cells = (label, embedded, len(stored - before), len(stored), round(seconds))
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
    return embedded, stored - before, stored


def _run_to_its_end(project):
    """The first run can outlast the limit of `project.kit`."""
    argv = [sandbox.BIN / "gitnexus-kit", "refresh"]
    env = {**os.environ, **_VERBOSE, **_ONE_THREAD}
    subprocess.run(argv, cwd=project.root, env=env, stdout=subprocess.DEVNULL, check=True)


def _stats(project):
    return json.loads((project.root / ".gitnexus/gitnexus.json").read_text())["stats"]


def _stored(project):
    """Each symbol with a vector, and the digest of the text that it was made from."""
    # Node can cut off a large write to a pipe.
    query = Invocation([str(tool("gitnexus")), "cypher", _STORED])
    answer = json.loads(capture.output_of(query, str(project.root), _QUERY_SECONDS))
    return {tuple(json.loads(line.strip("| "))) for line in answer["markdown"].split("\n")[2:]}
