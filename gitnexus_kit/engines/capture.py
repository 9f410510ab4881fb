"""Runs an engine for its output, and leaves none of it behind however the caller ends."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import tempfile

from gitnexus_kit.engines import commands
from gitnexus_kit.engines.indexer import Invocation
from gitnexus_kit.model import KitError
from gitnexus_kit.text import duration, printable, quote

# Our end of the standard input closes however we die, kill -9 too; then the group is killed.
_LIFELINE = 'exec 3<&0 </dev/null; { read _ <&3; kill -9 0; } >/dev/null 2>&1 & exec "$@" 3<&-'


def start(invocation: Invocation, cwd: str, stdout: int, stderr: int) -> subprocess.Popen[bytes]:
    """A process in a group of its own. Pass it to `end` afterwards."""
    lifeline = [] if sys.platform == "win32" else ["/bin/sh", "-c", _LIFELINE, "sh"]
    argv, variables = commands.launch(invocation, cwd)
    if not shutil.which(argv[0]):
        raise KitError(f"the engine's program {quote(invocation.argv[0])} was not found")
    return subprocess.Popen(
        [*lifeline, *argv],
        cwd=invocation.folder or cwd,
        env=variables,
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
    )


def end(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        system = os.path.join(os.environ["SYSTEMROOT"], "System32")  # never the current folder
        subprocess.run(
            [os.path.join(system, "taskkill.exe"), "/F", "/T", "/PID", str(process.pid)],
            capture_output=True,
        )
    else:
        try:
            os.killpg(process.pid, signal.SIGKILL)
        except (ProcessLookupError, PermissionError):
            pass
    process.wait()
    if process.stdin:
        process.stdin.close()


def output_of(invocation: Invocation, cwd: str, time_limit: float) -> bytes:
    # Files, because Node can cut off a large write to a pipe without an error.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = start(invocation, cwd, output.fileno(), errors.fileno())
        try:
            code = process.wait(time_limit)
        except subprocess.TimeoutExpired:
            raise KitError(f"the engine was stopped after {duration(time_limit)}") from None
        finally:
            end(process)
        output.seek(0)
        errors.seek(0)
        if code:
            said = (output.read(300).strip() or errors.read()[-300:]).decode(errors="replace")
            raise KitError(f"the engine exited {code}: {printable(' '.join(said.split()))}")
        return output.read()
