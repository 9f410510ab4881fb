from tests.symbols.helpers import SAMPLES, outlined, source


def test_a_cached_outline_is_the_same_and_needs_no_text(tmp_path):
    sources = [source(f"a.{extension}", text) for extension, text in SAMPLES.items()]
    first = outlined(tmp_path, *sources)
    assert all(result.definitions and result.imports and result.uses for result in first)
    assert outlined(tmp_path, *[(path, digest, None) for path, digest, _ in sources]) == first
