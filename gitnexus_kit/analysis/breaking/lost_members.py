"""Whether a type still has a member whose declaration the change has removed."""

from __future__ import annotations

from gitnexus_kit.analysis.breaking.lineage import Lineage
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.dispatch import Dispatch
from gitnexus_kit.analysis.implied import is_implied
from gitnexus_kit.analysis.meanings import Role, Symbol
from gitnexus_kit.symbols.outline import Kind


class LostMembers:
    def __init__(self, changes: ChangeSet) -> None:
        self._changes = changes
        self._member_names: dict[Symbol, set[str]] = {}  # by type, after the change

    def owner_now(self, lost: Symbol) -> Symbol | None:
        """The type that declared it, unless that is gone too."""
        owner = Dispatch(self._changes.before).owner_of(lost)
        is_there = owner and self._changes.after.evaluator_for(owner.path).definitions_of(owner)
        return owner if is_there else None

    def has(self, owner: Symbol, lost: Symbol) -> bool:
        """By inheritance, or in another file."""
        members = self._changes.after.evaluator_for(owner.path).members
        role = Role.CALLED if lost.kind.is_callable else Role.VALUE
        # Go may declare it once for each set of build tags, and no look-up picks one of those.
        if owner not in self._member_names:
            types = Lineage(self._changes.after, [owner]).types
            self._member_names[owner] = {name for each in types for name in members.names_in(each)}
        is_declared = lost.name in self._member_names[owner]
        return is_declared or isinstance(members.of(owner, lost.name, role), Symbol)

    def surely_lacks(self, owner: Symbol, lost: Symbol) -> bool:
        rules = self._changes.after.evaluator_for(owner.path).rules
        if owner.kind is Kind.TYPE or not (rules.types_are_closed or rules.modules_are_values):
            return False
        if is_implied(self._changes.after.project, lost):
            return False
        lineage = Lineage(self._changes.after, [owner])
        overloads = self._changes.files[lost.path].before.qualified(lost.qualified)
        was_override = any("Override" in each.decorators for each in overloads)
        return not (self.has(owner, lost) or lineage.may_hide(lost.name, or_demand=was_override))
