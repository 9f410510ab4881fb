"""Ways in which the real GitNexus leaves a wrong index. tests/scenarios has the early stop."""

import hashlib
import json
import os
import shutil
import time
from pathlib import Path

import pytest

from gitnexus_kit import api
from tests.support.embedding_endpoint import EmbeddingEndpoint
from tests.support.mcp_client import McpClient
from tests.support.sandbox import Sandbox, wait_until
from tests.support.tools import tool

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("real_gitnexus")]
CALLS = "MATCH (a)-[r:CodeRelation {type: 'CALLS'}]->(b) RETURN b.filePath"
# Saves a file at the worst moment: GitNexus has read it for parsing, and has yet to hash it.
EDIT_AFTER_FIRST_READ = r"""
const fs = require("fs");
const read = fs.promises.readFile;
fs.promises.readFile = async (path, ...rest) => {
  const content = await read(path, ...rest);
  if (String(path).endsWith("src/db.py") && !String(content).includes("late")) {
    fs.appendFileSync(path, "\ndef late():\n    return 2\n");
  }
  return content;
};
require("module").syncBuiltinESMExports();
"""
# Holds GitNexus at its start for as long as ~/hold exists, and says so there.
HOLD_AT_START = """
const fs = require("fs"), hold = `${process.env.HOME}/hold`;
if (process.argv.includes("analyze") && fs.existsSync(hold)) fs.writeFileSync(hold, "held");
while (process.argv.includes("analyze") && fs.existsSync(hold)) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
}
"""


def metadata(box):
    return json.loads((box.root / ".gitnexus/gitnexus.json").read_text())


def refresh_from_a_hook(box):
    box.claude("", {}, event="Stop", env={"PATH": "/usr/bin:/bin"})
    box.settle()
    assert box.status()["refresh"]["lastError"] is None
    box.kit("status", "--check")


def test_a_new_path_alias_and_an_edit_during_a_run_get_full_rebuilds(tmp_path, monkeypatch):
    def alias(folder):
        return json.dumps({"compilerOptions": {"baseUrl": ".", "paths": {"@x/*": [f"{folder}/*"]}}})

    files = {f"{folder}/f.ts": "export function f() { return 1; }\n" for folder in ("one", "two")}
    files["main.ts"] = "import { f } from '@x/f';\nexport function main() { return f(); }\n"
    box = Sandbox.create(tmp_path / "repo", {**files, "tsconfig.json": alias("one")})
    box.configure(embeddings=False, autoRefresh=False)
    box.kit("refresh")
    box.write("tsconfig.json", alias("two"))
    assert box.status()["drift"]["changed"] == ["tsconfig.json"]

    hold = box.write(tmp_path / "home/hold", "")
    monkeypatch.setenv("NODE_OPTIONS", f"--require {box.write('../hold.cjs', HOLD_AT_START)}")
    refresh = box.start_kit("refresh")
    wait_until(hold.read_text, "the run to start")
    box.edit("one/f.ts", text="export function late() { return 2; }\n")
    hold.unlink()
    output = refresh.communicate()[0]
    assert refresh.returncode == 0
    assert "Changed meanwhile: one/f.ts" in output
    assert "two/f.ts" in box.run("gitnexus", "cypher", CALLS).stdout
    assert "Function:one/f.ts:late" in box.run("gitnexus", "context", "late").stdout


def test_a_new_hash_beside_old_symbols_is_never_fresh(box, tmp_path):
    box.configure(embeddings=False, autoRefresh=False)
    (tmp_path / "edit.cjs").write_text(EDIT_AFTER_FIRST_READ)
    box.kit("refresh", "--background", env={"NODE_OPTIONS": f"--require {tmp_path}/edit.cjs"})
    box.settle()
    on_disk = hashlib.sha256((box.root / "src/db.py").read_bytes()).hexdigest()
    assert metadata(box)["fileHashes"]["src/db.py"] == on_disk
    assert "not found" in box.run("gitnexus", "context", "late", check=False).stdout

    assert box.status()["drift"]["changed"] == ["src/db.py"]
    assert box.ask("context", name="late")[0] == "block"
    box.kit("refresh")
    assert "Function:src/db.py:late" in box.run("gitnexus", "context", "late").stdout
    assert box.ask("context", name="late") == ("pass", "")


def test_embeddings_are_cured_and_survive_with_the_pdg_layer(box):
    # This HOME has no model and downloads are off, so the first attempt fails.
    assert "without embeddings" in box.kit("refresh", "--pdg", "--embeddings").stdout
    assert (box.status()["state"], box.status()["embeddings"]["state"]) == ("fresh", "missing")

    with EmbeddingEndpoint() as endpoint, EmbeddingEndpoint() as stranger:
        box.kit("refresh", env=endpoint.env)
        vectors = box.status()["embeddings"]
        assert vectors["state"] == "complete"
        assert "login" in json.dumps(endpoint.requests)

        rc = {"embeddings": 0, "embeddingBaseUrl": stranger.url, "embeddingModel": "other"}
        box.write(".gitnexusrc", json.dumps(rc))
        box.write("src/more.py", "def added_later():\n    return 1\n")
        refresh_from_a_hook(box)
        assert "added_later" in json.dumps(endpoint.requests)
        assert box.status()["embeddings"]["count"] > vectors["count"]

        # With no endpoint that a foreground refresh has used, even a full rebuild sends nothing.
        vectors, sent = box.status()["embeddings"], len(endpoint.requests)
        (box.state / "gitnexus/embedding.json").unlink()
        box.write("tsconfig.json", "{}")
        box.write("src/secret.py", "def never_sent():\n    return 1\n")
        refresh_from_a_hook(box)
        assert (len(endpoint.requests), stranger.requests) == (sent, [])
        assert box.status()["embeddings"] == {**vectors, "state": "partial"}
    assert "pdg" in metadata(box)


@pytest.mark.optin
def test_a_local_model_embeds_in_the_foreground_and_from_a_hook(box):
    # GitNexus looks for one name only. Any model of the same width can stand in that place.
    place = Path.home() / ".cache/huggingface/Snowflake/snowflake-arctic-embed-xs"
    shutil.copytree(tool("embedding-model"), place)
    assert "download" not in box.kit("refresh").stdout
    vectors = box.status()["embeddings"]
    assert (vectors["state"], vectors["lastError"]) == ("complete", None)

    box.write("src/outbox.py", "def send_email(recipient):\n    return recipient\n")
    refresh_from_a_hook(box)
    assert box.status()["embeddings"] == {**vectors, "count": vectors["count"] + 1}
    found = json.loads(box.run("gitnexus", "query", "mail a message").stdout)["definitions"]
    assert found[0]["name"] == "send_email"


def test_a_running_server_never_answers_from_the_old_graph(box):
    box.configure(embeddings=False, autoRefresh=False, mode="warn")
    box.kit("refresh")
    with McpClient(["gitnexus", "mcp"], box.root, dict(os.environ)) as server:
        box.edit("src/db.py", text="\n\ndef brand_new():\n    return 1\n")
        refresh = box.start_kit("refresh", "--full")
        while True:  # queries up to the very end of the run, which make the server slow to look
            was_fresh = api.check_freshness(box.root).state == "fresh"
            box.ask()
            answer = server.call("context", name="brand_new")
            if was_fresh:
                break
            assert refresh.poll() in (None, 0)
            time.sleep(0.3)
        refresh.communicate()
    assert "Function:src/db.py:brand_new" in answer
    assert any(event.get("waited") for event in box.events())
