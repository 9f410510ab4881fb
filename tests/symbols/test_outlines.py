"""Each language's sample, and what the parser does with bad input."""

import os
import re
import signal
import threading
import time

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.symbols import languages, outline, parsing, stored_outline
from gitnexus_kit.symbols.outline import NoOutline
from gitnexus_kit.symbols.outlines import Outliner
from tests.support.sandbox import wait_until
from tests.symbols.helpers import SAMPLES, outlined

# A method with its first and last line, its type's bases, one of its calls, and an import.
EXPECTED = {
    "py": ("Store.load", 18, 27, "Base abc.Sized Generic", "renamed", ("..pkg.mod", "other")),
    "js": ("Store.load", 16, 20, "lib.Base", "Cache", ("./a", "a")),
    "ts": ("Store.load", 20, 24, "Base Reader", "Cache", ("./options", "Options")),
    "tsx": ("View", 3, 7, "", "Button", ("./panel", "Panel")),
    "go": ("Store.Load", 26, 32, "Base", "Item", ("strings", "")),
    "rs": ("Store.load", 15, 22, "Reader", "renamed", ("crate::util::deep", "other")),
    "java": ("Store.load", 14, 19, "Base Reader io.Closer", "save", ("app.Util", "helper")),
    "c": ("load", 12, 18, "", "save", ("store.h", "")),
    "cpp": ("app.data.Store.load", 21, 26, "Base io.Closer", "run", ("util", "helper")),
    "cs": ("App.Data.Store.Load", 16, 22, "Base IReader", "Save", ("App.Util", "")),
    "rb": ("App.Store.load", 11, 18, "Data.Base Reader", "save", ("lib/helper", "")),
    "php": ("Store.load", 17, 22, "Base Reader IO.Closer Saves", "run", (r"App\Util", "Helper")),
    "kt": ("Store.load", 13, 18, "Base io.Closer", "save", ("app.util", "other")),
    "vue": ("tap", 6, 8, "", "flash", ("./util", "flash")),
    "swift": ("Store.load", 14, 19, "Base Reader Closer", "save", ("Shapes", "")),
}


def parsed(extension, text):
    return parsing.outline_of(languages.language_of(f"a.{extension}"), text.encode())


def structure(found):
    definitions = [(d.qualified, d.signature, d.tokens) for d in found.definitions]
    return definitions, {use._replace(line=0) for use in found.uses}, found.top_level


def test_every_language_has_a_sample():
    assert {languages.language_of(f"a.{each}") for each in EXPECTED} == set(languages.LANGUAGES)


@pytest.mark.parametrize("extension", EXPECTED)
def test_a_sample_gives_its_definitions_bases_calls_and_imports(extension):
    name, first, last, bases, called, imported = EXPECTED[extension]
    found = parsed(extension, SAMPLES[extension])
    assert (name, first, last) in [
        (d.qualified, d.first_line, d.last_line) for d in found.definitions
    ]
    inherited = [base for d in found.definitions if d.name == "Store" for base in d.bases]
    assert [".".join(base) for base in inherited] == bases.split()
    assert (called, name) in [(use.name, use.holder) for use in found.uses if use.is_call]
    assert imported in [(one.module, one.name) for one in found.imports]


@pytest.mark.parametrize("extension", EXPECTED)
def test_comments_and_blank_lines_are_no_difference_and_another_name_is(extension):
    text, mark = SAMPLES[extension], "#" if extension in ("py", "rb") else "//"
    name, first, *_, called, _ = EXPECTED[extension]
    lines = text.split("\n")
    lines.insert(first - 1, f"\n{mark} call(this)\n")
    before = structure(parsed(extension, text))
    assert structure(parsed(extension, "\n".join(lines))) == before
    after = structure(parsed(extension, re.sub(rf"\b{called}\b", "Changed", text)))
    assert name in {definition[0] for definition in set(after[0]) - set(before[0])}


def test_a_formatter_makes_no_difference_and_an_indent_does():
    plain = structure(parsed("py", "def f(a):\n    if a:\n        g('x', 1)\n    h()\n"))
    styled = (
        'def f(\n  a,\n):\n  """Words."""\n  if (a):\n    g(\n      "x",\n      1,\n    )\n  h()\n'
    )
    assert structure(parsed("py", styled)) == plain
    assert (
        structure(parsed("py", "def f(a):\n    if a:\n        g('x', 1)\n        h()\n")) != plain
    )


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_a_file_as_people_save_it(codec):
    text = SAMPLES["py"] + "# café\n"
    saved = text.replace("\n", "\r\n").encode(codec)
    assert parsing.outline_of("python", saved) == parsed("py", text)


