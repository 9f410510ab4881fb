"""The kit's grammars refuse some code that is right, such as `<p>Terms & Conditions</p>`.

The language's own checker tells such a gap from a syntax error.
"""

from __future__ import annotations

from collections.abc import Iterable

from gitnexus_kit.analysis import checker_codes
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.checker import Checker
from gitnexus_kit.symbols.outline import NoOutline


def settle(changes: ChangeSet, before: Checker, after: Checker) -> set[str]:
    """Gives the changed files that only the grammar refuses, and has them compared if it can.

    It must come before anything else is asked of `changes`.
    """
    now, then = set(), set()
    for path, file in changes.files.items():
        if file.has_new_errors and file.after.outline.errors:
            now.add(path)
        if file.has_new_errors and file.before.outline.errors:
            then.add(path)
    for path, why in changes.not_compared.items():
        if why.cause is NoOutline.SYNTAX:
            (then if why.is_before else now).add(path)
    refused = (now - valid_among(now, after)) | (then - valid_among(then, before))
    valid = (now | then) - refused
    for path in valid & changes.files.keys():
        changes.files[path].take_errors_for_gaps()
    return valid


def valid_among(paths: Iterable[str], checker: Checker) -> set[str]:
    asked = sorted(filter(checker.gives_errors, paths))
    valid = set()
    for path, checked in (checker.errors(asked) if asked else {}).items():
        if checker_codes.of(path).syntax.isdisjoint(error.code for error in checked.errors):
            valid.add(path)
    return valid
