"""Starts a program whose whole process tree ends with this process, even after `kill -9`."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import threading
from typing import Any

if sys.platform == "win32":
    import ctypes

    _EXTENDED_LIMITS = 9
    _KILL_ON_CLOSE = 0x2000

    class ProcessTree(subprocess.Popen[bytes]):
        """In a job object, which Windows ends when its last handle is closed."""

        def __init__(
            self, argv: list[str], grace: bool = False, low: bool = False, **options: Any
        ) -> None:
            flags = subprocess.CREATE_NO_WINDOW
            if low:
                flags |= subprocess.BELOW_NORMAL_PRIORITY_CLASS
            super().__init__(argv, creationflags=flags, **options)
            self._kernel = ctypes.WinDLL("kernel32")
            self._kernel.CreateJobObjectW.restype = ctypes.c_void_p
            self._kernel.OpenProcess.restype = ctypes.c_void_p
            self._job = ctypes.c_void_p(self._kernel.CreateJobObjectW(None, None))
            limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))()
            limits[4] = _KILL_ON_CLOSE
            size = ctypes.sizeof(limits)
            self._kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, limits, size)
            set_quota_and_terminate = 0x0101
            handle = self._kernel.OpenProcess(set_quota_and_terminate, False, self.pid)
            self._kernel.AssignProcessToJobObject(self._job, ctypes.c_void_p(handle))
            self._kernel.CloseHandle(ctypes.c_void_p(handle))

        def ask_to_end(self) -> None:
            self.end()

        def end(self) -> None:
            self._kernel.TerminateJobObject(self._job, 1)
            self.wait()

else:
    # The second `read` returns when our end of the pipe closes, whatever closed it.
    _WATCH = 'read -r group || exit; read -r line; %s kill -s KILL -- "-$group"'
    _LOW_PRIORITY = 10
    _GRACE = 'kill -s TERM -- "-$group" || exit; sleep 1;'

    class ProcessTree(subprocess.Popen[bytes]):
        """In a session of its own, beside a small watcher. Call `end` afterwards.

        With `grace`, the watcher asks the tree to end a second before it kills it.
        `low` lowers its priority.
        """

        def __init__(
            self, argv: list[str], grace: bool = False, low: bool = False, **options: Any
        ) -> None:
            self._signalling = threading.Lock()
            self._watcher = subprocess.Popen(
                ["/bin/sh", "-c", _WATCH % (_GRACE if grace else "")],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env={"PATH": os.pathsep.join([os.defpath, os.environ.get("PATH", "")])},
                start_new_session=True,
            )
            assert self._watcher.stdin
            try:
                super().__init__(argv, start_new_session=True, **options)
            except OSError:
                self._watcher.communicate()
                raise
            self._watcher.stdin.write(b"%d\n" % self.pid)
            if low:
                with contextlib.suppress(OSError):  # it has ended, or is lower already
                    os.setpriority(os.PRIO_PGRP, self.pid, _LOW_PRIORITY)

        def ask_to_end(self) -> None:
            with self._signalling:
                self._signal(signal.SIGTERM)

        def end(self) -> None:
            """Any thread may call it, any number of times."""
            with self._signalling:
                self._signal(signal.SIGKILL)
                with self._watcher:
                    self._watcher.kill()
            self.wait()

        def _signal(self, number: int) -> None:
            if self._watcher.returncode is None:  # after `end`, another group may get this id
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(self.pid, number)
