"""In Python: code that reaches through a module to what that no longer has.

`patch("shop.clock.time.sleep")` needs the `import time` in shop/clock.py.
"""

from __future__ import annotations

import builtins
import re
from collections import defaultdict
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

# As in `clock.time`, `patch.object(clock, "time")` and `from clock import time`.
_TAKES = r"""(?:\.|,\s*["']| import (?:\([^)]*|.*)\b)"""


def find(changes: ChangeSet, spread: Reached) -> Iterator[Break]:
    for file in spread.all_files():
        for step in _steps_in_strings(file):
            if step.name in changes.removed:
                yield from _if_lost(changes, file, step)
    dropped: dict[str, set[str]] = defaultdict(set)  # by the last word of the module's name
    for home in changes.files.values():
        if family_of(home.path) == "python" and not home.is_removed:
            (module,) = changes.after.evaluator_for(home.path).rules.module_words(home.path)
            for name in _dropped_imports(changes, home):
                dropped[module].add(name)
    for file, names in _users(changes, dropped):
        kept: list[Use | Import] = [use for use in file.after.uses_among(names) if use.receiver]
        kept += [entry for entry in file.after.outline.imports if entry.name in names]
        kept = [use for use in kept if same_uses(file.before, use)]
        kept += [step for step in _steps_in_strings(file) if step.name in names]
        for use in kept:
            yield from _if_lost(changes, file, use)


def _dropped_imports(changes: ChangeSet, home: FileChange) -> Iterator[str]:
    """The names of libraries and whole modules. `Spread` follows those of definitions."""
    evaluator = changes.after.evaluator_for(home.path)
    for entry in filter(evaluator.rules.passes_on, home.before.outline.imports):
        name = evaluator.rules.bound_name(home.before, entry)
        is_kept = entry.is_wildcard or evaluator.names.bindings(home.after).get(("", name))
        if not (is_kept or isinstance(changes.before.resolve(home.before, entry), Resolved)):
            yield name


def _users(
    changes: ChangeSet, dropped: dict[str, set[str]]
) -> Iterator[tuple[FileChange, set[str]]]:
    """The files that spell one of a module's dropped names right after the module's own."""
    project, words = changes.after.project, set(dropped).union(*dropped.values())
    holders = search.holders_of(project, "python", words, how=As.NAME).by_word
    for module, names in dropped.items():
        spelling = re.compile(rf"\b{re.escape(module)}{_TAKES}(?:{'|'.join(sorted(names))})\b")
        with_a_name = {path for name in names for path in holders.get(name, ())}
        for path, content in project.scan(
            sorted(with_a_name.intersection(holders.get(module, ())))
        ):
            if spelling.search(decoded(content)) and (file := changes.file(path)):
                yield file, names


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
