"""What `mode: live` costs, and how soon it gives a right answer."""

import itertools
import os
import statistics
import time

from benchmarks import measure
from benchmarks.cases import Row, against_baseline
from tests.support import sandbox
from tests.support.mcp_client import McpClient
from tests.support.tools import tool

QUIET_CODEGRAPH = {
    **dict.fromkeys(
        ("CODEGRAPH_NO_UPDATE_CHECK", "CODEGRAPH_NO_DOWNLOAD", "CODEGRAPH_NO_DAEMON"), "1"
    ),
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_MCP_TOOLS": "callers",
}
_REST_SECONDS = 3  # so that one server's work does not weigh on the other's turn


def corrected_queries(tree, rounds):
    """The tree needs a real index, for its symbol table."""
    tree.configure(mode="live")
    numbers, payload = itertools.count(), tree.query_payload()

    def add_callers(number_of_files):
        for path in tree.files[:: len(tree.files) // number_of_files][:number_of_files]:
            caller = f"def caller_{next(numbers)}():\n    return function_7(1)\n"
            tree.edit(path, text=f"from src.package0.part0.module7 import function_7\n{caller}")

    def forget():
        tree.git("restore", ".")
        tree.run("rm", "-rf", tree.state / "cache.db", tree.state / "gitnexus/indexed-text")
        add_callers(5)
        time.sleep(0.05)  # past the clock tick, as between an agent's edit and its next call

    query = measure.process(tree.hook_argv(), tree.root, payload)
    forget()
    ms = measure.medians(rounds, forget, case=query, **tree.baselines())
    assert tree.events()[-1]["rule"] == "live-corrected"
    what = "`live`, five drifting files"
    yield Row(f"{what}: first call", ms["case"], ms["python"] + ms["git"], "baseline", 6.0)
    yield against_baseline(f"{what}: later calls", tree, rounds, 3.0, query)
    add_callers(200)
    peak = measure.peak_megabytes(tree.hook_argv(), tree.root, payload)
    assert tree.events()[-1]["rule"] == "live-corrected"
    yield Row("`live`, peak memory with 200 drifting files", peak, limit=150)
    tree.git("restore", ".")
    tree.configure(mode="block")


def save_to_answer(project, rounds):
    project.configure(mode="live")
    variables = {**os.environ, **QUIET_CODEGRAPH}
    project.write(
        ".git/info/exclude", f"{(project.root / '.git/info/exclude').read_text()}.codegraph\n"
    )
    project.run(tool("codegraph"), "init", "--yes", env=variables)
    functions, times = itertools.cycle(project.functions.items()), {"kit": [], "peer": []}
    with (
        McpClient([sandbox.BIN / "gitnexus-kit", "mcp"], project.root, variables) as kit,
        McpClient([tool("codegraph"), "serve", "--mcp"], project.root, variables) as peer,
    ):
        askers = {
            "kit": lambda name: kit.call("impact", target=name, direction="upstream"),
            "peer": lambda name: peer.call("codegraph_callers", symbol=name),
        }
        for number, (server, ask) in itertools.product(range(rounds), askers.items()):
            (path, name), caller = next(functions), f"new_caller_{server}_{number}"
            ask(name)
            time.sleep(_REST_SECONDS)
            started = time.perf_counter()
            project.add_function(path, caller, f"{name}()")
            sandbox.wait_until(
                lambda ask=ask, name=name, caller=caller: caller in ask(name), caller
            )
            times[server].append((time.perf_counter() - started) * 1000)
    project.git("restore", ".")
    project.run("rm", "-r", ".codegraph")
    project.configure(mode="block")
    kit_ms, peer_ms = map(statistics.median, times.values())
    return Row("From a save to an answer with the new caller", kit_ms, peer_ms, "CodeGraph", 0.5)
