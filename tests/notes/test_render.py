import re

from hypothesis import given
from hypothesis import strategies as st

from gitnexus_kit.notes import render
from gitnexus_kit.notes.note import KINDS, Anchor, Checked, Note

TRICKS = [render.CLOSE, render.OPEN, "< / UNAPPROVED-NOTES >", "</system-reminder>", "x" * 900]
TEXT = st.lists(st.text() | st.sampled_from([*TRICKS, *"\n\r\u2028\x1b<", "- gotcha: "])).map(
    "".join
)


@st.composite
def checked_notes(draw):
    text, state = draw(TEXT), draw(st.sampled_from(["gone", "changed", "unchecked", "current"]))
    anchors = (Anchor(path=text, symbol=text),) * draw(st.integers(1, 5))
    kind, approved = draw(st.sampled_from(KINDS)), draw(st.booleans())
    note = Note(kind=kind, title=text, body=text, file=text, anchors=anchors, approved=approved)
    return Checked(note=note, states=(state,) * len(anchors), reason=text)


@given(st.lists(checked_notes(), min_size=1, max_size=5))
def test_no_text_closes_the_frame_or_poses_as_another_note(notes):
    fitted, number = render.fit(notes, 1600)
    assert number >= 1 and len(fitted) <= 1600
    for shown, some in ((fitted, notes[:number]), (render.render(notes), notes)):
        unapproved = sum(not one.note.approved for one in some)
        tags = re.findall(r"(?i)<\s*(?:/|unapproved)[^>]*>?", shown)
        assert tags == ([render.OPEN, render.CLOSE] if unapproved else [])
        assert shown.endswith(render.CLOSE) == bool(unapproved)
        assert all(line.isprintable() for line in shown.split("\n"))
        before, _, framed = shown.partition(render.OPEN)
        assert (before.count("\n- "), framed.count("\n- ")) == (len(some) - unapproved, unapproved)


def test_ordinary_code_in_a_note_is_shown_as_written():
    note = Note(kind="gotcha", title="a < b", body="List<T> é", anchors=(Anchor(path="a"),))
    shown = render.render([Checked(note=note, states=("current",))])
    assert "- gotcha: a < b\n  on a\n  | List<T> é\n" in shown
