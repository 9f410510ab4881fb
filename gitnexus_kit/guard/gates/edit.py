"""The edit gate: the first edit to a file whose symbols other files use."""

from __future__ import annotations

import os
from collections import Counter

from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.guard.gates.base import DATA_KINDS, Gate, Objection, relative, would_be_right
from gitnexus_kit.model import GraphCall
from gitnexus_kit.policy.suggestions import suggestion
from gitnexus_kit.settings.values import kind_of
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.symbols.table import Defined, Linked
from gitnexus_kit.text import count, has_word, is_test, name_some, quote

_MOST_FILES = 20  # of one patch; each costs a check
_MOST_WORDS = 20
_REMARKS = ("description", "instruction", "explanation")  # a model rewords these when it retries


class EditGate(Gate):
    key, rule, needs = "impactBeforeEdit", "gate-impact", ("impact",)
    counter, counted = "impactGate", "Edits asked for impact first"
    about = "the first edit to a file that others use"

    def objections(self, context: HookContext) -> list[Objection]:
        paths = [relative(context, path) for path in context.call.paths if os.path.isfile(path)]
        unsettled = [path for path in paths if path and not self._is_past(context, path)]
        objections = []
        for path in unsettled[:_MOST_FILES]:
            if objection := self._objection(context, path):
                objections.append(objection)
        return objections

    def remember(self, context: HookContext, call: GraphCall, is_answered: bool) -> None:
        if is_answered and self.is_asked_for(context, call):
            for path in _files_asked_about(context, call):
                self.settle(context, path)

    def _is_past(self, context: HookContext, path: str) -> bool:
        words = "".join(char if char.isalnum() else " " for char in path.rpartition(".")[0].lower())
        return self.is_settled(context, path) or self.is_settled(context, "_".join(words.split()))

    def _objection(self, context: HookContext, path: str) -> Objection | None:
        for graph in self.graphs(context):
            links = graph.table.links_to(path) if kind_of(path) in graph.kinds else []
            users = {link.source_path for link in links} - {path}
            users = {user for user in users if kind_of(user) in graph.kinds}
            if not users or is_test(path) or not (definitions := graph.table.outline(path)):
                continue
            arguments = context.call.arguments
            edit = ascii(sorted(item for item in arguments.items() if item[0] not in _REMARKS))
            uses = [link for link in links if link.source_path in users]
            name = symbol_to_ask_about(definitions, uses, edit)
            findings = self.try_call(context, graph.engine, symbols=(name,), files=(path,))
            if would_be_right(findings, graph):
                lines = _wording(path, sorted(users), name, graph.suggest["impact"])
                # Another edit to the file, such as the next of a batch, is no repeat.
                return Objection(gate=self, subject=path, attempt=edit, lines=lines)
            if path in findings.facts.freshness.drifting:
                # Its first edit is past, and the later ones should not each pay for a check.
                self.settle(context, path)
        return None


GATE = EditGate()


def _files_asked_about(context: HookContext, call: GraphCall) -> set[str]:
    full = [context.repo.path(name.replace("\\", "/")) for name in call.files]
    named = {relative(context, path) or "" for path in full}
    table = symbol_table.open_latest(context.repo, call.engine)
    homes: set[str] = set()
    if table:
        for name in call.symbols:
            homes.update(definition.path for definition in table.defined(name))
    # A file argument may be the tail of a path, and picks one of several definitions.
    tails = tuple(f"/{name}" for name in named)
    picked = {home for home in homes if f"/{home}".endswith(tails)}
    return picked or {*homes, *filter(None, named)} or _id_starts(call.symbols)


def _id_starts(names: tuple[str, ...]) -> set[str]:
    """A node id such as src_auth_login starts with its file's path, but does not show its end."""
    if not names:
        return set()
    words = names[0].split("_")[:_MOST_WORDS]
    return {"_".join(words[:end]) for end in range(1, len(words))}


def symbol_to_ask_about(definitions: list[Defined], uses: list[Linked], edit: str) -> str:
    """A name that is not ambiguous in its file; one that the edit mentions; the most used."""
    defined = Counter(definition.name for definition in definitions)
    used = Counter(link.target_name for link in uses)

    def weight(definition: Defined) -> tuple[bool, bool, bool, int]:
        name = definition.name
        is_mentioned = name in used and has_word(edit.replace("\\n", " "), name)
        return defined[name] == 1, is_mentioned, definition.kind not in DATA_KINDS, used[name]

    return max(definitions, key=weight).name


def _wording(path: str, users: list[str], name: str, template: str) -> tuple[str, ...]:
    return (
        f"{quote(path)} is used by {count(len(users), 'other file')}: {name_some(users, 3)}.",
        f"{suggestion(template, name, path)} shows what a change would reach. "
        "One such call, on any symbol of the file, covers all edits to it.",
    )
