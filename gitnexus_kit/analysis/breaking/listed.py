"""Names that stay in a Python module's `__all__` although it has lost them: `import *` fails."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitnexus_kit.analysis.breakage import Break, Breakage, code
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.implied import may_be_bound
from gitnexus_kit.analysis.meanings import Missing, Module, Role, Symbol
from gitnexus_kit.analysis.reached import Reached
from gitnexus_kit.text import quote


def find(changes: ChangeSet, spread: Reached) -> Iterator[Break]:
    for file in spread.all_files():
        kept = set(file.before.outline.listed_names) & set(file.after.outline.listed_names)
        for name in sorted(kept):
            yield from _if_lost(changes, file, name)


def _if_lost(changes: ChangeSet, file: FileChange, name: str) -> Iterator[Break]:
    path, project = file.path, changes.after.project
    module = Module(path.rpartition(".")[0].removesuffix("__init__").removesuffix("/"))
    now = changes.after.evaluator_for(path).member(module, name, Role.VALUE)
    if not isinstance(now, Missing) or may_be_bound(project, path, name):
        return
    if any((entry.alias or entry.name) == name for entry in file.after.outline.imports):
        return  # it is the import that is broken
    earlier = changes.before.evaluator_for(path).member(module, name, Role.VALUE)
    if isinstance(earlier, Missing):
        return
    lost = (earlier,) if isinstance(earlier, Symbol) else ()
    lines = project.text(path).splitlines()
    for listing in file.after.member("", "__all__"):
        for number, line in enumerate(lines[: listing.last_line], 1):
            if number >= listing.first_line and re.search(rf"""["']{re.escape(name)}["']""", line):
                yield Break(
                    path=path,
                    line=number,
                    name=name,
                    was_in=lost[0].path if lost else path,
                    symbols=lost,
                    holder="",
                    is_sure=not file.after.uses_named("__all__"),  # or code may take the name out
                    breakage=Breakage.GONE,
                    reason=f"{quote(path)} no longer has {code(name)}, which its `__all__` lists",
                )
