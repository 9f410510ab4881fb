"""Tests that still ask for a pytest fixture which is gone, renamed or out of their reach."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitnexus_kit import text
from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.breakage import Break
from gitnexus_kit.analysis.breaking import absence
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.meanings import Symbol
from gitnexus_kit.analysis.project import Project, folder_of, join, name_of, stem_of, upwards
from gitnexus_kit.analysis.resolver import Broken
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition, Use

_CONFTEST = "conftest.py"
_OWN_NAME = re.compile(r"""\bname *= *["'](\w+)["']""")
_MARK = re.compile(r"@(?:\w+\.)*(?:mark\.|fixture\b)")  # any other decorator may give arguments
_COMPUTED_NAMES = re.compile(r"""\bparametrize\((?![\s\[(]*["'])""")
_OF_PYTEST = {
    "cache", "capfd", "capfdbinary", "caplog", "capsys", "capsysbinary", "capteesys",
    "doctest_namespace", "monkeypatch", "pytestconfig", "pytester", "record_property",
    "record_testsuite_property", "record_xml_attribute", "recwarn", "subtests", "testdir",
    "tmp_path", "tmp_path_factory", "tmpdir", "tmpdir_factory",
}  # fmt: skip


def find(changes: ChangeSet) -> Iterator[Break]:
    for path, file in changes.files.items():
        if not path.endswith(".py") or path in changes.unfinished:
            continue
        kept = _OF_PYTEST.union(map(_fixture_name, file.after.outline.definitions))
        for fixture in file.before.outline.definitions:
            name = _fixture_name(fixture)
            # One that asks for its own name only wraps another.
            if name and name not in kept and name not in _asked_by(fixture):
                yield from _of_lost(changes, Symbol.of(path, fixture), name)


def _of_lost(changes: ChangeSet, lost: Symbol, name: str) -> Iterator[Break]:
    project = changes.after.project
    holders = search.holders_of(project, "python", {name}).by_word.get(name, [])
    project.parse(holders)
    files = [changes.file(path) for path in holders]
    suppliers = [file.path for file in files if file and _may_supply(changes, file.after, name)]
    # A plugin may have a fixture of that name, which the deleted one only stood in front of.
    is_sure = all(files) and changes.successor(lost) is not None
    for file in filter(None, files):
        if not (_reaches(changes.before.project, lost.path, file.path) and text.is_test(file.path)):
            continue
        if any(_reaches(project, path, file.path) or _may_be_plugin(path) for path in suppliers):
            continue
        for asker in _askers(file, name):
            may_get_it = bool(suppliers) and _may_look_elsewhere(file.after, asker)
            is_in_doubt = may_get_it or _may_not_ask(project, file.after, asker)
            use = Use(name, (), asker.qualified, asker.name_line, is_call=False)
            for each in absence.breaks(changes, file, use, Broken(name, lost.path, (lost,))):
                yield each._replace(is_sure=is_sure and not is_in_doubt)


def _askers(file: FileChange, name: str) -> Iterator[Definition]:
    """The tests and fixtures that asked for it before too."""
    for before, after in file.pairs:
        if before and after and name in _asked_by(before) & _asked_by(after):
            yield after


def _may_look_elsewhere(file: SourceFile, asker: Definition) -> bool:
    """Through a wildcard or a base class. A fixture or a mixin looks from the test that uses it."""
    has_wildcard = any(entry.is_wildcard for entry in file.outline.imports)
    classes = file.qualified(asker.owner)
    is_shared = any(each.bases or not each.name.startswith("Test") for each in classes)
    return has_wildcard or is_shared or bool(_fixture_name(asker))


def _may_not_ask(project: Project, file: SourceFile, asker: Definition) -> bool:
    """It may be no test, or get the argument from its class's decorator or from `parametrize`."""
    if _fixture_name(asker):
        return False
    decorators = [each for owner in file.qualified(asker.owner) for each in owner.modifiers]
    if not (_holds_tests(file.path) and all(map(_MARK.match, decorators))):
        return True
    return bool(_COMPUTED_NAMES.search(project.text(file.path)))


def _fixture_name(definition: Definition) -> str:
    """Empty if it is no fixture."""
    if "fixture" not in definition.decorators:
        return ""
    own_name = _OWN_NAME.search(
        " ".join(each for each in definition.modifiers if "fixture(" in each)
    )
    return own_name[1] if own_name else definition.name


def _asked_by(definition: Definition) -> set[str]:
    names = set()
    for modifier in definition.modifiers:
        if "mark.usefixtures(" in modifier:
            names.update(re.findall(r"""["'](\w+)["']""", modifier))
    is_run = definition.name.startswith("test") or _fixture_name(definition)
    if is_run and all(map(_MARK.match, definition.modifiers)):
        names.update(each.name for each in definition.parameters or () if not each.is_optional)
    return names


def _may_supply(changes: ChangeSet, file: SourceFile, name: str) -> bool:
    """As a fixture, an imported or a made one, or as a test's parameter."""
    if name in map(_fixture_name, file.outline.definitions):
        return True
    if any(name in (entry.name, entry.alias) for entry in file.outline.imports):
        return text.is_test(file.path)
    word = re.escape(name)
    in_other_ways = rf"^{word} *=.*fixture|\b(?:parametrize|fixture)\([^)]*\b{word}\b"
    return bool(re.search(in_other_ways, changes.after.project.text(file.path), re.MULTILINE))


def _reaches(project: Project, home: str, user: str) -> bool:
    is_below = folder_of(home) in upwards(folder_of(user))
    is_near = home == user or (name_of(home) == _CONFTEST and is_below)
    return is_near or _is_loaded(project, home, user)


def _is_loaded(project: Project, plugin: str, user: str) -> bool:
    """By a conftest.py above the user, with `pytest_plugins` or a wildcard import."""
    stem = re.escape(stem_of(plugin))
    loading = re.compile(
        rf"""\b{stem} import \*|^pytest_plugins\b[^\])]*\b{stem}["']""", re.MULTILINE
    )
    conftests = [join(folder, _CONFTEST) for folder in upwards(folder_of(user))]
    return any(loading.search(project.text(path)) for path in conftests)


def _may_be_plugin(path: str) -> bool:
    """Any module but a conftest.py or a file of tests, whose fixtures only those near it get."""
    return name_of(path) != _CONFTEST and not _holds_tests(path)


def _holds_tests(path: str) -> bool:
    """By pytest's default, which a project can change."""
    return name_of(path).startswith("test_") or path.endswith("_test.py")
