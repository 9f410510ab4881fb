"""The kit's verdict on a call, against what Python does when the call is run."""

from hypothesis import given, seed, settings
from hypothesis import strategies as st

from gitnexus_kit.analysis.breaking.fit import Signature, misfit
from gitnexus_kit.symbols import parsing


@st.composite
def parameter_lists(draw):
    by_position = list("abc")[: draw(st.integers(0, 3))]
    required = draw(st.integers(0, 3))
    words = [*by_position[:required], *(f"{name}: int = 0" for name in by_position[required:])]
    if position := draw(st.integers(0, len(words))):
        words.insert(position, "/")
    by_keyword = draw(st.lists(st.sampled_from(["d", "e=0"]), unique=True))
    stars = ["*rest", "*rest: int", "*" if by_keyword else ""]
    words += [draw(st.sampled_from(stars)), *by_keyword, draw(st.sampled_from(["", "**more"]))]
    return ", ".join(filter(None, words))


@seed(1)
@settings(max_examples=400)
@given(parameter_lists(), st.integers(0, 4), st.lists(st.sampled_from("abcdez"), unique=True))
def test_a_call_misfits_exactly_if_python_refuses_it(parameters, positions, keywords):
    arguments = ", ".join([*"1" * positions, *(f"{keyword}=1" for keyword in keywords)])
    source = f"def f({parameters}): pass\nf({arguments})\n"
    outline = parsing.outline_of("python", source.encode())
    verdict = misfit(Signature(outline.definitions[0].parameters), outline.calls[0])
    try:
        exec(source, {})
    except TypeError:
        assert verdict, source
    else:
        assert not verdict, source
