"""Play a coding agent in the current repository, without a model.

It calls the hooks and the graph server that `gitnexus-kit init --host claude` wired, in the
order in which Claude Code does, and prints what the model would be given.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

HOOKS_FILE = Path(".claude/settings.local.json")
NOT_WIRED = "Run this in the root of a repository, after `gitnexus-kit init --host claude`."


def run_hook(event: str, **fields: object) -> dict:
    """The hook's reply, which is empty if it has nothing to say."""
    try:
        command = json.loads(HOOKS_FILE.read_text())["hooks"][event][0]["hooks"][0]["command"]
    except (FileNotFoundError, KeyError):
        sys.exit(f"{HOOKS_FILE} has no {event} hook. {NOT_WIRED}")
    payload = {"hook_event_name": event, "session_id": "played", "cwd": os.getcwd(), **fields}
    reply = subprocess.check_output(command, shell=True, input=json.dumps(payload), text=True)
    return json.loads(reply or "{}")


def server_entry(engine: str) -> dict:
    user_file = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    try:
        projects = json.loads(user_file.read_text())["projects"]
        return projects[Path.cwd().as_posix()]["mcpServers"][engine]
    except (FileNotFoundError, KeyError):
        sys.exit(f"{user_file} has no {engine} server for this folder. {NOT_WIRED}")


def ask_server(engine: str, tool: str, arguments: dict) -> str:
    """The engine's own answer, which no hook has seen."""
    entry = server_entry(engine)
    client = {"name": "played", "version": "0"}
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
            for reply in map(json.loads, server.stdout):
                if reply.get("id") == number:
                    return reply
            sys.exit(f"The {engine} server gave no answer. `gitnexus-kit doctor` says why.")

        request(1, "initialize", hello)
        send(method="notifications/initialized")
        reply = request(2, "tools/call", {"name": tool, "arguments": arguments})
        server.terminate()
    return reply["result"]["content"][0]["text"]


def ask(engine: str, tool: str, arguments: dict) -> str:
    """What the model gets for one graph call: a block, or the answer with the kit's messages."""
    call = {"tool_name": f"mcp__{engine}__{tool}", "tool_input": arguments}
    before = run_hook("PreToolUse", **call).get("hookSpecificOutput", {})
    if before.get("permissionDecision") == "deny":
        return f"Blocked: {before['permissionDecisionReason']}"
    answer = [{"type": "text", "text": ask_server(engine, tool, arguments)}]
    after = run_hook("PostToolUse", **call, tool_response=answer).get("hookSpecificOutput", {})
    parts = [before.get("additionalContext"), after.get("additionalContext")]
    parts += [block["text"] for block in after.get("updatedMCPToolOutput", answer)]
    return "\n".join(filter(None, parts))


def end_turn() -> str:
    reply = run_hook("Stop")
    if reply.get("decision") == "block":
        return f"Kept going: {reply['reason']}"
    return reply.get("systemMessage", "The turn has ended.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="agent", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    callers = commands.add_parser("who-calls", help="call GitNexus's `impact` on a symbol")
    callers.add_argument("name")
    callers.add_argument("--without-kit", action="store_true", help="skip the hooks")
    commands.add_parser("start-turn", help="as when you send the agent a prompt")
    commands.add_parser("end-turn", help="as when the agent wants to stop")
    options = parser.parse_args()

    if options.command == "start-turn":
        reply = run_hook("UserPromptSubmit", prompt="")
        print(reply.get("hookSpecificOutput", {}).get("additionalContext", "A turn has begun."))
    elif options.command == "end-turn":
        print(end_turn())
    else:
        send = ask_server if options.without_kit else ask
        print(send("gitnexus", "impact", {"target": options.name, "direction": "upstream"}))


if __name__ == "__main__":
    main()
