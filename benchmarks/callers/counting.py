"""Holds one answer against the truth."""

from collections import Counter
from enum import Enum

from benchmarks.callers.truth import Kind


class Finding(str, Enum):
    """What the truth says of a caller that an answer names, from the best to the worst."""

    CALLS = "calls"
    USES = "uses"  # passes or imports the function
    RELATED = "related"  # uses a method that it overrides, or one that overrides it
    UNSETTLED = "unsettled"
    FALSE = "false"


_FINDINGS = {
    Kind.CALL: Finding.CALLS,
    Kind.VALUE: Finding.USES,
    Kind.IMPORT: Finding.USES,
    Kind.BASE: Finding.RELATED,
    Kind.RELATED: Finding.RELATED,
    Kind.UNKNOWN: Finding.UNSETTLED,
    Kind.OTHER: Finding.FALSE,
}


def judge(function, path, line=None):
    """By the sites on that line, or without one by all in the file."""
    sites = [site for site in function.sites if site.path == path]
    if not sites:
        # Once a function is passed on, any file may call it by another name.
        is_passed_on = any(site.kind is Kind.VALUE for site in function.sites)
        return Finding.UNSETTLED if is_passed_on else Finding.FALSE
    if line is not None:
        sites = [site for site in sites if site.first_line <= line <= site.line]
    findings = {Finding.CALLS if site.ran else _FINDINGS[site.kind] for site in sites}
    return next((finding for finding in Finding if finding in findings), Finding.UNSETTLED)


def count(function, answer, show):
    """The counts behind the table. `show` gets each disagreement."""
    counts = Counter(answers=1, complete=answer.complete)
    calling = function.calling_files()
    groups = {
        "confirmed": function.files(Kind.CALL),
        "ran": function.files_that_ran_it(),
        "passing": function.files(Kind.VALUE) - calling,
        "through base": function.files(Kind.BASE) - calling,
    }
    for group, files in groups.items():
        counts[group] += len(files)
        counts[f"{group} named"] += len(files & answer.files)
    lacking = calling - answer.files
    unnamed = lacking - answer.possible_files
    counts["called"] += bool(calling)
    counts["lacking"] += bool(lacking)
    counts["silent"] += bool(unnamed) and not answer.admits_gaps
    indirect = (groups["passing"] | groups["through base"]) - answer.files - answer.possible_files
    counts["silent on indirect"] += bool(indirect) and not answer.admits_gaps
    for path in sorted(set().union(*groups.values()) - answer.files):
        reasons = ", ".join(group for group, files in groups.items() if path in files)
        show(f"miss ({_how_told(answer, path)}; {reasons}) {function}: {_places(function, path)}")

    for path in sorted({caller.path for caller in answer.callers if caller.is_call}):
        is_false = judge(function, path) is Finding.FALSE
        counts.update({"files": 1, "false files": is_false})
        if is_false:
            show(f"false file {function}: {_places(function, path)}")
    for caller in answer.added:
        finding = judge(function, caller.path, caller.line)
        counts.update({"added": 1, f"added {finding.value}": 1})
        if finding in (Finding.RELATED, Finding.UNSETTLED, Finding.FALSE):
            place = (
                f"{caller.path}:{caller.line}" if caller.line else _places(function, caller.path)
            )
            show(f"added ({finding.value}) {function}: {caller.name} at {place}")
    return counts


def was_right(function, bare, repaired):
    """The engine named every calling file and no false one, and no caller within them was due."""
    if function.calling_files() - bare.files:
        return False
    if any(judge(function, c.path) is Finding.FALSE for c in bare.callers if c.is_call):
        return False
    due = (Finding.CALLS, Finding.USES, Finding.RELATED)
    return not any(judge(function, caller.path, caller.line) in due for caller in repaired.added)


def _how_told(answer, path):
    if path in answer.possible_files:
        return "possible"
    return "incomplete" if answer.admits_gaps else "SILENT"


def _places(function, path):
    sites = [site for site in function.sites if site.path == path]
    telling = [site for site in sites if site.ran or site.kind is Kind.CALL]
    related = [site for site in sites if site.kind in (Kind.VALUE, Kind.BASE)]
    lines = sorted({site.line for site in telling or related or sites})
    return f"{path}:{','.join(map(str, lines[:5]))}" if lines else f"{path}, which never names it"
