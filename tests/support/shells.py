"""Starts a hook's command as Cursor does: in the user's shell, with the payload sent three ways."""

import json
import shutil

from tests.support.tools import tool


def shell_program(name):
    return shutil.which(name) if name in ("sh", "bash") else str(tool(name))


def start_hook(box, command, payload, shell="sh", transport="stdin", **options):
    """The reply; None for a pass. Any other exit status or any complaint fails the test."""
    body = json.dumps(payload)
    line, stdin = {
        "stdin": (command, body),
        "here-document": (f"{command} <<'CURSOR_HOOK_EOF'\n{body}\nCURSOR_HOOK_EOF", ""),
        "pipe": (f"@'\n{body}\n'@ | & {command}", ""),
    }[transport]
    option = "-Command" if shell == "pwsh" else "-lc"
    done = box.run(shell_program(shell), option, line, input=stdin, **options)
    assert done.stderr == ""
    return json.loads(done.stdout) if done.stdout else None
