"""The kit overrules an engine's mark of staleness only when the commit is all that differs."""

import json

import pytest

from tests.engines.rigs import GITNEXUS
from tests.engines.test_kept_and_dropped import proxy_of

BEHIND = {"staleness": {"hint": "Index is 1 commit behind HEAD"}}
SECTIONS = "MATCH (s:Section) RETURN s.name"


def after(box, answer, tool="context", **arguments):
    response = [{"type": "text", "text": json.dumps(answer)}]
    name, arguments = f"mcp__gitnexus__{tool}", arguments or {"name": "helper"}
    return box.claude(name, arguments, event="PostToolUse", tool_response=response)[1]


def test_matching_files_are_not_called_right_answers(indexed):
    indexed.commit()
    message = after(indexed, BEHIND)
    assert "match the index" in message
    assert "right" not in message


def test_a_corrected_index_is_not_said_to_match(indexed):
    indexed.configure(mode="live")
    indexed.write("src/new.py", "from src.auth import login\n\n\ndef again():\n    login(1)\n")
    indexed.commit()
    assert "same-content" not in after(indexed, BEHIND, name="login")


def test_a_mark_from_before_a_refresh_is_not_overruled(indexed):
    indexed.edit("src/db.py")
    indexed.commit()
    indexed.index()
    assert after(indexed, BEHIND) == ""


def test_an_answer_names_the_changed_documents_that_it_holds(indexed):
    answer = {"id": "Section:README.md:L1:Sample", **BEHIND}
    indexed.write("README.md", "# Example\n")
    indexed.commit()
    for _ in range(2):
        message = after(indexed, answer)
        assert ("README.md" in message, "same-content" in message) == (True, False)
    assert after(indexed, {"filePath": "docs/README.md", **BEHIND}) == ""
    assert indexed.ask() == ("pass", "")


def test_a_question_about_sections_names_new_documents(indexed):
    assert after(indexed, ["Sample"], "cypher", statement=SECTIONS) == ""
    indexed.write("docs/guide.md", "# Guide\n")
    indexed.write("vendor/skipped.md", "# Skipped\n")
    assert ": docs/guide.md." in after(indexed, ["Sample"], "cypher", statement=SECTIONS)


@pytest.mark.real
def test_the_real_engines_old_heading_is_marked_through_the_proxy(box, monkeypatch):
    for name in ("CHANGELOG.md", "LICENSE.txt", "CONTRIBUTING.md", ".github/a.md", "docs/a.rst"):
        box.write(name, "# Unchanged\n")
    GITNEXUS.build(box, monkeypatch)
    box.write("README.md", "# Example\n")
    box.commit()
    with proxy_of(box) as proxy:
        answer = proxy.call("cypher", statement=SECTIONS)
    assert "Sample" in answer
    assert "as they are: README.md. [" in answer
    assert "same-content" not in answer
