"""The quickstart's demonstration: the real engine and the installed hook, in a scratch copy."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
KIT = Path(sys.executable).with_name("gitnexus-kit")
EDITED = ("gitnexus_kit/text.py", "gitnexus_kit/model.py", "gitnexus_kit/resources.py")
SYMBOL = "added_by_the_demo"
QUESTIONS = {
    "gitnexus": ("impact", {"target": SYMBOL, "direction": "upstream"}),
    "graphify": ("get_node", {"label": SYMBOL}),
}


def step(title: str) -> None:
    print(f"\n== {title}", flush=True)


def kit(*arguments: str) -> None:
    print(f"$ gitnexus-kit {' '.join(arguments)}", flush=True)
    if subprocess.call([KIT, *arguments], stdin=subprocess.DEVNULL):
        sys.exit("The demonstration stops here; the reason is above.")


def make_scratch_copy(scratch: Path) -> None:
    left_out = shutil.ignore_patterns(".*", "__pycache__", "dist", "graphify-out")
    shutil.copytree(CHECKOUT, scratch / "demo", ignore=left_out)
    os.chdir(scratch / "demo")
    for name in [name for name in os.environ if name.startswith(("GIT_", "GITNEXUS_STORAGE_"))]:
        del os.environ[name]
    # The copy stays out of the user's registry and settings, and refreshes only when told.
    os.environ.update(
        CLAUDE_CONFIG_DIR=str(scratch / "claude"),
        GITNEXUS_HOME=str(scratch / "gitnexus"),
        GIT_CONFIG_GLOBAL=os.devnull,
        GITNEXUS_KIT_AUTO_REFRESH="false",
        XDG_STATE_HOME=str(scratch / "state"),
        GITNEXUS_KIT_EMBEDDINGS="false",
        GITNEXUS_LBUG_EXTENSION_INSTALL="load-only",
    )
    git("init -q -b main", "add -A", "commit -q -m demo")


def git(*commands: str) -> None:
    author = ["-c", "user.name=Demo", "-c", "user.email=demo@example.invalid"]
    for command in commands:
        subprocess.run(["git", *author, *command.split()], check=True)


def forget_cached_indexes(scratch: Path) -> None:
    listed = json.loads(subprocess.check_output([KIT, "cache", "list", "--json"]))
    for entry in listed["entries"]:
        if entry.get("builtIn") == str(scratch / "demo"):
            shutil.rmtree(Path(listed["folder"], entry["name"]))


def guard_says(engine: str, mode: str = "block", answer: str = "") -> str:
    """Asks the hook that `init` wired, as Claude Code does before a call, or after its answer."""
    hooks = json.loads(Path(".claude/settings.local.json").read_text())["hooks"]
    tool, arguments = QUESTIONS[engine]
    event = "PostToolUse" if answer else "PreToolUse"
    payload = {
        "hook_event_name": event,
        "cwd": os.getcwd(),
        "tool_name": f"mcp__{engine}__{tool}",
        "tool_input": arguments,
        "tool_response": [{"type": "text", "text": answer}] if answer else None,
    }
    command = hooks[event][0]["hooks"][0]["command"]
    os.environ["GITNEXUS_KIT_MODE"] = mode
    reply = subprocess.check_output(command, shell=True, input=json.dumps(payload), text=True)
    said = json.loads(reply)["hookSpecificOutput"] if reply else {}
    if repaired := said.get("updatedMCPToolOutput"):
        return repaired[0]["text"]
    return said.get("permissionDecisionReason") or said.get("additionalContext", "")


def server_answer(engine: str) -> str:
    user_file = Path(os.environ["CLAUDE_CONFIG_DIR"], ".claude.json")
    projects = json.loads(user_file.read_text())["projects"]
    entry = projects[Path.cwd().as_posix()]["mcpServers"][engine]
    tool, arguments = QUESTIONS[engine]
    client = {"name": "demo", "version": "0"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    with subprocess.Popen(
        [entry["command"], *entry["args"]],
        env={**os.environ, **entry.get("env", {})},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as server:

        def send(**message: object) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def request(number: int, method: str, params: object) -> dict:
            send(id=number, method=method, params=params)
            return next(r for r in map(json.loads, server.stdout) if r.get("id") == number)

        request(1, "initialize", hello)
        send(method="notifications/initialized")
        reply = request(2, "tools/call", {"name": tool, "arguments": arguments})
        server.terminate()
    return reply["result"]["content"][0]["text"]


def demonstrate() -> None:
    engine = "gitnexus" if shutil.which("npm") or shutil.which("gitnexus") else "graphify"
    step("Guarding a scratch copy of this repository, without embeddings")
    kit("init", "--yes", "--host", "claude", "--engine", engine)
    kit("status")

    step(f"On a branch, editing three files; the first gets the function {SYMBOL}")
    git("checkout -q -b topic")
    additions = (f"def {SYMBOL}(): ...\n\n\ndef its_caller():\n    {SYMBOL}()", "# edit", "# edit")
    for path, addition in zip(EDITED, additions, strict=True):
        with open(path, "a") as file:
            file.write(f"\n\n{addition}\n")
    kit("status")

    step("An agent asks the graph about it, and is told")
    print(guard_says(engine) or sys.exit("The stale query was not blocked."))

    step("With `mode: live` the call goes through at once, and its answer is corrected")
    corrected = guard_says(engine, "live") or guard_says(engine, "live", server_answer(engine))
    print("\n".join(corrected.splitlines()[:16]))
    if "its_caller" not in corrected:
        sys.exit("The stale query was not corrected.")

    step("Refreshing, which the hook would have started by itself")
    kit("refresh")

    step("The agent asks again, and the graph answers")
    answer = guard_says(engine) or server_answer(engine)
    print("\n".join(answer.splitlines()[:8]))
    if EDITED[0] not in answer or SYMBOL not in answer:
        sys.exit("The new symbol was not found.")

    step("What the branch changes")
    git("commit -q -a -m edits")
    kit("impact")

    step("Back on main, whose index comes from the cache")
    git("checkout -q main")
    kit("refresh")

    step("What the kit did")
    kit("scorecard")
    print("\nTo guard a repository of your own: scripts/quickstart PATH")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="gitnexus-kit-demo-") as folder:
        try:
            make_scratch_copy(Path(folder).resolve())
            demonstrate()
        finally:
            os.chdir(CHECKOUT)
            forget_cached_indexes(Path(folder).resolve())
