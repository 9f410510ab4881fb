import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitnexus_kit.proxy import jsonrpc
from gitnexus_kit.proxy.framing import EDGE_BYTES, Frame, Parser, encode

LIMIT = 3 * EDGE_BYTES
TEXT = st.text('ab[]{},:"\\\n\r é\u2028', max_size=12)
VALUES = st.recursive(
    st.none() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)
NOISE = st.lists(
    st.sampled_from(
        [b"Content-Length:", b"content-type: x", b" 2", b"-1", b"\r\n", b"\n", b"{}", b"x" * 2000]
    )
    | st.binary(max_size=4)
).map(b"".join)
CUTS = st.lists(st.integers(1, 40), max_size=30)


def frames(stream, cuts=()):
    parser, found = Parser(LIMIT), []
    for size in [*cuts, len(stream)]:
        found += parser.feed(stream[:size])
        stream = stream[size:]
    return [*found, *parser.finish()]


@given(st.lists(st.tuples(VALUES, st.booleans(), st.sampled_from([None, 1])), max_size=5), CUTS)
def test_messages_come_back_in_any_mix_of_framings_and_reads(messages, cuts):
    stream = b"".join(
        encode(json.dumps(value, indent=indent, ensure_ascii=False).encode(), has_header)
        for value, has_header, indent in messages
    )
    found = [(jsonrpc.parse(frame), frame.has_header) for frame in frames(stream, cuts)]
    assert found == [(value, has_header) for value, has_header, _ in messages]


@given(NOISE, CUTS)
def test_any_bytes_give_the_same_bounded_frames_however_they_are_read(stream, cuts):
    whole = frames(stream)
    assert frames(stream, cuts) == whole
    assert all(len(frame.body) <= LIMIT for frame in whole)


@given(st.booleans(), st.booleans(), st.integers() | st.text("ab-1", min_size=1), CUTS)
def test_an_oversized_message_keeps_its_id_and_spares_the_next(header, id_first, own_id, cuts):
    members = [("id", own_id), ("jsonrpc", "2.0"), ("result", {"id": 0, "text": "x" * LIMIT})]
    body = json.dumps(dict(members if id_first else members[::-1])).encode()
    large, after = frames(encode(body, header) + b"{}\n", cuts)
    assert "larger than the limit" in large.fault
    assert jsonrpc.salvage_id(large) == own_id
    assert after == Frame(b"{}")


@given(VALUES, st.integers(jsonrpc.MOST_DEPTH - 8, jsonrpc.MOST_DEPTH + 2))
def test_depth_is_measured_outside_strings(value, wrappers):
    def depth(item):
        inner = item.values() if isinstance(item, dict) else item
        return 1 + max(map(depth, inner), default=0) if isinstance(item, (dict, list)) else 0

    frame = Frame(b"[" * wrappers + json.dumps(value).encode() + b"]" * wrappers)
    if wrappers + depth(value) <= jsonrpc.MOST_DEPTH:
        assert jsonrpc.parse(frame) == json.loads(frame.body)
    else:
        with pytest.raises(jsonrpc.PastLimit, match="nested deeper"):
            jsonrpc.parse(frame)


def test_brackets_in_a_long_string_are_no_structure():
    value = ["[{,\\" * 400_000, '"[' * 1000]
    assert jsonrpc.parse(Frame(json.dumps(value).encode())) == value


@pytest.mark.parametrize(
    ("stream", "fault"),
    [
        (b"Content-Length: many\r\n\r\n", "one number above 0"),
        (b"Content-Length: -2\r\n\r\n", "one number above 0"),
        (b"Content-Length: 2\r\nContent-Length: 3\r\n\r\n", "one number above 0"),
        (b"Content-Length: 99999999999999\r\n\r\n", "larger than the limit"),
        (b"Content-Length: 2\r\n", "no blank line"),
    ],
)
def test_a_bad_header_is_named_at_once_and_the_stream_goes_on(stream, fault):
    bad, after = Parser(LIMIT).feed(stream + b"{}\n")
    assert fault in bad.fault
    assert after == Frame(b"{}")


def test_streams_as_clients_write_them():
    assert frames(b"\xef\xbb\xbf{}\r\n\r\n\n[]") == [Frame(b"{}"), Frame(b"[]")]
    headers = b"Content-Type: application/json\ncontent-length:2\n\n"
    assert frames(headers + b"{}") == [Frame(b"{}", has_header=True)]
    assert "ended inside" in frames(headers + b"{")[0].fault
