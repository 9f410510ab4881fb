"""The read gate: a long source file that is read whole."""

from __future__ import annotations

from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.guard.gates.base import DATA_KINDS, Gate, Objection, relative, would_be_right
from gitnexus_kit.model import KitError
from gitnexus_kit.policy.suggestions import suggestion
from gitnexus_kit.settings.values import kind_of
from gitnexus_kit.shell.reads import files_read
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
        reads = [(path, call.ranged) for path in call.paths]
        if call.kind == "shell":
            reads = files_read(call.command, call.cwd)
        whole = [relative(context, path) for path, ranged in reads if not ranged][:_MOST_FILES]
        return [found for path in whole if path and (found := self._objection(context, path))]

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
    return content.count(b"\n") + (content[-1:] not in (b"", b"\n"))


def outline_of(definitions: list[Defined], length: int) -> list[Defined]:
    """Classes and functions with known lines. The longest stay if there are too many."""
    code = [each for each in definitions if each.start_line and each.kind not in DATA_KINDS]
    # Where the engine records no last line, a definition reaches to the next one.
    starts = [*(each.start_line for each in code), length]
    spans = [(each.end_line or starts[at + 1]) - starts[at] for at, each in enumerate(code)]
    longest = sorted(range(len(code)), key=lambda at: -spans[at])
    return [code[at] for at in sorted(longest[:_MOST_OUTLINE_ENTRIES])]


def _wording(path: str, length: int, outline: list[Defined], template: str) -> tuple[str, ...]:
    entries = ", ".join(
        f"{quote(each.name)} {each.start_line}" + (f"-{each.end_line}" if each.end_line else "")
        for each in outline
    )
    largest = max(outline, key=lambda each: each.end_line - each.start_line)
    return (
        f"{quote(path)} has {count(length, 'line')}. Its main parts, by line: {entries}.",
        "A read of a line range passes. For one symbol and its links, the code graph has "
        f"{suggestion(template, largest.name, path)}.",
    )