def test_latin_1_in_code_gives_the_same_outline():
    text = "export class K { x = 'é'; y = café() }\n"
    assert parsing.outline_of("typescript", text.encode("latin-1")) == parsed("ts", text)


def test_a_cached_outline_is_the_same_and_needs_no_time(box):
    repo = git_repo.find(str(box.root))
    files = [(f"a.{extension}", text) for extension, text in SAMPLES.items()]
    first = outlined(*files, repo=repo)
    assert all(result.definitions and result.imports and result.uses for result in first)
    assert outlined(*files, repo=repo, seconds=0) == first
    assert outlined(("a.py", "x = 1"), repo=repo, seconds=0) == [NoOutline.SLOW]


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("a.lua", "x = 1\n", NoOutline.NO_GRAMMAR),
        ("a.py", "x = 1\n" * (outline.MOST_BYTES // 6 + 1), NoOutline.TOO_LARGE),
        ("a.js", "x = " + "[" * 3000 + "]" * 3000, NoOutline.TOO_DEEP),
        ("a.js", "function a() {\n" * 50 + "}\n" * 50, NoOutline.TOO_DEEP),
    ],
    ids=lambda value: str(value)[:10],
)
def test_what_cannot_be_outlined_says_why(path, text, reason):
    assert outlined((path, text)) == [reason]


@pytest.mark.posix
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGKILL), NoOutline.CRASHED),
        (lambda: time.sleep(600), NoOutline.SLOW),
    ],
)
def test_a_parser_that_dies_or_hangs_costs_one_file(monkeypatch, fault, reason):
    real = parsing.outline_of
    monkeypatch.setattr(parsing, "outline_of", lambda *a: fault() if b"bad" in a[1] else real(*a))
    monkeypatch.setattr("gitnexus_kit.symbols.parser_process._can_fork", lambda: True)
    bad, good = outlined(("a.py", "bad = 1"), ("b.py", "ok = 1"), seconds=8)
    assert (bad, good.definitions[0].name) == (reason, "ok")


def test_a_process_with_threads_gets_the_same_outline():
    results = []
    work = threading.Thread(target=lambda: results.extend(outlined(("a.go", SAMPLES["go"]))))
    work.start()
    work.join()
    assert results == [parsed("go", SAMPLES["go"])]


@settings(max_examples=300)
@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_any_cut_of_a_sample_gives_extents_within_it(extension, data):
    whole = SAMPLES[extension]
    start, end = sorted(data.draw(st.integers(0, len(whole))) for _ in range(2))
    text = whole[:start] + data.draw(st.text("{}()\n '\"aé", max_size=3)) + whole[end:]
    found = parsed(extension, text)
    assert stored_outline.from_json(stored_outline.to_json(found)) == found
    for one in found.definitions:
        assert 1 <= one.first_line <= one.name_line <= one.last_line <= text.count("\n") + 2


@pytest.mark.posix
def test_a_parser_that_has_died_while_idle_costs_no_file():
    with Outliner(None, time.monotonic() + 60, most_parsers=1) as outliner:
        before = set(psutil.Process().children())
        outliner.outline("a.py", b"a = 1")
        (parser,) = set(psutil.Process().children()) - before
        parser.kill()
        wait_until(lambda: parser.status() == psutil.STATUS_ZOMBIE, "the parser's end")
        assert outliner.outline("b.py", b"b = 1").definitions[0].name == "b"


@pytest.mark.parametrize("extension", sorted(SAMPLES))
def test_a_stored_outline_gives_one_names_rows_as_the_whole_does(extension):
    whole = SourceFile("sample", parsed(extension, SAMPLES[extension]))
    stored = stored_outline.to_json(whole.outline)
    assert whole.outline.uses
    for use in whole.outline.uses:
        file = SourceFile("sample", stored_outline.from_json(stored))
        assert file.uses_named(use.name) == whole.uses_named(use.name)
        assert file.spots_of(use) == whole.spots_of(use)
        assert file.calls_named(use.name) == whole.calls_named(use.name)
        assert all(use in file.uses_that_may_hold({name}) for name in (use.name, *use.receiver))
        assert not (file.outline.uses.is_decoded or file.outline.spots.is_decoded)
