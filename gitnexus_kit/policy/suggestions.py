"""The calls that the catalog suggests, and whether one was answered."""

from __future__ import annotations

from gitnexus_kit.text import printable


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


def is_answer(result: str, failure_marks: list[str]) -> bool:
    """Engines and shells report some failures as ordinary text."""
    start = "".join(result[:300].lower().split())
    marks = ["".join(mark.lower().split()) for mark in failure_marks]
    failed = start.startswith("error") or any(mark in start for mark in marks)
    return bool(start) and not failed and "not found" not in result[:300].lower()
