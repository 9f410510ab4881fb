"""What the four gates say. No engine is named here: its wording comes from the catalog."""

from __future__ import annotations

from gitnexus_kit.model import Record, Verdict
from gitnexus_kit.policy.messages import signed
from gitnexus_kit.text import count, name_some, printable, quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.freshness.symbol_table import Defined, Linked
    from gitnexus_kit.policy.search_patterns import Hit

# By the gate's key in the settings: its rule id and its counter.
RULES = {
    "search": ("gate-search", "grepRedirects"),
    "read": ("gate-read", "readRedirects"),
    "impactBeforeEdit": ("gate-impact", "impactGate"),
    "detectChangesBeforeCommit": ("gate-commit", "commitGate"),
}
_MOST_OUTLINE_ENTRIES = 40
_TEST_FOLDERS = {"test", "tests", "__tests__", "spec", "specs", "testdata", "e2e"}
_DATA_KINDS = ("variable", "const", "static", "property")


class Objection(Record):
    gate: str
    subject: object  # what is settled once the agent has insisted, or has been advised
    attempt: object  # the same for a repeated call
    lines: tuple[str, ...]


def block(objection: Objection, closing: str) -> Verdict:
    rule, counter = RULES[objection.gate]
    message = signed(rule, *objection.lines, closing)
    return Verdict(action="block", rule=rule, message=message, counters=(counter,))


def advice(objection: Objection) -> Verdict:
    return block(objection, "").replace(action="warn")


def override(objection: Objection) -> Verdict:
    return Verdict(action="pass", rule=RULES[objection.gate][0], counters=("overrides",))


def way_out(compound: bool) -> str:
    none_ran = "No part of this command line ran. " if compound else ""
    return f"{none_ran}To go ahead as it is, repeat the same call."


def tool_of(template: str) -> str:
    return template.partition("(")[0].strip()


def suggestion(template: str, name: str = "", path: str = "") -> str:
    def literal(text: str) -> str:
        return '"' + printable(text.replace("\\", "\\\\").replace('"', '\\"')) + '"'

    if "{path}::{name}" in template:
        template, name = template.replace("{path}::{name}", "{name}"), f"{path}::{name}"
    return literal(path).join(
        part.replace("{name}", literal(name)) for part in template.split("{path}")
    )


def about_search(hits: list[Hit], suggest: dict[str, str]) -> tuple[str, ...]:
    lines = []
    for hit in hits:
        first, others = hit.definitions[0], len(hit.definitions) - 1
        more = f" and {count(others, 'other place')}" if others else ""
        place = quote(first.path) + (f":{first.start_line}" if first.start_line else "")
        keys = ("definition",) if hit.wants_definition else ("definition", "usages")
        calls = dict.fromkeys(suggestion(suggest[key], hit.name, first.path) for key in keys)
        lines.append(f"The code graph has {quote(hit.name)}, defined at {place}{more}.")
        lines.append(f"It answers this search with {' or '.join(calls)}.")
    return tuple(lines)


def outline_of(definitions: list[Defined], length: int) -> list[Defined]:
    """Classes and functions with known lines. The longest stay if there are too many."""
    code = [each for each in definitions if each.start_line and each.kind not in _DATA_KINDS]
    # Where the engine records no last line, a definition reaches to the next one.
    starts = [*(each.start_line for each in code), length]
    spans = [(each.end_line or starts[at + 1]) - starts[at] for at, each in enumerate(code)]
    longest = sorted(range(len(code)), key=lambda at: -spans[at])
    return [code[at] for at in sorted(longest[:_MOST_OUTLINE_ENTRIES])]


def about_read(path: str, length: int, outline: list[Defined], template: str) -> tuple[str, ...]:
    entries = ", ".join(
        f"{quote(each.name)} {each.start_line}" + (f"-{each.end_line}" if each.end_line else "")
        for each in outline
    )
    largest = max(outline, key=lambda each: each.end_line - each.start_line)
    return (
        f"{quote(path)} has {count(length, 'line')}. Its main parts, by line: {entries}.",
        "A read of a line range passes. For one symbol and its links, the code graph has "
        f"{suggestion(template, largest.name, path)}.",
    )


def is_test(path: str) -> bool:
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0]
    return (
        any(folder.lower() in _TEST_FOLDERS for folder in folders)
        or stem in ("conftest", "test", "tests")
        or stem.startswith("test_")
        or stem.endswith(("_test", "_spec", ".test", ".spec", "Test", "Tests"))
    )


def symbol_to_ask_about(definitions: list[Defined], uses: list[Linked], edit: str) -> str:
    """A name that is not ambiguous in its file; one that the edit mentions; the most used."""
    from gitnexus_kit.freshness.relevance import has_word

    defined: dict[str, int] = {}
    for definition in definitions:
        defined[definition.name] = defined.get(definition.name, 0) + 1
    used: dict[str, int] = {}
    for link in uses:
        used[link.target_name] = used.get(link.target_name, 0) + 1

    def weight(each: Defined) -> tuple[bool, bool, bool, int]:
        times = used.get(each.name, 0)
        mentioned = times > 0 and has_word(edit.replace("\\n", " "), each.name)
        return defined[each.name] == 1, mentioned, each.kind not in _DATA_KINDS, times

    return max(definitions, key=weight).name


def about_edit(path: str, users: list[str], name: str, template: str) -> tuple[str, ...]:
    return (
        f"{quote(path)} is used by {count(len(users), 'other file')}: {name_some(users, 3)}.",
        f"{suggestion(template, name, path)} shows what a change would reach. "
        "One such call, on any symbol of the file, covers all edits to it.",
    )


def about_commit(paths: list[str], template: str) -> tuple[str, ...]:
    return (
        f"This commit has unchecked changes in {count(len(paths), 'source file')}: "
        f"{name_some(paths)}.",
        f"{suggestion(template)} shows what they affect; after it the commit passes.",
    )


def is_answer(result: str, failure_marks: list[str]) -> bool:
    """Engines and shells report some failures as ordinary text."""
    start = "".join(result[:300].lower().split())
    marks = ["".join(mark.lower().split()) for mark in failure_marks]
    failed = start.startswith("error") or any(mark in start for mark in marks)
    return bool(start) and not failed and "not found" not in result[:300].lower()
