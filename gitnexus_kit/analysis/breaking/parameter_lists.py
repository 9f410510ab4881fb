"""Python functions that only gain or lose parameters. The resolver judges the calls of those, so
a checker, which is slow to start, is needed for few of their users.
"""

from __future__ import annotations

from gitnexus_kit.analysis.breaking.callees import keeps_its_signature
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.file_change import FileChange, Pair
from gitnexus_kit.analysis.project import Project
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition, Parameter, Passing

_BY_POSITION = (Passing.POSITION, Passing.EITHER)
_CATCH_ALL = (Passing.REST, Passing.OTHER_KEYWORDS)


def only_come_or_go(changes: ChangeSet, file: FileChange, pair: Pair) -> bool:
    """Whether each argument that both versions take must have the same type in both."""
    before, after = pair
    if not (before and after and file.after.outline.language == "python"):
        return False
    old, new = before.parameters, after.parameters
    if old is None or new is None or old == new or after.name.startswith("__"):
        return False
    if len(file.after.qualified(after.qualified)) > 1 or not keeps_its_signature(after):
        return False
    if (before.written_types, before.modifiers) != (after.written_types, after.modifiers):
        return False
    opening = _opening(changes.before.project, file.before.path, before)
    return opening == _opening(changes.after.project, file.path, after) and _keep_types(old, new)


def still_takes_every_call(file: FileChange, pair: Pair) -> bool:
    """Of one whose parameters `only_come_or_go`. A protocol then asks more of its implementers."""
    old = set(pair.before.parameters or ()) if pair.before else set()
    new = set(pair.definition.parameters or ())
    owners = file.after.qualified(pair.definition.owner)
    is_demanded = any("Protocol" in base for owner in owners for base in owner.bases)
    return old <= new and all(each.is_optional for each in new - old) and not is_demanded


def does_more_than_call(file: SourceFile | None, name: str) -> bool:
    """As a file does that passes the function on, decorates with it, or gives it `*arguments`."""
    if file is None or any(entry.name == name and entry.alias for entry in file.outline.imports):
        return True
    uses = file.uses_named(name)
    if any(not use.is_call for use in uses):
        return True
    calls = file.calls_named(name) if uses else []
    with_arguments = {call.spot for call in calls}
    if any(spot not in with_arguments for use in uses for spot in file.spots_of(use)):
        return True
    return any(call.has_spread or call.has_keyword_spread for call in calls)


def _opening(project: Project, path: str, function: Definition) -> str:
    """Such as `async def load[T]`."""
    line = project.text(path).split("\n")[function.name_line - 1 : function.name_line]
    return "".join(line).partition("(")[0].strip()


def _keep_types(old: tuple[Parameter, ...], new: tuple[Parameter, ...]) -> bool:
    differing = set(old) ^ set(new)
    if len({each.name for each in differing}) < len(differing):  # one has stayed, and changed
        return False
    by_position = ([each for each in side if each.passing in _BY_POSITION] for side in (old, new))
    if any(then != now for then, now in zip(*by_position, strict=False)):
        return False
    # An argument can pass between these and a parameter that comes or goes.
    catch_alls = [each for each in (*old, *new) if each.passing in _CATCH_ALL]
    return not (catch_alls and any(each.type for each in (*catch_alls, *differing)))
