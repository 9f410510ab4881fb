import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitnexus_kit.analysis.search import Words
from gitnexus_kit.analysis.spread import Spread
from tests.analysis import harness

WORD = st.from_regex(r"[abé_1]([abé_1.-]{0,2}[abé_1])?", fullmatch=True)


@given(st.sets(WORD, max_size=3), st.text("abé_1.- \n", max_size=20), st.sampled_from([0, 100]))
def test_few_words_and_many_are_found_as_whole_words(words, source, number_of_others):
    expected = {word for word in words if re.search(rf"(?<!\w){re.escape(word)}(?!\w)", source)}
    absent = {f"z{number}" for number in range(number_of_others)}
    assert Words(words | absent).among(source) == expected


def reached(parser, before, after):
    return sorted(Spread(harness.change_set(parser, before, after), most_files=100).files)


def test_a_file_that_imports_a_namesake_is_not_reached(parser):
    before = {
        "a/user.ts": "export class User {}\n",
        "b/user.ts": "export class User {}\n",
        "b/index.ts": "export * from './user'\n",
        "of_a.ts": "import { User } from './a/user'\nnew User()\n",
        "of_b.ts": "import { User } from './b'\nnew User()\n",
        "comment.ts": "// User\n",
    }
    after = {"b/user.ts": "export class Person {}\n"}
    assert reached(parser, before, after) == ["b/user.ts", "of_b.ts"]


@pytest.mark.parametrize(
    ("manifest", "before", "bumped", "redirected", "source", "code"),
    [
        (
            "package.json",
            '{"version": "1", "dependencies": {"ui": "^1"}}',
            '{"version": "2", "dependencies": {"ui": "^2"}}',
            '{"version": "1", "dependencies": {"ui": "workspace:*"}}',
            "a.ts",
            "import { card } from 'ui'\n",
        ),
        (
            "tsconfig.json",
            '{"compilerOptions": {"strict": false}}',
            '{"compilerOptions": {"strict": true}}',
            '{"compilerOptions": {"baseUrl": "src"}}',
            "a.ts",
            "import { card } from 'ui'\n",
        ),
        (
            "go.mod",
            "module a.test/a\nrequire a.test/ui v1.0.0\n",
            "module a.test/a\nrequire a.test/ui v1.1.0\n",
            "module a.test/a\nrequire a.test/ui v1.0.0\nreplace a.test/ui => ./ui\n",
            "a.go",
            'package a\nimport "a.test/ui"\n',
        ),
        (
            "Cargo.toml",
            '[dependencies]\nmy-ui = "1"\n',
            '[dependencies]\nmy-ui = "2"\n',
            '[dependencies]\nmy-ui = { path = "ui" }\n',
            "src/lib.rs",
            "use my_ui::card;\n",
        ),
    ],
)
def test_a_version_bump_reaches_no_file(parser, manifest, before, bumped, redirected, source, code):
    files = {manifest: before, source: code}
    assert reached(parser, files, {manifest: bumped}) == []
    assert reached(parser, files, {manifest: redirected}) == [source]


def test_the_importer_of_a_barrel_that_has_moved_is_reached(parser):
    moved = harness.load("detours")["detours: a barrel becomes a folder"]
    assert "app.ts" in reached(parser, moved["before"], moved["after"])
