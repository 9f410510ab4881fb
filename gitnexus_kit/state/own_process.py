"""Runs a part of the kit that a hook must not import, and waits for it."""

from __future__ import annotations

import json
import os
import sys

from gitnexus_kit.git.commands import clean_environment


def run(module: str, root: str, seconds: float) -> list[str]:
    """Gives the lines to show, which the module prints as a JSON list."""
    import subprocess  # most hooks start no process

    # Away from the checkout, where `python -m` would import the project's own modules.
    done = subprocess.run(
        [sys.executable, "-m", module, root],
        cwd=os.path.abspath(os.sep),
        env={key: value for key, value in clean_environment().items() if key != "PYTHONPATH"},
        input=b"",
        capture_output=True,
        timeout=seconds,
        check=True,
    )
    lines: list[str] = json.loads(done.stdout.decode() or "[]")
    return lines
