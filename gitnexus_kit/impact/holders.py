"""The pieces of code that the report names as callers, and which of them are tests."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitnexus_kit.analysis.project import Project, name_of, stem_of
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Definition, Kind
from gitnexus_kit.text import is_test

_TEST_NAME = re.compile(r"test|Test(?!Main$)|TEST")
_GO_TEST_NAME = re.compile(r"(?!TestMain$)(?:Test|Fuzz|Example|Benchmark)(?![a-z])")
_TEST_MARK = re.compile(r"[@\[,] ?(?:\w+\.)*(?:\w*Test(?:Method|Case|Factory)?|Fact|Theory)\b")
# As in `test.serial('retries', async t => {`, `it.each(rows)('adds', ...` or `it "adds" do`.
_CASE = re.compile(
    r"(?P<indent>[ \t]*)(?:await |Deno\.)?(?:test|it|specify)"
    r"(?P<options>(?:\.\w+(?:\([^\n]{0,200}?\)(?=\())?)*)"
    r"""[( ]\s*(?P<quote>["'`])(?P<title>(?:\\.|[^\\\n]){1,300}?)(?P=quote)"""
)
_NO_CASE = re.compile(r"\.(?:skip|todo|before|after|describe|step)(?:Each|All)?\b")


class Holder(NamedTuple):
    """A definition, a test that is a callback, or a file's top level."""

    path: str
    qualified: str = ""  # a callback's title
    name: str = ""  # only of a function or a type
    is_test: bool = False  # a test runner runs it; helpers and fixtures are none

    @property
    def is_test_code(self) -> bool:
        return self.is_test or is_test(self.path)


class Holders:
    """Of one version of a project."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._lines: dict[str, list[str]] = {}
        self._titles: dict[str, dict[int, str]] = {}

    def of(self, file: SourceFile, definition: Definition) -> Holder:
        name = "" if definition.kind is Kind.VARIABLE else definition.name
        return Holder(file.path, definition.qualified, name, self._is_test(file, definition))

    def at(self, file: SourceFile, holder: str, line: int) -> Holder:
        """The one around a use. Within a test that is a callback, that is the test."""
        if title := self._titles_by_line(file.path).get(line):
            return Holder(file.path, title, is_test=True)
        around = [each for each in file.enclosing(holder, line) if not each.kind.only_groups]
        for definition in around:
            if definition.kind is not Kind.VARIABLE:
                return self.of(file, definition)
        if around and not file.is_local(around[-1]):
            return self.of(file, around[-1])
        return Holder(file.path)

    def test_around(self, holder: Holder) -> tuple[Holder, int] | None:
        """The test in which it is defined, with the line of that test."""
        file = self._project.source(holder.path) if holder.qualified else None
        for definition in file.enclosing(holder.qualified)[1:] if file else ():
            if file and self._is_test(file, definition):
                return self.of(file, definition), definition.name_line
        return None

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = self._project.text(path).split("\n")
        return self._lines[path]

    def heading(self, path: str, definition: Definition) -> str:
        """Its decorators or attributes, and the line of its name."""
        return "\n".join(self.lines(path)[definition.first_line - 1 : definition.name_line])

    def _is_test(self, file: SourceFile, definition: Definition) -> bool:
        path, family = file.path, family_of(file.path)
        if definition.is_test:
            return True
        if not (is_test(path) and definition.kind.is_callable) or file.is_local(definition):
            return False
        if family == "go":
            return path.endswith("_test.go") and bool(_GO_TEST_NAME.match(definition.qualified))
        heading = self.heading(path, definition)
        if family == "python":
            is_collected = is_test(name_of(path)) and stem_of(path) != "conftest"
            decorators = heading.rpartition("\n")[0]
            is_fixture = bool(re.search(r"@(?:\w+\.)*fixture\b", decorators))
            return is_collected and definition.name.startswith("test") and not is_fixture
        if family in ("javascript", "rust"):
            return False
        return bool(_TEST_NAME.match(definition.name) or _TEST_MARK.search(heading))

    def _titles_by_line(self, path: str) -> dict[int, str]:
        """An outline has no callbacks, so a test's extent is read from its indentation."""
        if path not in self._titles:
            self._titles[path] = {}
            if is_test(path) and family_of(path) in ("javascript", "ruby"):
                self._titles[path] = _titles_by_line(self.lines(path))
        return self._titles[path]


def _titles_by_line(lines: list[str]) -> dict[int, str]:
    titles = {}
    title, indent = "", 0
    for number, line in enumerate(lines, 1):
        code = line.lstrip()
        if title and code and len(line) - len(code) <= indent:
            title = ""
        if not title:
            # A formatter may put a long title on a line of its own.
            is_wrapped = code.rstrip().endswith("(")
            case = _CASE.match("\n".join(lines[number - 1 : number + 1]) if is_wrapped else line)
            if case and not _NO_CASE.search(case["options"]):
                title, indent = case["title"], len(case["indent"])
        if title:
            titles[number] = title
    return titles
