"""Properties of the editors, on generated files."""

import json

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from gitnexus_kit.install import fragments, hook_entries, merging
from gitnexus_kit.install.editors import blocks, json_file, toml_file
from gitnexus_kit.install.editors.encoding import FormatError, decode
from gitnexus_kit.install.programs import Programs
from gitnexus_kit.model import KitError

SERVER = {"command": "/opt/née de/node", "args": ["cli.js", "mcp"]}
ENCODINGS = st.sampled_from(
    [(mark, f"utf-{form}") for mark in ("", "\ufeff") for form in ("8", "16-le", "16-be", "32-le")]
)
WORDS = st.text('ab "\\/*,{}[]#é\n\t', max_size=5)
SCALARS = st.none() | st.booleans() | st.integers(-9, 9) | WORDS
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)
HOST_SETTINGS = st.fixed_dictionaries(
    {},
    optional={
        "other": VALUES,
        "hooks": st.dictionaries(
            st.sampled_from(["PreToolUse", "Stop", "Elsewhere"]), st.lists(VALUES, max_size=2)
        ),
        "mcpServers": st.dictionaries(WORDS, VALUES, max_size=2),
    },
)
GAPS = ["", "", " ", "\n", "\n\t", "\n    ", ' // note, "x" }\n', "/* note ] */", "\n// note\n"]


@st.composite
def saved_by_people(draw):
    """A value, and its text with comments, trailing commas and any layout."""

    def gap():
        return draw(st.sampled_from(GAPS))

    def spell(value):
        if isinstance(value, dict):
            items, ends = [f"{json.dumps(k)}{gap()}:{spell(v)}" for k, v in value.items()], "{}"
        elif isinstance(value, list):
            items, ends = [spell(item) for item in value], "[]"
        else:
            return gap() + json.dumps(value, ensure_ascii=False) + gap()
        trailing = "," if items and draw(st.booleans()) else ""
        return gap() + ends[0] + gap() + f",{gap()}".join(items) + trailing + gap() + ends[1]

    value = draw(HOST_SETTINGS)
    return value, (spell(value) + gap()).replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


def wish(toml=False):
    table = "mcp_servers" if toml else "mcpServers"
    hooks = fragments.hooks("claude", ["always", "read"], Programs("/opt/a b"))
    return merging.Wish(hooks, [lambda _: {(table, "gitnexus"): SERVER}], toml=toml)


def is_subsequence(part, whole):
    remaining = iter(whole)
    return all(char in remaining for char in part)


@settings(max_examples=80)
@given(saved_by_people(), ENCODINGS)
def test_json_settings_survive_merging_and_withdrawing(saved, encoding):
    (value, text), (mark, codec) = saved, encoding
    original = (mark + text).encode(codec)
    assert json_file.load(text) == value

    merged, touched = merging.merge("s.json", original, wish(), None)
    after = merging.read("s.json", merged)
    assert hook_entries.ours(after) == wish().hooks
    assert after["mcpServers"]["gitnexus"] == SERVER
    assert merged.decode(codec) == mark + decode(merged)
    assert is_subsequence(text, decode(merged))
    if "\r\n" in text:
        assert decode(merged).count("\n") == decode(merged).count("\r\n")
    assert merging.merge("s.json", merged, wish(), touched) == (merged, touched)
    assert merging.withdraw("s.json", merged, touched) == original

    edited = (mark + json_file.assign(decode(merged), ("later",), 1)).encode(codec)
    rest = decode(merging.withdraw("s.json", edited, touched))
    assert json_file.load(rest) == {**value, "later": 1}
    assert rest.count("note") == text.count("note")


@settings(max_examples=100)
@given(saved_by_people(), st.data())
def test_deleting_any_json_entry_leaves_the_others(saved, data):
    value, text = saved
    path, parent, here = (), None, value
    while isinstance(here, dict | list) and here and (not path or data.draw(st.booleans())):
        key = data.draw(st.sampled_from(list(here if isinstance(here, dict) else range(len(here)))))
        path, parent, here = (*path, key), here, here[key]
    if path:
        del parent[path[-1]]
    assert json_file.load(json_file.delete(text, path or ("absent",))) == value


@settings(max_examples=300)
@given(st.text('{}[]",:/*\\ \n1etrue-', max_size=14))
def test_the_json_parser_agrees_with_the_standard_one_or_names_a_line(text):
    try:
        strict = json.loads("{" + text)
    except ValueError:
        strict = None
    try:
        loaded = json_file.load("{" + text)
    except FormatError as error:
        assert strict is None
        assert str(error).split(":")[0].isdigit()
    else:
        assert strict in (None, loaded)


