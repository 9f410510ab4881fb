"""Runs an engine for its output, and leaves none of it behind however the caller ends."""

from __future__ import annotations

import shutil
import subprocess
import tempfile

from gitnexus_kit.engines import commands
from gitnexus_kit.engines.indexer import Invocation
from gitnexus_kit.model import KitError
from gitnexus_kit.process_tree import ProcessTree
from gitnexus_kit.text import duration, printable, quote


def start(invocation: Invocation, cwd: str, stdout: int, stderr: int) -> ProcessTree:
    argv, variables = commands.launch(invocation, cwd)
    if not shutil.which(argv[0]):
        raise KitError(f"the engine's program {quote(invocation.argv[0])} was not found")
    return ProcessTree(
        argv,
        cwd=invocation.folder or cwd,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        stderr=stderr,
        low=invocation.is_background,
    )


def output_of(invocation: Invocation, cwd: str, time_limit: float) -> bytes:
    # Files, because Node can cut off a large write to a pipe without an error.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = start(invocation, cwd, output.fileno(), errors.fileno())
        try:
            code = process.wait(time_limit)
        except subprocess.TimeoutExpired:
            raise KitError(f"the engine was stopped after {duration(time_limit)}") from None
        finally:
            process.end()
        output.seek(0)
        errors.seek(0)
        if code:
            said = (output.read(300).strip() or errors.read()[-300:]).decode(errors="replace")
            raise KitError(f"the engine exited {code}: {printable(' '.join(said.split()))}")
        return output.read()
