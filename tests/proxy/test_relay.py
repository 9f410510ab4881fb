"""What is no graph call, or is a fresh one, goes through as it is."""

import json
import sys

import pytest

from gitnexus_kit.proxy import jsonrpc
from tests.proxy.wire import cancel, request, server_ids, server_lines, texts, tool_call
from tests.support.sandbox import wait_until


def test_messages_pass_byte_for_byte_in_both_directions(proxy):
    answer = '{ "id":"é-1", "result": {"n": 1.50, "big": 12345678901234567890123},"jsonrpc":"2.0"}'
    question = '{"jsonrpc":"2.0", "id":"é-1", "method":"roots/list"}'  # the server's own id
    sent = [
        b'{"jsonrpc": "2.0",   "method": "notifications/initialized"}',
        b'{"jsonrpc":"2.0","id":7,"result":{"roots":[]}}',
        json.dumps(tool_call("é-1", raw=answer, banner=question), ensure_ascii=False).encode(),
    ]
    proxy.write(b"\n".join(sent) + b"\n")
    assert [proxy.frame()[0].decode() for _ in range(2)] == [question, answer]
    assert server_lines() == sent


def test_each_reply_has_the_framing_of_its_request(proxy, tmp_path):
    body = json.dumps(tool_call(1, text="é", hold=str(tmp_path / "go")), indent=1).encode()
    proxy.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    proxy.send(request(2, "ping"))
    assert proxy.frame()[1] is False
    (tmp_path / "go").touch()
    reply, has_header = proxy.frame()
    assert has_header
    assert texts(json.loads(reply)) == ["é"]


def test_pipelined_and_large_replies_all_arrive_after_the_input_ends(indexed, proxy, tmp_path):
    proxy.send(tool_call(0, text="é\n", repeat=2_000_000, hold=str(tmp_path / "go")))
    proxy.send(*(tool_call(n, text=str(n)) for n in range(1, 80)))
    proxy.write(json.dumps(tool_call(80, text="80")).encode())  # no line feed
    proxy.process.stdin.close()
    wait_until(lambda: len(server_lines()) == 81)
    (tmp_path / "go").touch()
    replies, code = proxy.finish()
    assert {reply["id"]: texts(reply) for reply in replies} == {
        0: ["é\n" * 2_000_000],
        **{n: [str(n)] for n in range(1, 81)},
    }
    assert (len(replies), code, indexed.count("graphCalls")) == (81, 0, 81)


def test_a_cancellation_reaches_the_server_and_ends_the_wait_for_its_reply(proxy, tmp_path):
    proxy.send(tool_call(1, hold=str(tmp_path / "never")))
    wait_until(server_lines)
    assert "open request has this id" in proxy.exchange(request(1, "ping"))["error"]["message"]
    proxy.send(cancel(1))
    wait_until(lambda: len(server_lines()) == 2, "the cancellation")
    assert proxy.finish() == ([], 0)
    assert json.loads(server_lines()[-1]) == cancel(1)


def test_what_cannot_be_judged_gets_an_error_and_is_not_sent_on(proxy):
    without_id = {"jsonrpc": "2.0", "method": "tools/call", "params": {"name": "impact"}}
    for line, cause in [
        (b"hello", "not JSON"),
        (b'{"id":1,"method":"\xff"}', "not JSON in UTF-8"),
        (b'{"id":1,"method":"ping","params":NaN}', "NaN"),
        (b"17", "needs a method"),
        (b'{"id":1,"method":["tools/call"]}', "needs a method"),
        (json.dumps(without_id).encode(), "and an id"),
        (b"[]", "a batch must hold"),
    ]:
        proxy.write(line + b"\n")
        assert cause in proxy.receive()["error"]["message"]
    proxy.write(b'{"id":2,\r"method":"ping"}\n')
    assert "result" in proxy.receive()
    assert server_ids() == [2]


def test_the_servers_stray_output_goes_to_the_log(proxy):
    assert texts(proxy.call(banner="Server ready!")) == ["answer"]
    assert "Server ready!" in proxy.stderr
    broken = proxy.exchange(tool_call(5, raw='{"jsonrpc":"2.0","id":5,"result":{"content":'))
    assert "was dropped" in broken["error"]["message"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_limits_give_clear_errors_under_a_memory_cap(start):
    resource, cap = pytest.importorskip("resource"), 300 * 1024 * 1024
    proxy = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, 4 * cap)))
    head = b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":'
    for pieces, cause in [
        ([b'"', *[b"x" * (cap // 100)] * 101, b'"'], "limit of 16,777,216 bytes"),
        ([b"[" * 1_000_000, b"]" * 1_000_000], "nested deeper than the limit of 128"),
        ([b"[", b"[]," * 5_000_000, b"0]"], "limit of 1,000,000 values"),
    ]:
        for piece in (head, *pieces, b"}\n"):
            proxy.write(piece)
        reply = proxy.receive()
        assert (reply["id"], cause in reply["error"]["message"]) == (1, True)
    resource.prlimit(proxy.ask("ping")["result"]["pid"], resource.RLIMIT_DATA, (4 * cap,) * 2)
    too_large = proxy.call(text="x", repeat=jsonrpc.MOST_SERVER_BYTES)
    assert "limit of 67,108,864 bytes" in too_large["error"]["message"]
    assert texts(proxy.call()) == ["answer"]
