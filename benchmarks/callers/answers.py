"""What an answer of GitNexus, of the kit or of CodeGraph says about direct callers."""

import json
import re
from typing import NamedTuple

_CODEGRAPH_HEADING = re.compile(r"\*\*.*\*\* \(\w+\) — .*:(\d+)")
_CODEGRAPH_CALLER = re.compile(r"- (.*) \(\w+\) - (.*?)(?::\d+)?(?: — via (.*))?")
_CODEGRAPH_IS_CUT = re.compile(r"pass `limit`|output truncated")


class Caller(NamedTuple):
    path: str
    name: str
    is_call: bool = True  # false for an import or an override, which claims no call
    line: int | None = None


class Answer(NamedTuple):
    callers: tuple[Caller, ...] = ()
    admits_gaps: bool = False
    complete: bool = False
    possible_files: frozenset[str] = frozenset()
    added: tuple[Caller, ...] = ()
    length: int = 0

    @property
    def files(self):
        return {caller.path for caller in self.callers}


def json_in(text):
    """GitNexus puts a hint after its JSON, and the kit may put a message before it."""
    start = re.search(r"^[{\[]", text, re.MULTILINE)
    assert start, text
    return json.JSONDecoder().raw_decode(text, start.start())[0]


def of_gitnexus(text):
    body = json_in(text)
    callers = tuple(_direct_callers(body).values())
    is_sure = body.get("epistemic") == "exact" and body.get("risk") != "UNKNOWN"
    return Answer(callers, admits_gaps=not is_sure, complete=is_sure, length=len(text))


def of_kit(text, bare_text):
    body, answer = json_in(text), of_gitnexus(text)
    findings = body.get("gitnexusKit")
    if findings is None:
        has_message = text != bare_text
        return answer._replace(admits_gaps=answer.admits_gaps or has_message, complete=False)
    # The list `added` may be cut short, so it only gives the lines.
    lines = {(item["filePath"], item["name"]): item["line"] for item in findings.get("added", ())}
    in_the_graph = _direct_callers(json_in(bare_text))
    added = [
        caller._replace(line=lines.get((caller.path, caller.name)))
        for key, caller in _direct_callers(body).items()
        if key not in in_the_graph
    ]
    return answer._replace(
        admits_gaps=not findings["complete"],
        complete=findings["complete"],
        possible_files=frozenset(item["filePath"] for item in findings.get("possibleCallers", ())),
        added=tuple(added),
    )


def _direct_callers(body):
    callers = {}
    for item in body.get("byDepth", {}).get("1", ()):
        caller = Caller(item["filePath"], item["name"], item["relationType"] == "CALLS")
        callers[item.get("id"), caller.path, caller.name] = caller
    return callers


def of_codegraph(text, function):
    """With several definitions of the name in the file, each has a section."""
    if "not found in the codebase" in text or "showing all definitions instead" in text:
        return Answer(admits_gaps=True)
    callers, is_about_it = [], True
    for line in text.splitlines():
        if heading := _CODEGRAPH_HEADING.fullmatch(line):
            is_about_it = function.holds(int(heading[1]))
        elif is_about_it and (match := _CODEGRAPH_CALLER.fullmatch(line)):
            name, path, other_relation = match.groups()
            callers.append(Caller(path, name, is_call=other_relation is None))
    is_cut = bool(_CODEGRAPH_IS_CUT.search(text))
    return Answer(tuple(callers), admits_gaps=is_cut, complete=not is_cut)
