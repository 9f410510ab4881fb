"""The definitions whose declared types have changed, in Python and TypeScript."""

from __future__ import annotations

import re
import warnings
from typing import NamedTuple

from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.file_change import FileChange, Pair
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Project
from gitnexus_kit.symbols.outline import Definition, Kind

_PYTHON_ALIAS = re.compile(r"_?[A-Z]\w*[a-z]\w*")  # as in `Headers = dict[str, str]`


class Retyped(NamedTuple):
    file: FileChange
    pair: Pair

    @property
    def symbol(self) -> Symbol:
        return Symbol.of(self.file.path, self.pair.before or self.pair.definition)

    @property
    def owner_name(self) -> str:
        return self.pair.definition.owner.rpartition(".")[2]

    @property
    def name(self) -> str:
        """As other code spells it."""
        name = self.pair.definition.name
        is_implicit = name == "constructor" or name.startswith("__") or not self.pair.before
        return (is_implicit and self.owner_name) or name


def in_file(file: FileChange) -> list[Retyped]:
    if file.is_added or file.is_removed:
        return []
    return [Retyped(file, pair) for pair in file.pairs if _has_other_types(file, pair)]


def _has_other_types(file: FileChange, pair: Pair) -> bool:
    before, after = pair
    definition = pair.definition
    if (file.after if after else file.before).is_local(definition):
        return False
    if before and after:
        is_python = file.after.outline.language == "python"
        is_alias = is_python and after.kind is Kind.VARIABLE and _PYTHON_ALIAS.fullmatch(after.name)
        if is_alias or after.kind in (Kind.TYPE, Kind.INTERFACE, Kind.ENUM):
            return before.tokens != after.tokens
        return before.signature != after.signature
    if file.before.qualified(definition.qualified) and file.after.qualified(definition.qualified):
        return definition.kind.is_callable  # an overload came or went
    owners = [each for each in file.after.qualified(definition.owner) if each.kind.is_type]
    if not (owners and file.before.qualified(definition.owner)):
        return False
    return not after or bool(owners[0].kind is not Kind.CLASS or _is_typed_field(after))


def _is_typed_field(member: Definition) -> bool:
    return member.kind is Kind.VARIABLE and bool(member.written_types)


def runs_otherwise(changes: ChangeSet, retyped: Retyped) -> bool:
    """Whether a Python function has other code too, and not only truer annotations."""
    before, after = retyped.pair
    if not (before and after and after.kind.is_callable):
        return False
    if before.decorators != after.decorators or _gained_annotations(before, after):
        return False  # the checker may only see more than it did
    old = _statements(changes.before.project, retyped.file.path, before)
    new = _statements(changes.after.project, retyped.file.path, after)
    return bool(old and new) and old != new


def _gained_annotations(before: Definition, after: Definition) -> bool:
    untyped = {each.name for each in before.parameters or () if not each.type}
    if any(each.type and each.name in untyped for each in after.parameters or ()):
        return True
    return bool(after.written_types) and not before.written_types


def _statements(project: Project, path: str, function: Definition) -> list[str]:
    """Without comments, formatting and the docstring. None at all if they cannot be parsed."""
    import ast  # it is slow to import, and few changes get this far

    lines = project.text(path).split("\n")[function.first_line - 1 : function.last_line]
    heading = ["if True:"] if lines and lines[0][:1].isspace() else []
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse("\n".join(heading + lines))
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                return list(map(ast.dump, node.body[1:] if ast.get_docstring(node) else node.body))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass
    return []
