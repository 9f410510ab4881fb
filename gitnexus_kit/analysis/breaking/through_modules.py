"""In Python: code that reaches through a module to what that no longer has.

`patch("shop.clock.time.sleep")` needs the `import time` in shop/clock.py.
"""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterator

from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.breakage import Break
from gitnexus_kit.analysis.breaking import absence
from gitnexus_kit.analysis.change_set import ChangeSet, same_uses
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.implied import may_be_bound
from gitnexus_kit.analysis.project import decoded
from gitnexus_kit.analysis.reached import Reached
from gitnexus_kit.analysis.resolver import Broken, Possible, Resolved
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.mentions import As
from gitnexus_kit.symbols.outline import Import, Use


def find(changes: ChangeSet, spread: Reached) -> Iterator[Break]:
    for file in spread.all_files():
        for step in _steps_in_strings(file):
            if step.name in changes.removed:
                yield from _if_lost(changes, file, step)
    for home in changes.files.values():
        if family_of(home.path) == "python" and not home.is_removed:
            yield from _of_dropped_imports(changes, home)


def _of_dropped_imports(changes: ChangeSet, home: FileChange) -> Iterator[Break]:
    """Those of libraries and whole modules. `Spread` follows the ones of definitions."""
    evaluator = changes.after.evaluator_for(home.path)
    names = set()
    for entry in filter(evaluator.rules.passes_on, home.before.outline.imports):
        name = evaluator.rules.bound_name(home.before, entry)
        is_dropped = not entry.is_wildcard and not evaluator.names.bindings(home.after).get(
            ("", name)
        )
        if is_dropped and not isinstance(changes.before.resolve(home.before, entry), Resolved):
            names.add(name)
    for file in _users(changes, home, names) if names else ():
        uses = [use for use in file.after.uses_among(names) if use.receiver]
        uses = [use for use in uses if same_uses(file.before, use)]
        entries = [each for each in file.after.outline.imports if same_uses(file.before, each)]
        candidates: list[Use | Import] = [*uses, *entries, *_steps_in_strings(file)]
        for use in candidates:
            if use.name in names:
                yield from _if_lost(changes, file, use)


def _users(changes: ChangeSet, home: FileChange, names: set[str]) -> Iterator[FileChange]:
    """Those that spell one of the names right after the module's."""
    project = changes.after.project
    (module,) = changes.after.evaluator_for(home.path).rules.module_words(home.path)
    between = r"""(?:\.|,\s*["']| import (?:\([^)]*|.*)\b)"""
    spelling = re.compile(rf"\b{re.escape(module)}{between}(?:{'|'.join(sorted(names))})\b")
    holders = search.holders_of(project, "python", {module}, how=As.IMPORT).by_word.get(module, [])
    for path, content in project.scan(holders):
        if spelling.search(decoded(content)) and (file := changes.file(path)):
            yield file


def _steps_in_strings(file: FileChange) -> Iterator[Import]:
    """`a.b` and `a.b.c` for a "a.b.c.f" that the file had before, each as an import of its own."""
    for entry in file.after.outline.imports:
        if not entry.binds and entry.name and same_uses(file.before, entry):
            module = entry.module
            while "." in module:
                module, _, name = module.rpartition(".")
                yield entry._replace(module=module, name=name, is_optional=False)


def _if_lost(changes: ChangeSet, file: FileChange, use: Use | Import) -> list[Break]:
    now = changes.after.resolve(file.after, use)
    if not (isinstance(now, Possible) and now.missing) or now.missing.is_member:
        return []
    then = changes.before.resolve(file.after, use)
    asked = absence.module_asked(changes.after, file, use)
    if isinstance(then, Possible) or not asked or asked in changes.unfinished:
        return []
    # `patch` adds a built-in's name to any module.
    if hasattr(builtins, use.name) or may_be_bound(changes.after.project, asked, use.name):
        return []
    lost = then.symbols if isinstance(then, Resolved) else ()
    return absence.breaks(
        changes, file, use, Broken(use.name, lost[0].path if lost else asked, lost)
    )
