"""Guarded repositories to measure in."""

import json
import shutil
import sysconfig
import time

from benchmarks import measure
from tests.support import sandbox
from tests.support.synthetic_indexes import WRITERS
from tests.support.tools import tool

FILES_PER_FOLDER = 25
GIT_STATUS = ["git", "--no-optional-locks", "status", "--porcelain", "-z", "-uall"]
_INDEX_FOLDERS = {
    "gitnexus": ".gitnexus",
    "graphify": "graphify-out",
    "code-review-graph": ".code-review-graph",
}
_QUERY_TOOLS = {
    "gitnexus": ("impact", "target"),
    "graphify": ("get_neighbors", "label"),
    "code-review-graph": ("query_graph_tool", "target"),
}


def generated(size):
    def source(number):
        body = "".join(f"    value += {line}\n" for line in range(40))
        return f"def function_{number}(value):\n{body}    return value\n"

    def path(number):
        folder = number // FILES_PER_FOLDER
        return f"src/package{folder // 20}/part{folder % 20}/module{number}.py"

    return {path(number): source(number) for number in range(size)}


class Tree(sandbox.Sandbox):
    engine = "gitnexus"

    @classmethod
    def of_size(cls, root, size, engine="gitnexus"):
        return cls.create(root, generated(size)).guard(engine)

    @classmethod
    def of_standard_library(cls, root):
        tree = cls.create(root, {})
        left_out = shutil.ignore_patterns("site-packages", "__pycache__", "*.so", "*.a")
        shutil.copytree(sysconfig.get_path("stdlib"), root / "lib", ignore=left_out)
        tree.commit()
        return tree.guard("gitnexus")

    def guard(self, engine):
        self.engine = engine
        self.configure(autoRefresh=False, engines=[engine], embeddings=False)
        self.kit("init", "--host", "claude", "--no-index", "--yes")
        self.write_index()
        time.sleep(1.1)  # git distrusts files from the second in which it wrote its own index
        self.git("status")
        return self

    def write_index(self):
        """Metadata as the engine would write it, for exactly the files that the kit asks for."""
        WRITERS[self.engine](self.root, self.git("ls-files").splitlines()[:1])
        drift = self.status()["drift"]
        self.files = sorted({*drift["added"], self.git("ls-files").splitlines()[0]})
        WRITERS[self.engine](self.root, self.files)
        self.kit("status", "--check")

    def index_for_real(self):
        """Replaces the written metadata by an index that the engine has built."""
        self.run("rm", "-r", _INDEX_FOLDERS[self.engine])
        self.configure(engineCommand=[str(tool(self.engine))])
        with self.start_kit("refresh") as refresh:  # a large tree outlasts the limit of `kit`
            output = refresh.communicate()[0]
        assert refresh.returncode == 0, output
        return self

    def hook_argv(self):
        settings = json.loads((self.root / ".claude/settings.local.json").read_text())
        return ["sh", "-c", settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]]

    def payload(self, name, arguments):
        return json.dumps(self.claude_payload(name, arguments)).encode()

    def query_payload(self, symbol="function_7"):
        name, argument = _QUERY_TOOLS[self.engine]
        return self.payload(f"mcp__{self.engine}__{name}", {argument: symbol})

    def call(self, payload, blocked=False):
        def as_expected(output):
            return (b'"deny"' in output) == blocked

        return measure.process(self.hook_argv(), self.root, payload, as_expected)

    def baselines(self):
        return {
            "python": measure.process([sandbox.BIN / "python", "-c", "pass"], self.root),
            "git": measure.process(GIT_STATUS, self.root),
        }
