"""Starts a program whose whole process tree ends with this process, even after `kill -9`."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
from typing import Any

if sys.platform == "win32":
    import ctypes

    _EXTENDED_LIMITS = 9
    _KILL_ON_CLOSE = 0x2000

    class Lifeline:
        """A job object, which Windows ends when its last handle is closed."""

        def __init__(self) -> None:
            self._kernel = ctypes.WinDLL("kernel32")
            self._kernel.CreateJobObjectW.restype = ctypes.c_void_p
            self._kernel.OpenProcess.restype = ctypes.c_void_p
            self._job = ctypes.c_void_p(self._kernel.CreateJobObjectW(None, None))
            limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))()
            limits[4] = _KILL_ON_CLOSE
            size = ctypes.sizeof(limits)
            self._kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, limits, size)

        def start(self, argv: list[str], **options: Any) -> subprocess.Popen[bytes]:
            process = subprocess.Popen(argv, creationflags=subprocess.CREATE_NO_WINDOW, **options)
            set_quota_and_terminate = 0x0101
            handle = self._kernel.OpenProcess(set_quota_and_terminate, False, process.pid)
            self._kernel.AssignProcessToJobObject(self._job, ctypes.c_void_p(handle))
            self._kernel.CloseHandle(ctypes.c_void_p(handle))
            return process

        def ask_to_end(self) -> None:
            self.cut()

        def cut(self) -> None:
            self._kernel.TerminateJobObject(self._job, 1)

else:
    # `read` returns when the proxy's end of the pipe closes, whatever closed it.
    _WATCH = "trap '' TERM HUP INT; read -r line; kill -TERM 0; sleep 1; kill -KILL 0"

    class Lifeline:
        """A process group led by a small watcher. Make it before any thread is started."""

        def __init__(self) -> None:
            self._watcher = subprocess.Popen(
                ["/bin/sh", "-c", _WATCH],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env={"PATH": os.pathsep.join([os.defpath, os.environ.get("PATH", "")])},
                preexec_fn=os.setpgrp,
            )

        def start(self, argv: list[str], **options: Any) -> subprocess.Popen[bytes]:
            group = self._watcher.pid
            return subprocess.Popen(argv, preexec_fn=lambda: os.setpgid(0, group), **options)

        def ask_to_end(self) -> None:
            self._signal(signal.SIGTERM)

        def cut(self) -> None:
            self._signal(signal.SIGKILL)
            self._watcher.wait()

        def _signal(self, number: int) -> None:
            # Until the watcher is waited for, no other group can get its id.
            if self._watcher.returncode is None:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._watcher.pid, number)
