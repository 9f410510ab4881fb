"""A member that is gone from a Python class with a library's base, which only ty can look into."""

from __future__ import annotations

import sys

from gitnexus_kit.analysis.breakage import Break
from gitnexus_kit.analysis.breaking.lineage import Lineage
from gitnexus_kit.analysis.breaking.replacements import Replacements
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.dispatch import Dispatch
from gitnexus_kit.analysis.implied import is_implied
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.resolver import Resolved
from gitnexus_kit.symbols.outline import Use

# Their classes declare the members that they give a subclass. Django's models, for one, do not:
# without its own `objects` or `id`, a model is given one.
_PLAIN_LIBRARIES = sys.stdlib_module_names | {"pydantic"}


def is_only_doubt(changes: ChangeSet, broken: Break) -> bool:
    """Whether a possible break is sure once ty finds no such member.

    ty says that only with all bases in sight, since one that it cannot find may have any member.
    """
    if not (broken.symbols and broken.symbols[0].owner):
        return False
    lost = broken.symbols[0]
    owner = Dispatch(changes.before).owner_of(lost)
    if owner is None or is_implied(changes.after.project, lost):
        return False
    use = _use_that_reached(changes, broken, lost)
    if use is None or changes.subtype_may_have(broken.path, use, owner):
        return False
    lineage = Lineage(changes.after, [owner])
    if not lineage.foreign or Replacements(changes).may_mend(broken):
        return False
    return changes.successor(lost) is not None or _has_plain_bases(lineage)


def _use_that_reached(changes: ChangeSet, broken: Break, lost: Symbol) -> Use | None:
    file = changes.file(broken.path)
    if file is None:
        return None
    for use in file.after.uses_on([broken.line], broken.name):
        earlier = changes.earlier_outcome(file, use)
        if isinstance(earlier, Resolved) and lost in earlier.symbols:
            return use
    return None


def _has_plain_bases(lineage: Lineage) -> bool:
    own = {each.name for each in lineage.types}
    for file, declaration in lineage.declarations():
        libraries = {}  # by the name that the file has for something of theirs
        for entry in file.outline.imports:
            library = entry.module.partition(".")[0]
            libraries[entry.alias or entry.name or library] = library
        for base in declaration.bases:
            if base[-1] not in own and libraries.get(base[0], "builtins") not in _PLAIN_LIBRARIES:
                return False
    return True
