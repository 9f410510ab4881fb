"""What GitNexus, indexing from scratch, says about one commit."""

import gzip
import json
import shutil

from gitnexus_kit.engines import capture
from gitnexus_kit.engines.indexer import Invocation
from tests.support.tools import tool

_STATEMENT = """
MATCH (n) WHERE n.filePath IS NOT NULL
RETURN [n.id, label(n), n.name, n.filePath, CAST(n.startLine AS STRING), CAST(n.endLine AS STRING)]
  AS r
UNION ALL
MATCH (a)-[e:CodeRelation]->(b) RETURN [e.type, a.id, b.id, e.reason] AS r
"""
_MOST_SECONDS = 3600


def of_commit(clone, commit, cache):
    """`nodes`, `edges` and `metadata`. A commit that is in the cache is not indexed again."""
    file = cache / f"{commit}.json.gz"
    if not file.exists():
        packed = gzip.compress(json.dumps(_index(clone, commit)).encode())
        file.with_suffix(".part").write_bytes(packed)
        file.with_suffix(".part").replace(file)
    return json.loads(gzip.decompress(file.read_bytes()))


def _index(clone, commit):
    def gitnexus(*arguments):
        invocation = Invocation([str(tool("gitnexus")), *arguments])
        return capture.output_of(invocation, str(clone.root), _MOST_SECONDS)

    folder = clone.root / ".gitnexus"
    clone.check_out(commit)
    shutil.rmtree(folder, ignore_errors=True)
    gitnexus("analyze", "--index-only")
    answer = json.loads(gitnexus("cypher", "--repo", str(clone.root), " ".join(_STATEMENT.split())))
    rows = [json.loads(line[2:-2]) for line in answer["markdown"].split("\n")[2:]]
    assert len(rows) == answer["row_count"], "the answer of GitNexus was cut off"
    return {
        "nodes": [row for row in rows if len(row) == 6],
        "edges": [row for row in rows if len(row) == 4],
        "metadata": json.loads((folder / "gitnexus.json").read_text()),
    }
