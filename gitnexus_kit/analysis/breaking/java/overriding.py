"""Why a Java method cannot override another that has the same parameters."""

from __future__ import annotations

from gitnexus_kit.analysis.breakage import code
from gitnexus_kit.analysis.breaking.java import exceptions
from gitnexus_kit.analysis.breaking.java.assignable import may_extend
from gitnexus_kit.analysis.breaking.java.types import Types
from gitnexus_kit.analysis.breaking.java.values import shown
from gitnexus_kit.analysis.breaking.lineage import Member
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition, Kind


def conflict(resolver: Resolver, file: SourceFile, method: Definition, base: Member) -> str:
    """Words that follow the base's name; empty if the override fits it."""
    own, other = Member(file, file.enclosing(method.holder)[0], method), base.definition
    visibility, wanted_visibility = _visibility(own), _visibility(base)
    if not wanted_visibility and base.file.outline.package != file.outline.package:
        return ""  # it overrides nothing
    if "static" in other.modifiers and base.owner.kind is Kind.INTERFACE:
        return ""  # which is not inherited
    for word in ("final", "static"):
        if word in other.modifiers:
            return f"is now {word}"
    if wanted_visibility and visibility not in (wanted_visibility, "public"):
        return f"is now {wanted_visibility}"
    types = Types(resolver)
    mine, theirs = "".join(method.written_types), "".join(other.written_types)
    is_narrower = may_extend(types, types.declared(own, mine), types.declared(base, theirs))
    if (mine == "void") != (theirs == "void") or not is_narrower:
        return f"now returns {code(theirs)}"
    thrown = exceptions.unhandled(types, own, exceptions.thrown_by(types, base))
    return f"no longer throws {shown(thrown)}" if thrown else ""


def _visibility(method: Member) -> str:
    modifiers = method.definition.modifiers
    if "public" in modifiers or method.owner.kind is Kind.INTERFACE:
        return "public"
    return "protected" if "protected" in modifiers else ""
