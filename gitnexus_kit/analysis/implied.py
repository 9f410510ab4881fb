"""Members that a type may have although no line declares them as a use needs them."""

from __future__ import annotations

from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Project
from gitnexus_kit.symbols.outline import Kind

_SET_BY_NAME = ("setattr", "__dict__", "assign", "defineProperty", "defineProperties")


def is_implied(project: Project, lost: Symbol) -> bool:
    """Whether this version of the project may still have a member whose declaration is gone."""
    file = project.source(lost.path) if lost.owner and lost.path in project.paths else None
    if file is None or not file.qualified(lost.owner):
        return False
    if file.outline.language == "java":
        namesakes = file.qualified(lost.qualified)
        # A record's component is a method too, and a field with a lambda counts as one.
        is_record = any(owner.parameters is not None for owner in file.qualified(lost.owner))
        if namesakes and (is_record or "->" in namesakes[0].modifiers):
            return True
        return any(entry.module.startswith("lombok") for entry in file.outline.imports)
    if lost.name.startswith("__") and lost.name.endswith("__"):
        return True  # every Python object has many of these, and a dataclass has more
    may_be_set = lost.kind is Kind.VARIABLE or project.may_hold(lost.path, lost.name)
    return may_be_set and any(map(file.uses_named, _SET_BY_NAME))
