"""Ends a program that a test started with `start_new_session=True`, children included."""

import contextlib
import os
import signal
import subprocess


def end_process_group(process):
    if os.name == "nt":
        command = ["taskkill", "/T", "/F", "/PID", str(process.pid)]
        subprocess.run(command, capture_output=True, check=False)
    else:
        # macOS answers with PermissionError when only zombies are left.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
