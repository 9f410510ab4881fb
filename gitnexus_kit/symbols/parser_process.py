"""The parser in a child process, so that native code which crashes or hangs costs one file."""

from __future__ import annotations

import _thread
import marshal
import os
import sys
import time

from gitnexus_kit.symbols import outline
from gitnexus_kit.symbols.outline import NoOutline, Outline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import IO, Any

    # Where requests go, where replies come from, and how to end it.
    Child = tuple[IO[bytes], IO[bytes], Callable[[], object]]

_SIGKILL = 9
_SERVE = (
    "import sys; sys.path[:] = sys.argv[1:]; from gitnexus_kit.symbols.parser_process import serve;"
    "serve(sys.stdin.buffer, sys.stdout.buffer)"
)


class ParserProcess:
    """Starts with the first file, and again after a file that ended it."""

    def __init__(self) -> None:
        self._child: Child | None = None

    def __enter__(self) -> ParserProcess:
        return self

    def __exit__(self, *_: object) -> None:
        self._end()

    def outline(self, language: str, content: bytes, seconds: float) -> Outline | NoOutline:
        if seconds <= 0:
            return NoOutline(reason="slow")
        began = time.monotonic()
        try:
            self._child = self._child or (_forked() if _can_fork() else _spawned())
            _send(self._child[0], (language, content, seconds))
            return outline.restored(*_receive(self._child[1]))
        except (OSError, EOFError):
            self._end()
            return NoOutline(reason="slow" if time.monotonic() - began >= seconds else "crashed")

    def _end(self) -> None:
        if self._child is None:
            return
        (requests, replies, end), self._child = self._child, None
        for step in (end, requests.close, replies.close):
            try:
                step()
            except OSError:
                pass


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """The child's life. It ends itself when its time is up, even if the parent is gone."""
    try:
        while True:
            language, content, seconds = _receive(requests)
            _die_after(seconds)
            from gitnexus_kit.symbols import parsing

            result = parsing.outline_of(language, content)
            _die_after(0)
            _send(replies, outline.flattened(result))
    finally:
        os._exit(0)


def _can_fork() -> bool:
    """A fork saves an interpreter's start. Threads and macOS's libraries do not survive one."""
    return sys.platform == "linux" and not _thread._count()


def _forked() -> Child:
    (child_reads, parent_writes), (parent_reads, child_writes) = os.pipe(), os.pipe()
    ends = open(child_reads, "rb"), open(child_writes, "wb")  # noqa: SIM115
    requests, replies = open(parent_writes, "wb"), open(parent_reads, "rb")  # noqa: SIM115
    with ends[0], ends[1]:
        pid = os.fork()
        if pid == 0:
            try:
                requests.close()
                replies.close()
                # What a dying parser prints must not get into a hook's answer.
                nowhere = os.open(os.devnull, os.O_WRONLY)
                os.dup2(nowhere, 1)
                os.dup2(nowhere, 2)
                serve(*ends)
            finally:
                os._exit(1)

    def end() -> None:
        os.kill(pid, _SIGKILL)
        os.waitpid(pid, 0)

    return requests, replies, end


def _spawned() -> Child:
    import subprocess

    # Never from the working folder, where the user's files could pass for modules.
    folders = [folder for folder in sys.path if os.path.isabs(folder)]
    folders.append(os.path.dirname(os.path.dirname(os.path.dirname(__file__))))
    child = subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _SERVE, *folders],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )

    def end() -> None:
        child.kill()
        child.wait()

    assert child.stdin and child.stdout
    return child.stdin, child.stdout, end


def _die_after(seconds: float) -> None:
    """Works while native code holds the interpreter. 0 calls it off."""
    if sys.platform == "win32":
        import faulthandler

        faulthandler.cancel_dump_traceback_later()
        if seconds:
            faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        import signal

        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _send(pipe: IO[bytes], value: Any) -> None:
    data = marshal.dumps(value)
    pipe.write(len(data).to_bytes(4, "big") + data)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> Any:
    """Raises EOFError if the other side has ended."""
    return marshal.loads(pipe.read(int.from_bytes(pipe.read(4), "big")))