TOML_TOP = ['model = "m"  # note', "# note", "", "limit = nan", 'text = """\n[mcp_servers.x]\n"""']
TOML_TABLES = [
    '[mcp_servers.other]\ncommand = "x" # note',
    "[profiles.a]\nkeys = [\n  1, # note\n]",
    "[[list]]\na = 1",
    '# note\n[mcp_servers.third.env]\nA = "1"',
]
TOML_OWN = [
    "",
    '[mcp_servers.gitnexus] # note\ncommand = "npx"\nargs = ["gitnexus", "mcp"]',
    '[mcp_servers."gitnexus"]\ncommand = "gitnexus"\n# note',
]


@settings(max_examples=50)
@given(
    st.lists(st.sampled_from(TOML_TOP), unique=True),
    st.lists(st.sampled_from(TOML_TABLES), unique=True),
    st.sampled_from(TOML_OWN),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_toml_settings_survive_merging_and_withdrawing(top, tables, own, newline, ended, encoding):
    text = ("\n".join([*top, *tables, own]) + "\n" * ended).replace("\n", newline)
    original = text.encode(encoding)
    merged, touched = merging.merge("c.toml", original, wish(toml=True), None)
    assert merging.read("c.toml", merged, toml=True)["mcp_servers"]["gitnexus"] == SERVER
    assert decode(merged).count("note") == text.count("note")
    assert merging.merge("c.toml", merged, wish(toml=True), touched) == (merged, touched)
    assert merging.withdraw("c.toml", merged, touched) == original

    later = f"{newline}# note{newline}[later]{newline}a = 1{newline}"
    rest = decode(merging.withdraw("c.toml", merged + later.encode(), touched, toml=True))
    assert repr(toml_file.load(rest)) == repr(toml_file.load(text + later))
    assert rest.count("note") == text.count("note") + 1


@pytest.mark.parametrize(
    "text", ['mcp_servers = { a = { command = "x" } }\n', 'mcp_servers.a.command = "x"\n']
)
def test_inline_and_dotted_toml_tables_get_the_server(text):
    merged, _ = merging.merge("c.toml", text.encode(), wish(toml=True), None)
    servers = tomlkit.parse(merged.decode()).unwrap()["mcp_servers"]
    assert servers == {"a": {"command": "x"}, "gitnexus": SERVER}


@given(st.sampled_from([b"", b"#!/bin/sh\n", b"\xef\xbb\xbf", b"#!/bin/sh\r\n"]), st.binary())
def test_a_block_comes_out_as_it_went_in(opening, rest):
    original = opening + rest
    joined = blocks.put(blocks.put(original, "old\n"), "new\n")
    assert joined.startswith(opening)
    assert blocks.body(joined) == "new\n"
    assert blocks.take_out(joined) == original


def test_new_entries_follow_the_layout_of_the_file():
    text = '{\n\t"a": [1, 2], // why\n\t"b": {}\n}\n'
    text = json_file.assign(json_file.assign(text, ("a", 2), 3), ("b", "c"), [4])
    assert text == '{\n\t"a": [1, 2, 3], // why\n\t"b": {\n\t\t"c": [\n\t\t\t4\n\t\t]\n\t}\n}\n'


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("s.json", b'{\n"a": 1\n"b": 2}', "s.json:3: expected a comma"),
        ("s.json", b"\n[]", "s.json:2: the file must hold a JSON object"),
        ("s.json", b'{\n"hooks": []}', "s.json:2: hooks must be an object"),
        ("s.json", b'{"hooks": {\n"Stop": {}}}', "s.json:2: hooks.Stop must be a list"),
        ("s.json", b'{"a":' + b"[" * 100_000, "deeper than the limit of 64"),
        ("s.json", b"\xff\xfe{\0}", "not valid UTF-16"),
        ("c.toml", b"a = 1\nb = \n", "c.toml:2: not valid TOML"),
        ("c.toml", b"a = " + b"[" * 100_000, "c.toml:1: "),
        ("c.toml", b"mcp_servers = 1", "mcp_servers must be a table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_edited_is_named_with_its_line(name, data, message):
    with pytest.raises(KitError, match=message):
        merging.merge(name, data, wish(toml=name == "c.toml"), None)
