"""Starting a process that outlives its hook, and finding the git process that ran the hook."""

import os
import sys
import time
from typing import NamedTuple

from gitnexus_kit.git.commands import clean_environment

_MOST_ANCESTORS = 12


class Process(NamedTuple):
    pid: int
    parent: int
    name: str
    started_at: float


def start_detached(argv: list[str], lock: str) -> None:
    """Hosts kill a hook's descendants and wait for its pipes, so the process keeps neither.

    Except on Windows, it holds a lock on the file `lock` from now until it ends.
    """
    # Away from the checkout, where `python -m` would import the project's own modules.
    folder, environment = os.path.abspath(os.sep), clean_environment()
    environment.pop("PYTHONPATH", None)
    if sys.platform == "win32":
        import subprocess  # elsewhere a fork does it, and spares each commit this import

        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        null = subprocess.DEVNULL
        subprocess.Popen(
            argv, cwd=folder, env=environment, stdin=null, stdout=null, stderr=null,
            creationflags=flags,
        )  # fmt: skip
    else:
        import fcntl  # Windows has none

        if child := os.fork():
            os.waitpid(child, 0)
            return
        try:
            os.setsid()
            null = os.open(os.devnull, os.O_RDWR)
            for stream in range(3):
                os.dup2(null, stream)
            os.closerange(3, 4096)
            try:
                held = os.open(lock, os.O_RDWR)
                os.set_inheritable(held, True)
                fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                pass  # the file has gone, or its file system has no locks
            if os.fork() == 0:
                os.chdir(folder)
                os.execve(argv[0], argv, environment)
        finally:
            os._exit(0)


def calling_git() -> Process | None:
    """The git command that ran this hook (`pull`, not its `merge`), or a bare `pre-commit run`."""
    parent = process = _describe(os.getppid())
    git = None
    for _ in range(_MOST_ANCESTORS):
        if process is None or (git and process.name != "git"):
            break
        if process.name == "git":
            git = process
        process = _describe(process.parent)
    return git or (parent if "PRE_COMMIT" in os.environ else None)


def is_alive(pid: int) -> bool:
    return _describe(pid) is not None


def _describe(pid: int) -> Process | None:
    """Linux is asked directly. Every commit waits for this, and importing psutil would add half.

    There, psutil's start times are also up to a second early, which hides an edit in that second.
    """
    if pid <= 1:
        return None
    if sys.platform != "linux":
        return _describe_with_psutil(pid)
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            head, _, tail = file.read().rpartition(b") ")
    except OSError:
        return None
    fields = tail.split()
    if not fields:
        return None
    state, parent, start_ticks = fields[0], fields[1], fields[19]  # see proc_pid_stat(5)
    if state == b"Z":
        return None
    # The start is cut down to a clock tick; one more makes it the latest that it can have been.
    since_boot = (int(start_ticks) + 1) / os.sysconf("SC_CLK_TCK")
    age = time.clock_gettime(time.CLOCK_BOOTTIME) - since_boot
    name = os.fsdecode(head.partition(b"(")[2])
    return Process(pid=pid, parent=int(parent), name=name, started_at=time.time() - age)


def _describe_with_psutil(pid: int) -> Process | None:
    import psutil

    try:
        described = psutil.Process(pid)
        name, started_at = described.name().lower().removesuffix(".exe"), described.create_time()
        process = Process(pid=pid, parent=described.ppid(), name=name, started_at=started_at)
        return None if described.status() == psutil.STATUS_ZOMBIE else process
    except (psutil.Error, OSError):
        return None
