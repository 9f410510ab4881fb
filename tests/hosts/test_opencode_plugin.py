"""The installed OpenCode plugin, run by Node with the events that OpenCode sends it."""

import json

import pytest

from tests.support.sandbox import BIN, THREE_FILES

PLUGIN = ".opencode/plugins/gitnexus-kit.js"
DRIVER = """
import { readFileSync } from "node:fs";
const [file, tool, args, result] = JSON.parse(process.argv[1]);
const source = readFileSync(file).toString("base64");
const [plugin] = Object.values(await import(`data:text/javascript;base64,${source}`));
const hooks = await plugin({ directory: process.cwd() });
await hooks.config({ mcp: { atlas: { command: ["npx", "gitnexus", "mcp"] } } });
try {
  await hooks["tool.execute.before"]({ tool, sessionID: "s" }, { args });
  await hooks["tool.execute.after"]({ tool, sessionID: "s", args }, result);
  console.log(JSON.stringify(result));
} catch (error) {
  console.log(JSON.stringify({ thrown: error.message }));
}
// A timer that is left behind would keep OpenCode from exiting.
process.exit(process.getActiveResourcesInfo().includes("Timeout") ? 1 : 0);
"""
ANSWER = {"type": "text", "text": "the answer"}
QUERY = ("atlas_impact", {"target": "helper"}, {"content": [ANSWER]})
IN_A_SHELL = ("bash", {"command": "gitnexus impact helper"}, {"output": "the answer"})


@pytest.fixture
def wired(indexed):
    indexed.kit("init", "--yes", "--no-index", "--host", "opencode")
    return indexed


def use(box, *call):
    driver = ["node", "--input-type=module", "-e", DRIVER, json.dumps([PLUGIN, *call])]
    return json.loads(box.run(*driver).stdout)


def test_it_leaves_a_fresh_answer_alone_warns_in_the_result_and_throws_a_block(wired):
    assert use(wired, *QUERY) == QUERY[2]

    wired.edit("src/db.py")
    warning, answer = use(wired, *QUERY)["content"]
    assert "behind 1 file" in warning["text"]
    assert answer == ANSWER

    wired.edit("src/app.py")
    output = use(wired, *IN_A_SHELL)["output"]
    assert "behind 2 files" in output
    assert output.endswith("\n\nthe answer")

    wired.edit(*THREE_FILES)
    for call in (QUERY, IN_A_SHELL):
        assert "behind 3 files" in use(wired, *call)["thrown"]


@pytest.mark.parametrize("script", [None, "echo broken; exit 2"], ids=["missing", "broken"])
def test_a_guard_that_does_not_work_blocks_nothing(wired, tmp_path, script):
    wired.edit(*THREE_FILES)
    guard = tmp_path / "guard"
    if script:
        guard.write_text(f"#!/bin/sh\n{script}\n")
        guard.chmod(0o755)
    text = (wired.root / PLUGIN).read_text()
    wired.write(PLUGIN, text.replace(str(BIN / "gitnexus-kit-guard"), str(guard)))
    assert use(wired, *QUERY) == QUERY[2]
