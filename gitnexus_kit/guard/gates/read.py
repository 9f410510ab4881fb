"""The read gate: a long source file that is read whole."""

from __future__ import annotations

from gitnexus_kit import text
from gitnexus_kit.model import KitError
from gitnexus_kit.settings.values import kind_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.guard.context import HookContext
    from gitnexus_kit.policy.gates import Objection

_GATE = "read"
_MOST_BYTES = 8 * 1024 * 1024
_MOST_FILES = 20


def objections(context: HookContext) -> list[Objection]:
    call = context.call
    reads = [(path, call.ranged) for path in call.paths]
    if call.kind == "shell":
        from gitnexus_kit.shell.reads import files_read

        reads = files_read(call.command, call.cwd)
    whole = [path for path, ranged in reads if not ranged][:_MOST_FILES]
    return [objection for path in whole if (objection := _objection(context, path))]


def _objection(context: HookContext, absolute: str) -> Objection | None:
    from gitnexus_kit.guard.gates import graphs

    path = graphs.relative(context, absolute)
    if not path:
        return None
    for graph in graphs.graphs(context, "outline"):
        length = _count_lines(absolute) if kind_of(path) in graph.kinds else 0
        if length < context.settings.long_file_lines or graphs.is_settled(context, _GATE, path):
            continue

        from gitnexus_kit.policy import gates as policy

        outline = policy.outline_of(graph.table.outline(path), length)
        template = graph.suggest["outline"]
        if len(outline) < 2:  # there would be nothing to choose from
            continue
        if graphs.would_be_right(
            graphs.hear(context, graph.engine, template, files=(path,)), graph
        ):
            lines = policy.about_read(path, length, outline, template)
            return policy.Objection(gate=_GATE, subject=path, attempt=path, lines=lines)
    return None


def _count_lines(path: str) -> int:
    try:
        content = text.read_bytes(path, _MOST_BYTES) or b""
    except (OSError, KitError):
        return 0
    return content.count(b"\n") + (content[-1:] not in (b"", b"\n"))
