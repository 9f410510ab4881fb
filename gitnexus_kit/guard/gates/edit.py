"""The edit gate: the first edit to a file whose symbols other files use."""

from __future__ import annotations

import os

from gitnexus_kit.guard.gates import graphs
from gitnexus_kit.settings.values import kind_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.guard.context import HookContext
    from gitnexus_kit.policy.gates import Objection

GATE = "impactBeforeEdit"
_MOST_FILES = 20  # of one patch; each costs a check
_REMARKS = ("description", "instruction", "explanation")  # a model rewords these when it retries


def objections(context: HookContext) -> list[Objection]:
    paths = [graphs.relative(context, path) for path in context.call.paths if os.path.isfile(path)]
    open_paths = [path for path in paths if path and not _is_settled(context, path)]
    return [
        objection for path in open_paths[:_MOST_FILES] if (objection := _objection(context, path))
    ]


def _is_settled(context: HookContext, path: str) -> bool:
    as_id = "".join(char if char.isalnum() else " " for char in path.rpartition(".")[0].lower())
    return any(graphs.is_settled(context, GATE, each) for each in (path, "_".join(as_id.split())))


def _objection(context: HookContext, path: str) -> Objection | None:
    for graph in graphs.graphs(context, "impact"):
        links = graph.table.links_to(path) if kind_of(path) in graph.kinds else []
        users = {link.source_path for link in links} - {path}
        users = {user for user in users if kind_of(user) in graph.kinds}
        if not users:
            continue

        from gitnexus_kit.policy import gates as policy

        if policy.is_test(path) or not (definitions := graph.table.outline(path)):
            continue
        arguments = context.call.arguments
        edit = ascii(sorted(item for item in arguments.items() if item[0] not in _REMARKS))
        uses = [link for link in links if link.source_path in users]
        name = policy.symbol_to_ask_about(definitions, uses, edit)
        template = graph.suggest["impact"]
        hearing = graphs.hear(context, graph.engine, template, symbols=(name,), files=(path,))
        if graphs.would_be_right(hearing, graph):
            lines = policy.about_edit(path, sorted(users), name, template)
            # Another edit to the file, such as the next of a batch, is no repeat.
            return policy.Objection(gate=GATE, subject=path, attempt=edit, lines=lines)
        if path in hearing.facts.freshness.drifting:
            # Its first edit is past, and the later ones should not each pay for a check.
            context.conversation.add("settled", GATE, path)
    return None
