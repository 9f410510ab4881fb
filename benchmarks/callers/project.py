"""The folder of one measured project: its clones, the truth, and the tools' answers."""

import json
import os
import random
import re
import shutil
from typing import NamedTuple

from benchmarks.callers import answers, judges
from benchmarks.callers.truth import Function
from tests.support import sandbox
from tests.support.mcp_client import McpClient
from tests.support.tools import tool

_NO_PRODUCT_CODE = re.compile(
    r"(^|/)(\.[^/]*|[\w-]*tests?|__tests__|benchmarks?|build|docs|examples|perf[\w-]*|scripts)/"
    r"|(^|/)(test_[^/]*|conftest\.py)$|\.(test|spec|config|d)\.\w+$"
)
_NODES = "MATCH (n) WHERE n.filePath = $path AND n.name = $name RETURN n.id, n.startLine"
_NODE_ROW = re.compile(r"^\| (.*) \| (\d+) \|$", re.MULTILINE)
_QUIET_CODEGRAPH = {
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_NO_DAEMON": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_MCP_TOOLS": "callers",
}


class Question(NamedTuple):
    function: Function
    arguments: dict  # of `impact`
    bare_answer: str


class Project:
    """What does not depend on the kit is worked out once, and kept as JSON."""

    def __init__(self, repository, kept):
        self._repository, self._kept = repository, kept
        self.clone = self._clone("clone")

    def install_kit(self, settings):
        """Wires the running kit, which builds the index if there is none yet."""
        tool("typescript")  # without it the kit would go on, and settle nothing
        (self.clone.state / "config.yaml").unlink(missing_ok=True)
        self.clone.configure(
            autoRefresh=False, embeddings=False, engineCommand=[str(tool("gitnexus"))], **settings
        )
        # Another version of the kit may have made these, and `init` makes the table again.
        (self.clone.state / "gitnexus/symbols").unlink(missing_ok=True)
        self.forget_cache()
        self.clone.kit("init", "--host", "claude", "--yes")
        self.clone.kit("status", "--check")

    def forget_cache(self):
        for file in self.clone.state.glob("cache.db*"):
            file.unlink()

    def engine(self):
        return McpClient([tool("gitnexus"), "mcp"], self.clone.root, dict(os.environ))

    def proxy(self):
        return McpClient([sandbox.BIN / "gitnexus-kit", "mcp"], self.clone.root, dict(os.environ))

    def truth(self, test_needs):
        """All functions, and a line on who judged."""

        def work_out():
            shutil.rmtree(self._kept / "judged", ignore_errors=True)
            return judges.truth_about(self._clone("judged"), self._kept / "judges", test_needs)

        functions, judged_by = self._kept_json("truth", work_out)
        return [Function.from_json(fields) for fields in functions], judged_by

    def questions(self, functions, size, seed):
        """The sample, and how many functions were drawn that GitNexus has no node for."""
        drawn = [f for f in functions if not _NO_PRODUCT_CODE.search(f.path)]
        drawn.sort(key=str)
        random.Random(seed).shuffle(drawn)
        asked = self._kept_json(f"gitnexus-{size}-{seed}", lambda: self._ask_engine(drawn, size))
        questions = [Question(f, *asked[str(f)]) for f in drawn if asked.get(str(f))]
        return questions, len(asked) - len(questions)

    def codegraph_answers(self, questions, size, seed):
        texts = self._kept_json(f"codegraph-{size}-{seed}", lambda: self._ask_codegraph(questions))
        return [answers.of_codegraph(texts[str(q.function)], q.function) for q in questions]

    def _ask_engine(self, functions, size):
        asked, answered = {}, 0
        with self.engine() as engine:
            for function in functions:
                if answered == size:
                    break
                asked[str(function)] = None
                if uid := _uid_of(function, engine):
                    arguments = {"target": function.name, "target_uid": uid}
                    arguments.update(direction="upstream", includeTests=True, limit=10_000)
                    asked[str(function)] = arguments, engine.call("impact", **arguments)
                    answered += 1
        return asked

    def _ask_codegraph(self, questions):
        clone, variables = self._clone("codegraph"), {**os.environ, **_QUIET_CODEGRAPH}
        if not (clone.root / ".codegraph").exists():
            clone.run(tool("codegraph"), "init", "--yes", env=variables)
        texts = {}
        with McpClient([tool("codegraph"), "serve", "--mcp"], clone.root, variables) as server:
            for function, _, _ in questions:
                arguments = {"symbol": function.name, "file": function.path, "limit": 100}
                texts[str(function)] = server.call("codegraph_callers", **arguments)
        return texts

    def _clone(self, name):
        root = self._kept / name
        if not root.exists():
            # Later clones come from the first, so that all stand at one commit.
            origin = self._repository if name == "clone" else self.clone.root
            sandbox.Sandbox(self._kept).git("clone", "-q", "--shared", origin, root)
        return sandbox.Sandbox(root)

    def _kept_json(self, name, work_out):
        file = self._kept / f"{name}.json"
        if not file.exists():
            file.write_text(json.dumps(work_out()))
        return json.loads(file.read_text())


def _uid_of(function, engine):
    place = {"path": function.path, "name": function.name}
    rows = answers.json_in(engine.call("cypher", statement=_NODES, params=place))
    nodes = _NODE_ROW.findall(rows["markdown"]) if rows else []
    uids = [uid for uid, line_from_zero in nodes if function.holds(int(line_from_zero) + 1)]
    # A constant that holds a function has two nodes, and the calls go to the function's.
    return min(uids, key=lambda uid: not uid.startswith(("Function:", "Method:")), default=None)
