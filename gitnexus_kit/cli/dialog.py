"""Questions and wrapped prose, for the commands that talk with a person."""

from __future__ import annotations

import shutil
import sys
import textwrap

import click


def can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


def tell(text: str, indent: str = "") -> None:
    click.echo(wrapped(text, indent))


def ask(question: str, default: bool) -> bool:
    return click.confirm(wrapped(question), default=default)


def wrapped(text: str, indent: str = "") -> str:
    """Piped text keeps one statement to a line. Paths and commands are never cut."""
    if not sys.stdout.isatty():
        return indent + text
    return textwrap.fill(
        text,
        width=min(max(shutil.get_terminal_size().columns, 40), 100) - 1,  # a terminal may report 0
        initial_indent=indent,
        subsequent_indent=" " * len(indent),
        break_long_words=False,
        break_on_hyphens=False,
    )
