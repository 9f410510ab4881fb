"""After `refresh`, the real GitNexus gives each symbol's source text, as a new index does."""

import json

import pytest

from tests.engines.rigs import GITNEXUS
from tests.support.edges import INCREMENTAL
from tests.support.sandbox import Sandbox

pytestmark = pytest.mark.real

FILES, FUNCTIONS_PER_FILE = 12, 30  # the fault does not show in a table with little text


def module(number):
    functions = []
    for name in (f"job_{number}_{each}" for each in range(FUNCTIONS_PER_FILE)):
        steps = "".join(f"    total += len('step {step} of {name}')\n" for step in range(25))
        functions.append(f"def {name}(total):\n{steps}    return total\n")
    return "\n\n".join(functions)


def lacking_text(box):
    """How many functions a scan gives without their own text."""
    statement = "MATCH (f:Function) RETURN f.content CONTAINS f.name AS has, count(*) AS functions"
    answer = json.loads(box.run("gitnexus", "cypher", "--repo", box.root, statement).stdout)
    counts = dict(line[2:-2].split(" | ") for line in answer["markdown"].split("\n")[2:])
    assert sum(map(int, counts.values())) == FILES * FUNCTIONS_PER_FILE
    return FILES * FUNCTIONS_PER_FILE - int(counts.get("true", 0))


def test_a_refresh_keeps_the_text_that_an_incremental_run_loses(tmp_path, monkeypatch):
    box = Sandbox.create(tmp_path / "repo", {f"part{n}.py": module(n) for n in range(FILES)})
    GITNEXUS.build(box, monkeypatch)
    box.write("part3.py", module(3).replace("return total", "return total + 1", 1))
    box.kit("refresh")
    assert lacking_text(box) == 0
    answer = box.run("gitnexus", "context", "job_3_0", "--content").stdout
    assert "return total + 1" in json.loads(answer)["symbol"]["content"]

    box.write("part5.py", module(5).replace("return total", "return total + 1", 1))
    box.run(*INCREMENTAL[GITNEXUS.name])
    assert lacking_text(box) > 0, "if GitNexus has mended this, its refreshes can be incremental"
    box.commit()
    box.run(*INCREMENTAL[GITNEXUS.name])
    box.kit("refresh")  # although the index is fresh, and GitNexus sees nothing to do
    assert lacking_text(box) == 0
