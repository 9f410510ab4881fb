import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitnexus_kit import quickjson

texts = st.text() | st.text('"\\/ntu0{}[],: ')
scalars = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
)
documents = st.recursive(
    scalars | texts, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=12
)


def outcome(loads, text):
    try:
        return repr(loads(text))
    except ValueError:
        return "refused"


@given(documents, st.booleans(), st.sampled_from([None, 2]))
def test_it_reads_what_json_writes(document, ascii_only, indent):
    assert quickjson.loads(json.dumps(document, ensure_ascii=ascii_only, indent=indent)) == document


@given(documents)
def test_json_reads_what_it_writes(document):
    assert json.loads(quickjson.dumps(document)) == document
    assert quickjson.dumps(document).isascii()


@settings(max_examples=400)
@given(documents, st.integers(0, 999), st.text('"\\,:{}[]01.e-+_ n', max_size=2), st.integers(0, 2))
def test_it_agrees_with_json_on_damaged_text(document, place, inserted, removed):
    text = json.dumps([document], ensure_ascii=False)
    at = place % len(text)
    text = text[:at] + inserted + text[at + removed :]
    assert outcome(quickjson.loads, text) == outcome(lambda t: json.loads(t, strict=False), text)


@given(documents, st.sampled_from(["8", "8-sig", "16", "16-le", "16-be", "32", "32-be"]))
def test_it_reads_bytes_in_each_encoding(document, form):
    data = json.dumps({"key": document}, ensure_ascii=False).encode(f"utf-{form}")
    assert quickjson.loads(data) == {"key": document}


def test_a_stray_byte_spoils_only_itself():
    assert quickjson.loads(b'{"a": "caf\xe9", "b": 1}') == {"a": "caf\ufffd", "b": 1}


@pytest.mark.parametrize("text", ["", "{", '{"a" 1}', '"\\x"', "[1] 2", "[" * 100_000], ids=len)
def test_a_fault_is_a_value_error_before_json_is_imported(text):
    script = """
import sys
from gitnexus_kit import quickjson
assert quickjson.loads(quickjson.dumps(["é", 1.5])) == ["é", 1.5] and "json" not in sys.modules
try:
    quickjson.loads(sys.stdin.read())
except ValueError:
    print("refused")
"""
    done = subprocess.run(
        [sys.executable, "-c", script], input=text, text=True, capture_output=True
    )
    assert done.stdout == "refused\n", done.stderr
