"""No text makes the reader of GitNexus's answers fail, and it repairs what it reads."""

import json

from hypothesis import given
from hypothesis import strategies as st

from gitnexus_kit.engines.answers import Entry, Named, Subject
from gitnexus_kit.engines.gitnexus import answers

ITEM = {"id": "Function:b.py:g", "uid": "Function:b.py:g", "name": "g", "filePath": "b.py"}
SHAPES = {
    "impact": {
        "target": ITEM,
        "direction": "upstream",
        "impactedCount": 1,
        "riskScale": {"unusedAxes": [{"reason": "enrichment-skipped"}]},
        "epistemic": "lower-bound",
        "causes": {"receiverTyping": 1},
        "summary": {"direct": 1, "processes_affected": 0},
        "byDepthCounts": {"1": 1},
        "byDepth": {"1": [ITEM]},
    },
    "context": {"status": "found", "symbol": ITEM, "incoming": {"calls": [ITEM]}, "outgoing": {}},
}
TOOLS = st.sampled_from(sorted(SHAPES))
VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


def repaired(tool, text):
    answer = answers.read(tool, {}, text)
    if answer is None:
        return None
    answer.set_subject(Subject(Named("a.py", "f"), "function", 1, 2))
    answer.add(Entry(Named("c.py", "new"), 1, "calls"), inward=True)
    answer.remove(Entry(Named("b.py", "g"), 1, "calls"), inward=True)
    return answer.text({"complete": True})


@given(TOOLS, st.data())
def test_an_answer_that_is_cut_off_is_not_read(tool, data):
    text = json.dumps(SHAPES[tool], indent=2)
    assert '"new"' in repaired(tool, text)
    assert repaired(tool, text[: data.draw(st.integers(0, len(text) - 1))] + "\n…") is None


@given(TOOLS, st.data(), VALUES)
def test_an_answer_with_another_field_is_refused_or_repaired(tool, data, value):
    document = json.loads(json.dumps(SHAPES[tool]))
    holder, key = document, data.draw(st.sampled_from(sorted(document)))
    if isinstance(holder[key], dict) and holder[key] and data.draw(st.booleans()):
        holder, key = holder[key], data.draw(st.sampled_from(sorted(holder[key])))
    holder[key] = value
    text = repaired(tool, json.dumps(document))
    assert text is None or next(iter(json.loads(text))) == "gitnexusKit"
