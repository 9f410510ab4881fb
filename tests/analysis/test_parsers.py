"""Properties of the small parsers that the resolver relies on."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitnexus_kit import documents
from gitnexus_kit.analysis.rules import go_modules, tsconfig
from gitnexus_kit.symbols import components, expression

NAME = st.from_regex(r"[A-Z]x[a-z0-9_]{0,3}", fullmatch=True)
TYPE_PATH = st.lists(NAME, min_size=1, max_size=3)
# By language: ways to write a type around the one that its objects are used as.
AROUND_TYPE = {
    "python": ["Optional[{}]", "{} | None", "None | {}", "typing.Final[{}]", "({})"],
    "typescript": ["Promise<{}>", "{} | null", "undefined | {}", "Readonly<{}>"],
    "rust": ["&{}", "&mut {}", "&'a {}", "Box<{}>", "Arc<dyn {}>"],
    "go": ["*{}"],
    "kotlin": ["{}?"],
}


@given(TYPE_PATH, st.sampled_from(sorted(AROUND_TYPE)), st.data())
def test_a_type_is_found_within_what_only_wraps_it(path, language, data):
    written = ("::" if language == "rust" else ".").join(path)
    for form in data.draw(st.lists(st.sampled_from(AROUND_TYPE[language]), max_size=3)):
        written = form.format(written)
    assert expression.of_type(written, language) == tuple(path)


@given(NAME, NAME, st.sampled_from(["{} | {}", "{} & {}", "{}<T> | {}<T>", "Union[{}, {}]"]))
def test_a_choice_of_types_is_never_taken_for_one_of_them(first, second, form):
    assert expression.of_type(form.format(first, second), "typescript") == (expression.UNKNOWN,)


@given(NAME, st.sampled_from(["{}[]", "[]{}", "list[{}]", "Array<{}>", "map[string]{}", "[{}]"]))
def test_a_collection_is_never_taken_for_its_element(element, form):
    assert element not in expression.of_type(form.format(element), "typescript")


@given(st.text("Ab.:|&*?<>[]()'\" ,\n", max_size=30), st.sampled_from(sorted(AROUND_TYPE)))
def test_any_annotation_gives_its_own_names_or_a_marker(written, language):
    steps = expression.of_type(written, language)
    is_marker = steps in [(expression.UNKNOWN,), (expression.LITERAL,)]
    assert is_marker or (steps and all(re.fullmatch(r"\w+", step) for step in steps))


TEXT = st.text("ab {}=\n", max_size=8)
ATTRIBUTES = st.sampled_from(["", " setup", ' lang="ts"\n', " generic='T extends A<B>'"])
PIECE = st.tuples(st.sampled_from(["script", "style", "comment", "markup"]), ATTRIBUTES, TEXT)


def _letters_by_line(text):
    return [(row, letter) for row, line in enumerate(text.split("\n")) for letter in line]


@given(st.lists(PIECE, max_size=6), st.sampled_from([str.lower, str.upper]))
def test_each_part_of_a_component_keeps_its_text_on_its_lines(pieces, case):
    source, expected = "", {"script": [], "markup": [], "style": [], "comment": []}
    for kind, attributes, text in pieces:
        start, end = f"<{case(kind)}{attributes}>", f"</{case(kind)}>"
        if kind == "comment":
            start, end = "<!-- <script>", "</script> -->"
        elif kind == "markup":
            start = end = ""
        first_row = (source + start).count("\n")
        expected[kind] += [(first_row + row, letter) for row, letter in _letters_by_line(text)]
        source += start + text + end
    component = components.split(source)
    assert _letters_by_line(component.script) == expected["script"]
    assert _letters_by_line(component.markup) == expected["markup"]


@given(st.lists(st.sampled_from(["<script", "</script>", "<style>", "<!--", "-->", *"\"'>\na"])))
def test_torn_markup_keeps_its_number_of_lines(pieces):
    source = "".join(pieces)
    component = components.split(source)
    assert component.script.count("\n") <= component.markup.count("\n") == source.count("\n")


STRING = st.text('a/*\\",]}\n é', max_size=6)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | STRING,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(STRING, inner, max_size=3),
    max_leaves=8,
)
GAP = st.sampled_from(["", " ", "\r\n", '// a " ,]\n', "// a\r", '/* " // \n */', "/**/"])


def _as_people_write(value, draw):
    if isinstance(value, list):
        items, brackets = [_as_people_write(item, draw) for item in value], "[]"
    elif isinstance(value, dict):
        items = [f"{json.dumps(key)}:{_as_people_write(item, draw)}" for key, item in value.items()]
        brackets = "{}"
    else:
        return draw(GAP) + json.dumps(value) + draw(GAP)
    last_comma = "," if items and draw(st.booleans()) else ""
    return draw(GAP) + brackets[0] + ",".join(items) + last_comma + draw(GAP) + brackets[1]


@given(JSON, st.data())
def test_comments_and_trailing_commas_change_no_value(value, data):
    assert documents.parse("tsconfig.json", _as_people_write(value, data.draw)) == value


@given(st.text('[]{}"\\/*,:=a1 \n', max_size=20), st.sampled_from(["a.json", "a.toml"]))
def test_any_text_is_read_or_refused_as_a_value_error(source, path):
    try:
        document = documents.parse(path, source)
    except ValueError:
        return
    assert documents.parse("a.json", json.dumps(document)) == document


@pytest.mark.parametrize(
    "source", ["[" * 100_000, '"\\' * 200_000, "," + " " * 400_000 + "x"], ids=len
)
def test_a_huge_torn_document_is_refused(source):
    with pytest.raises(ValueError):
        documents.parse("a.json", source)


PART = st.text("ab/", max_size=3)
PATTERN = PART | st.builds("{}*{}".format, PART, PART)


@given(st.lists(PATTERN, unique=True, max_size=5), st.text("ab/", max_size=5))
def test_the_exact_pattern_wins_and_then_the_longest_start(patterns, specifier):
    fitting = {}  # by the target that each gives: its rank
    for number, pattern in enumerate(patterns):
        if match := re.fullmatch(pattern.replace("*", "(.*)"), specifier):
            rank = (pattern.find("*"), len(pattern)) if "*" in pattern else (99, 0)
            fitting[f"{number}/{match[1] if '*' in pattern else '*'}"] = rank
    targets = {pattern: [f"{number}/*"] for number, pattern in enumerate(patterns)}
    matched = tsconfig.best_match(targets, specifier)
    assert matched == ([max(fitting, key=fitting.get)] if fitting else None)


@given(JSON, STRING)
def test_patterns_of_any_shape_give_texts(value, specifier):
    matched = tsconfig.best_match({"*": value}, specifier)
    assert len(matched) == len(tsconfig.texts_in(value))
    assert all(isinstance(target, str) for target in matched)


ADDRESS = st.from_regex(r"[a-z]{1,3}\.test(/[a-z0-9-]{1,3}){0,2}", fullmatch=True)


@given(
    ADDRESS,
    st.sampled_from(["module {}", 'module "{}"', "module\t{}// module a", "module (\n\t{}\n)"]),
    st.dictionaries(ADDRESS, st.sampled_from(["./a", "../b/c"]), max_size=2),
    st.sampled_from(["replace {} => {}", "replace (\n\t{} v1.0.0 => {} // fork\n)"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_go_mod_is_read_in_each_of_its_forms(address, form, replaced, replacing, line_end):
    lines = ["// module other", form.format(address), "replace a.test/x => b.test/y v1.0.0"]
    lines += [replacing.format(*pair) for pair in replaced.items()]
    source = "\n".join(lines).replace("\n", line_end)
    assert go_modules.parse(source) == (address, replaced)


@given(
    st.dictionaries(ADDRESS, st.sampled_from(["v1.0.0", "v0.0.0-2020-ab+incompatible"])),
    st.sampled_from(["require {} {}", 'require(\n\t"{}"\t{} // indirect\n)', "require ({} {})"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_only_what_a_go_mod_requires_is_a_library(versions, form, line_end):
    lines = ["module m", "go 1.22", "exclude (\n\tx.test/old v1.0.0\n)", "retract v1.0.0"]
    lines += [form.format(*pair) for pair in versions.items()]
    source = "\n".join(lines).replace("\n", line_end)
    assert go_modules.required(source) == versions
    assert go_modules.language_version(source) == "1.22"


@pytest.mark.parametrize(
    ("replacing", "library"),
    [
        ("a.test/x=>b.test/y v2.0.0", "b.test/y@v2.0.0"),
        ("a.test/x v1.0.0 => b.test/y v2.0.0", "b.test/y@v2.0.0"),
        ("a.test/x v0.9.0 => b.test/y v2.0.0", "a.test/x@v1.0.0"),
        ("a.test/x => /elsewhere", None),
        ("a.test/x =>", "a.test/x@v1.0.0"),
    ],
)
def test_a_replaced_library_is_the_one_that_go_downloads(replacing, library):
    source = f"module m\nrequire a.test/x v1.0.0\nreplace {replacing}\n"
    assert go_modules.libraries(source).get("a.test/x") == library


@given(st.text(alphabet=' \n()"`/=>.amodulereplacequi'))
def test_no_text_stops_the_reading_of_a_go_mod(rest):
    source = f"module m\nreplace {rest}\nrequire {rest}"
    assert go_modules.parse(source).address == "m"
    assert go_modules.libraries(source).keys() <= go_modules.required(source).keys()
