"""Names that code may still have although no line declares them as a use needs them."""

from __future__ import annotations

import re
from functools import lru_cache

from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Project, stem_of
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Kind

_SET_BY_NAME = ("setattr", "__dict__", "assign", "defineProperty", "defineProperties")
_JVM_WITHOUT_GRAMMAR = (".groovy", ".scala")
# As a dict does that gives its keys as attributes, or an enum that makes its members in a loop.
_FILLS_NAMESPACE = re.compile(r"\.__dict__ *= *self\b|\b(?:vars|locals)\(\)(?:\[|\.update\b)")
_REPLACES_MODULE = re.compile(r"\bsys\.modules\[__name__\]\s*=(?!=)")


def is_implied(project: Project, lost: Symbol) -> bool:
    """Whether this version of the project may still have something whose declaration is gone."""
    if lost.path not in project.paths:
        return _is_ported(project, lost.path)
    file = project.source(lost.path)
    if file is None:
        return False
    if not lost.owner:
        return file.outline.language == "python" and may_be_bound(project, lost.path, lost.name)
    if not file.qualified(lost.owner):
        return False
    if file.outline.language == "java":
        namesakes = file.qualified(lost.qualified)
        # A record's component is a method too, and a field with a lambda counts as one.
        is_record = any(owner.parameters is not None for owner in file.qualified(lost.owner))
        if namesakes and (is_record or "->" in namesakes[0].modifiers):
            return True
        return project.may_hold(lost.path, "lombok")
    if lost.name.startswith("__") and lost.name.endswith("__"):
        return True  # every Python object has many of these, and a dataclass has more
    if file.outline.language == "python" and _is_set_from_outside(project, lost):
        return True
    if file.outline.language == "python" and _FILLS_NAMESPACE.search(project.text(lost.path)):
        return True
    may_be_set = lost.kind is Kind.VARIABLE or project.may_hold(lost.path, lost.name)
    return may_be_set and any(map(file.uses_named, _SET_BY_NAME))


def may_be_bound(project: Project, path: str, name: str) -> bool:
    """In a Python module: by a function that declares it `global`, or by a stand-in module."""
    source = project.text(path)
    declared_global = rf"^[ \t]+global [\w, ]*\b{re.escape(name)}\b"
    return bool(re.search(declared_global, source, re.MULTILINE) or _REPLACES_MODULE.search(source))


def _is_ported(project: Project, path: str) -> bool:
    """Whether a removed file may now be in a language that cannot be outlined."""
    return family_of(path) == "jvm" and stem_of(path) in _stems_without_grammar(project)


@lru_cache(maxsize=1)
def _stems_without_grammar(project: Project) -> set[str]:
    return {stem_of(path) for path in project.paths if path.endswith(_JVM_WITHOUT_GRAMMAR)}


def _is_set_from_outside(project: Project, lost: Symbol) -> bool:
    """As by `Order.pay = pay`, or by `order.total = 0` in a factory."""
    assignment = rf"^[ \t]*(?!self\.)\w+\.{re.escape(lost.name)} *=(?!=)"
    return bool(re.search(assignment, project.text(lost.path), re.MULTILINE))
