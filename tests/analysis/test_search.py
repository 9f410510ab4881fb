import re

from hypothesis import given
from hypothesis import strategies as st

from gitnexus_kit.analysis.search import Words

WORD = st.from_regex(r"[abé_1]([abé_1.-]{0,2}[abé_1])?", fullmatch=True)


@given(st.sets(WORD, max_size=3), st.text("abé_1.- \n", max_size=20), st.sampled_from([0, 100]))
def test_few_words_and_many_are_found_as_whole_words(words, source, number_of_others):
    expected = {word for word in words if re.search(rf"(?<!\w){re.escape(word)}(?!\w)", source)}
    absent = {f"z{number}" for number in range(number_of_others)}
    assert Words(words | absent).among(source) == expected
