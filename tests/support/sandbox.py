"""A scratch repository, driven through git and the kit's installed commands."""

import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

BIN = Path(sys.executable).parent
STANDIN = Path(__file__).with_name("standin.py")
SOURCES = {
    "src/auth.py": "def login(user):\n    return user\n",
    "src/db.py": "def connect():\n    return 1\n",
    "src/app.py": "from src.auth import login\n\n\ndef main():\n    return login('me')\n",
    "src/util.py": "def helper():\n    return 2\n",
    "README.md": "# Sample\n",
}
THREE_FILES = ["src/app.py", "src/auth.py", "src/db.py"]


def wait_until(condition, what="the condition", seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


class Sandbox:
    """Every command inherits os.environ, which the `clean_environment` fixture has replaced."""

    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, files=SOURCES):
        box = cls(root)
        box.root.mkdir(parents=True)
        box.git("init", "-q", "-b", "main")
        for path, content in files.items():
            box.write(path, content)
        if files:
            box.commit()
        return box

    @property
    def state(self):
        return Path(self.git("rev-parse", "--absolute-git-dir")) / "gitnexus-kit"

    def run(self, *argv, check=True, env=None, cwd=None, input=""):
        done = subprocess.run(
            [str(word) for word in argv],
            cwd=cwd or self.root,
            env={**os.environ, **(env or {})},
            input=input,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=600,
        )
        assert not check or done.returncode == 0, f"{argv}\n{done.stdout}\n{done.stderr}"
        return done

    def git(self, *arguments, **options):
        return self.run("git", *arguments, **options).stdout.strip()

    def kit(self, *arguments, **options):
        return self.run(BIN / "gitnexus-kit", *arguments, **options)

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def edit(self, *paths, text="# edited\n"):
        for path in paths:
            with open(self.root / path, "a") as file:
                file.write(text)

    def commit(self, message="change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def configure(self, **settings):
        """Adds to the per-clone settings."""
        common = self.root / self.git("rev-parse", "--git-common-dir")
        file = common / "gitnexus-kit" / "config.yaml"
        file.parent.mkdir(exist_ok=True)
        before = json.loads(file.read_text()) if file.exists() else {}
        file.write_text(json.dumps({**before, **settings}))

    def use_standin(self):
        """Makes the stand-in the engine, and builds an index with it."""
        self.configure(engineCommand=[sys.executable, "-IS", str(STANDIN)])
        self.index()

    def index(self):
        """Indexes with the stand-in, as a user would without the kit."""
        self.run(sys.executable, "-IS", STANDIN, "analyze", "--force", "--unlogged")

    def instruct_standin(self, **faults):
        (Path.home() / "standin.json").write_text(json.dumps(faults))

    def standin_runs(self):
        log = Path.home() / "standin.log"
        written = log.read_text() if log.exists() else ""
        return [json.loads(line) for line in written.split("\n")[:-1]]  # a run may be mid-line

    def status(self, **options):
        return json.loads(self.kit("status", "--json", **options).stdout)

    def events(self):
        lines = [f.read_text() for f in sorted(self.state.glob("events*.jsonl"))]
        return [json.loads(line) for line in "".join(lines).splitlines() if line]

    def count(self, counter):
        return sum(counter in event.get("counters", ()) for event in self.events())

    def settle(self):
        """Waits for background refreshes to end."""
        wait_until(lambda: not self.status()["refresh"]["running"], "the refresh to end")

    def hook(self, host, payload, command=None, **options):
        """The reply of the guard, or of an installed hook `command`; None for a pass."""
        command = command or shlex.join([str(BIN / "gitnexus-kit-guard"), host])
        body = payload if isinstance(payload, str) else json.dumps(payload)
        done = self.run("sh", "-c", command, input=body, **options)
        assert done.stderr == ""
        return json.loads(done.stdout) if done.stdout else None

    def guard_imports(self, payload):
        """The modules that the guard imports when started as hooks start it, and its reply."""
        code = "from gitnexus_kit.guard.entry import main; main()"
        argv = [BIN / "python", "-X", "importtime", "-Ic", code, "claude"]
        done = self.run(*argv, input=json.dumps(payload))
        lines = done.stderr.partition("| site\n")[2].splitlines()
        assert lines
        return {line.rpartition("|")[2].strip() for line in lines}, done.stdout

    def claude_payload(self, tool, arguments, event="PreToolUse", **fields):
        return {
            "session_id": "session",
            "cwd": str(self.root),
            "hook_event_name": event,
            "tool_name": tool,
            "tool_input": arguments,
            **fields,
        }

    def claude(self, tool, arguments, env=None, **fields):
        """What the guard tells Claude Code: ("pass" | "warn" | "block", message)."""
        reply = self.hook("claude", self.claude_payload(tool, arguments, **fields), env=env)
        if reply is None:
            return "pass", ""
        output = reply["hookSpecificOutput"]
        if "permissionDecision" not in output:
            return "warn", output["additionalContext"]
        assert output["permissionDecision"] == "deny"
        return "block", output["permissionDecisionReason"]

    def whole_call(self, tool, arguments, answer="an answer", host="claude", **fields):
        """The action and all that the host's model is told beside the answer, by both hooks."""
        env, told = fields.pop("env", None), []
        for more in ({}, {"event": "PostToolUse", "tool_response": answer}):
            reply = self.hook(host, self.claude_payload(tool, arguments, **fields, **more), env=env)
            output = reply["hookSpecificOutput"] if reply else {}
            if "permissionDecision" in output:
                return "block", output["permissionDecisionReason"]
            told += filter(None, [output.get("additionalContext")])
        return "warn" if told else "pass", "\n".join(told)

    def ask(self, tool="impact", **arguments):
        return self.claude(f"mcp__gitnexus__{tool}", arguments or {"target": "helper"})

    def wait_for_runs(self, number):
        """Waits until the stand-in has read the files for this many runs."""
        wait_until(lambda: len(self.standin_runs()) >= number, f"run {number} of the stand-in")
        return self.standin_runs()[number - 1]

    def start_kit(self, *arguments):
        argv = [BIN / "gitnexus-kit", *arguments]
        return subprocess.Popen(argv, cwd=self.root, stdout=subprocess.PIPE, text=True)
