"""The parser in a child process, so that native code which crashes or hangs costs one file."""

from __future__ import annotations

import _thread
import contextlib
import os
import sys
import time
from collections.abc import Callable
from typing import IO, ClassVar, NamedTuple

from gitnexus_kit.symbols.outline import NoOutline

_SIGKILL = 9
_HEAD_BYTES = 4
_SECONDS_TO_GET_READY = 30
_SERVE = (
    "import sys; sys.path[:] = sys.argv[1:]; from gitnexus_kit.symbols.parser_process import serve;"
    "serve(sys.stdin.buffer, sys.stdout.buffer)"
)


class Child(NamedTuple):
    requests: IO[bytes]
    replies: IO[bytes]
    end: Callable[[], object]


class ParserProcess:
    """Starts with the first file, and again after a file that ended it."""

    # A process that lives long sets this, and so keeps one idle child for its next question.
    # The child ends with it, when its pipe closes.
    keeps_one = False
    _idle: ClassVar[list[Child]] = []

    def __init__(self) -> None:
        self._child: Child | None = None
        self._until = 0.0

    def offer_same(self, language: str, before: bytes, after: bytes, seconds: float) -> bool:
        """As `offers.are_same`. It is false if the parser fails."""
        self.ask(language, [before, after], seconds)
        return self.reply() == str(True)

    def ask(self, language: str, contents: list[bytes], seconds: float) -> None:
        """The child works while its parent asks others. A question with files needs one `reply`."""
        self._until = time.monotonic() + seconds
        if seconds <= 0:
            self.end()
            return
        for _ in range(2):  # a child that has died while it was idle is not this file's fault
            try:
                if self._child is None:
                    self._child = self._idle_child() or (_forked() if _can_fork() else _spawned())
                _send(self._child.requests, f"{language} {seconds} {len(contents)}".encode())
                for content in contents:
                    _send(self._child.requests, content)
                return
            except OSError:
                self.end()

    def reply(self) -> str | NoOutline:
        """For one file, its outline as JSON."""
        if self._child:
            with contextlib.suppress(OSError, EOFError):
                return _receive(self._child.replies).decode()
        self.end()
        return NoOutline.SLOW if time.monotonic() >= self._until else NoOutline.CRASHED

    def hand_on(self, language: str) -> None:
        """In place of `end`, when outlines will soon be needed. Meanwhile the child gets ready."""
        if self._child and not self._idle:
            self.ask(language, [], _SECONDS_TO_GET_READY)
        self._keep_idle()
        self.end()

    def release(self) -> None:
        """When every file has been answered."""
        if self.keeps_one:
            self._keep_idle()
        self.end()

    def _keep_idle(self) -> None:
        if self._child and not self._idle:
            self._idle.append(self._child)
            self._child = None

    def _idle_child(self) -> Child | None:
        try:
            return self._idle.pop()
        except IndexError:  # asking first would race with other threads
            return None

    def end(self) -> None:
        if self._child is None:
            return
        child, self._child = self._child, None
        for step in (child.end, child.requests.close, child.replies.close):
            with contextlib.suppress(OSError):
                step()


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """The child's life. It ends itself when its time is up, even if the parent is gone."""
    try:
        while True:
            language, seconds, number = _receive(requests).decode().split()
            contents = [_receive(requests) for _ in range(int(number))]
            _die_after(float(seconds))
            # Without a file, an empty one is outlined for the sake of compiling the query.
            reply = _reply(language, contents or [b""])
            _die_after(0)
            if contents:
                _send(replies, reply.encode())
    finally:
        os._exit(0)


def _reply(language: str, contents: list[bytes]) -> str:
    """One file is outlined, and two are compared. Only this process loads tree-sitter."""
    if len(contents) == 2:
        from gitnexus_kit.symbols import offers

        return str(offers.are_same(language, *contents))
    from gitnexus_kit.symbols import parsing, stored_outline

    return stored_outline.to_json(parsing.outline_of(language, *contents))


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

    return Child(requests, replies, end)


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
    return Child(child.stdin, child.stdout, end)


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


def _send(pipe: IO[bytes], data: bytes) -> None:
    pipe.write(len(data).to_bytes(_HEAD_BYTES, "big") + data)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    """Raises EOFError if the other side has ended."""
    head = pipe.read(_HEAD_BYTES)
    length = int.from_bytes(head, "big")
    data = pipe.read(length)
    if len(head) < _HEAD_BYTES or len(data) < length:
        raise EOFError
    return data
