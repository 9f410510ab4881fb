"""Runs a command of the kit as a person at a terminal does."""

import os
import subprocess

from tests.support.sandbox import BIN


def at_terminal(box, *arguments, answers):
    """What the terminal showed, with its line breaks as spaces."""
    import pty  # absent on Windows

    keyboard, terminal = pty.openpty()
    os.write(keyboard, answers.encode() + b"\x04")  # one question too many ends the command
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen([BIN / "gitnexus-kit", *arguments], cwd=box.root, **streams) as process:
        os.close(terminal)
        shown = b""
        try:
            while chunk := os.read(keyboard, 4096):
                shown += chunk
        except OSError:
            pass  # how Linux says that the command has closed the terminal
    os.close(keyboard)
    assert process.returncode == 0, shown
    return " ".join(shown.decode().split())
