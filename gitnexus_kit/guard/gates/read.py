"""The read gate: a long source file that is read whole."""

from __future__ import annotations

from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.guard.gates.base import DATA_KINDS, Gate, Objection, relative, would_be_right
from gitnexus_kit.model import KitError
from gitnexus_kit.policy.suggestions import suggestion
from gitnexus_kit.settings.values import kind_of
from gitnexus_kit.shell.reads import FileRead, files_read
from gitnexus_kit.symbols.table import Defined
from gitnexus_kit.text import count, quote, read_bytes

_MOST_BYTES = 8 * 1024 * 1024
_MOST_FILES = 20
_MOST_OUTLINE_ENTRIES = 40


class ReadGate(Gate):
    key, rule, needs = "read", "gate-read", ("outline",)
    counter, counted = "readRedirects", "Reads pointed to an outline"
    about = "reading a long file whole"

    def objections(self, context: HookContext) -> list[Objection]:
        call = context.call
        if call.kind == "shell":
            reads = files_read(call.command, call.cwd)
        else:
            reads = [FileRead(path, call.ranged) for path in call.paths]
        whole = [relative(context, read.path) for read in reads if not read.is_partial]
        objections = []
        for path in whole[:_MOST_FILES]:
            if path and (objection := self._objection(context, path)):
                objections.append(objection)
        return objections

    def _objection(self, context: HookContext, path: str) -> Objection | None:
        for graph in self.graphs(context):
            length = _count_lines(context.repo.path(path)) if kind_of(path) in graph.kinds else 0
            if length < context.settings.long_file_lines or self.is_settled(context, path):
                continue
            outline = outline_of(graph.table.outline(path), length)
            if len(outline) < 2:  # there would be nothing to choose from
                continue
            if would_be_right(self.try_call(context, graph.engine, files=(path,)), graph):
                lines = _wording(path, length, outline, graph.suggest["outline"])
                return Objection(gate=self, subject=path, attempt=path, lines=lines)
        return None


GATE = ReadGate()


def _count_lines(path: str) -> int:
    try:
        content = read_bytes(path, _MOST_BYTES) or b""
    except (OSError, KitError):
        return 0  # the read goes ahead, and meets the error itself
    lines = content.count(b"\n")
    if content and not content.endswith(b"\n"):
        lines += 1
    return lines


def outline_of(definitions: list[Defined], length: int) -> list[Defined]:
    """Classes and functions with known lines. The longest stay if there are too many."""
    code = [part for part in definitions if part.start_line and part.kind not in DATA_KINDS]
    spans = []
    for at, part in enumerate(code):
        # Where the engine records no last line, a definition reaches to the next one.
        next_start = code[at + 1].start_line if at + 1 < len(code) else length
        spans.append((part.end_line or next_start) - part.start_line)
    longest = sorted(range(len(code)), key=lambda at: spans[at], reverse=True)
    return [code[at] for at in sorted(longest[:_MOST_OUTLINE_ENTRIES])]


def _with_lines(part: Defined) -> str:
    end = f"-{part.end_line}" if part.end_line else ""
    return f"{quote(part.name)} {part.start_line}{end}"


def _wording(path: str, length: int, outline: list[Defined], template: str) -> tuple[str, ...]:
    entries = ", ".join(map(_with_lines, outline))
    largest = max(outline, key=lambda part: part.end_line - part.start_line)
    return (
        f"{quote(path)} has {count(length, 'line')}. Its main parts, by line: {entries}.",
        "A read of a line range passes. For one symbol and its links, the code graph has "
        f"{suggestion(template, largest.name, path)}.",
    )
