"""The installed OpenCode plugin, run by Node with the events that OpenCode sends it."""

import json

import pytest

from tests.support.sandbox import BIN, THREE_FILES

PLUGIN = ".opencode/plugins/gitnexus-kit.js"
LOADER = """
import { readFileSync } from "node:fs";
const [file, tool, args, result] = JSON.parse(process.argv[1]);
const source = readFileSync(file).toString("base64");
const [plugin] = Object.values(await import(`data:text/javascript;base64,${source}`));
const prompts = [];
const client = { session: { promptAsync: async (request) => prompts.push(request) } };
const hooks = await plugin({ client, directory: process.cwd() });
"""
DRIVER = """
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
IN_A_SCRIPT = """
const outer = { tool: "execute", sessionID: "s", callID: "call_2" };
const inner = { tool, sessionID: "s", callID: "call_2/1" };
const shown = { output: "what the script returned" };
await hooks["tool.execute.before"](outer, { args: {} });
try {
  await hooks["tool.execute.before"](inner, { args });
  await hooks["tool.execute.after"]({ ...inner, args }, result);
} catch {}
await hooks["tool.execute.after"](outer, shown);
console.log(JSON.stringify([result, shown.output]));
"""
AFTER_A_COMPACTION = """
await hooks.event({ event: { type: "session.compacted", properties: { sessionID: "s" } } });
const results = [{ output: "first" }, { output: "second" }];
for (const each of results) await hooks["tool.execute.after"]({ tool, sessionID: "s" }, each);
console.log(JSON.stringify(results.map((each) => each.output)));
"""
TWO_BREAKS = """
const { writeFileSync } = await import("node:fs");
const message = { id: "m", agent: "build" };
const event = (type) => hooks.event({ event: { type, properties: { sessionID: "s" } } });
for (const path of args) {
  await hooks["chat.message"]({ sessionID: "s" }, { message, parts: [] });
  writeFileSync(path, "");
  if (tool) await event(tool);
  await event("session.idle");
}
console.log(JSON.stringify(prompts));
"""
ANSWER = {"type": "text", "text": "the answer"}
QUERY = ("atlas_impact", {"target": "helper"}, {"content": [ANSWER]})
IN_A_SHELL = ("bash", {"command": "gitnexus impact helper"}, {"output": "the answer"})


@pytest.fixture
def wired(indexed):
    indexed.kit("init", "--yes", "--no-index", "--host", "opencode")
    return indexed


def use(box, *call, driver=DRIVER):
    argv = ["node", "--input-type=module", "-e", LOADER + driver, json.dumps([PLUGIN, *call])]
    return json.loads(box.run(*argv).stdout)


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


def test_in_code_mode_the_model_is_told_and_the_script_gets_the_plain_answer(wired):
    for path, told in ((["src/db.py"], "drift-warning"), (THREE_FILES, "drift-threshold")):
        wired.edit(*path)
        answer, shown = use(wired, "gitnexus_impact", *QUERY[1:], driver=IN_A_SCRIPT)
        assert answer == QUERY[2]
        assert shown.endswith(f"{told}]\n\nwhat the script returned")


def test_the_drift_is_told_again_after_a_compaction_in_the_middle_of_a_turn(wired):
    wired.edit("src/db.py")
    first, second = use(wired, "glob", driver=AFTER_A_COMPACTION)
    assert "behind 1 file" in first
    assert second == "second"


def test_a_turn_that_broke_something_gets_one_more_prompt_unless_it_was_interrupted(wired):
    wired.write("src/job.py", "from src.util import helper\nfrom src.db import connect\n")
    (request,) = use(wired, None, ["src/auth.py", "src/util.py"], driver=TWO_BREAKS)
    assert (request["path"], request["body"]["agent"]) == ({"id": "s"}, "build")
    assert "src/app.py:1" in request["body"]["parts"][0]["text"]
    assert use(wired, "session.error", ["src/db.py"], driver=TWO_BREAKS) == []


def test_the_servers_own_variables_reach_the_guard(wired, tmp_path):
    listed = [{"name": "repo", "path": str(wired.root), "storagePath": str(tmp_path)}]
    (tmp_path / "registry.json").write_text(json.dumps(listed))
    environment = json.dumps({"GITNEXUS_HOME": str(tmp_path)})
    driver = DRIVER.replace("command:", f"environment: {environment}, command:")
    assert "could not be checked" in use(wired, *QUERY, driver=driver)["content"][0]["text"]
