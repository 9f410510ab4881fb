"""Passes messages between the client and the server, and holds graph calls for their verdict.

One thread reads each side. Whatever may take long runs in a pool, so that a call which waits
for a refresh holds up no other message.
"""

from __future__ import annotations

import contextlib
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from gitnexus_kit.documents import table_at
from gitnexus_kit.proxy import framing, jsonrpc, results
from gitnexus_kit.proxy.calls import Call, OpenCalls
from gitnexus_kit.proxy.client import Batch, Client, Reply
from gitnexus_kit.proxy.guarding import RESOURCE_READ, TOOL_CALL, Blocked, Guard
from gitnexus_kit.proxy.jsonrpc import Message
from gitnexus_kit.proxy.own_tools import OwnTools
from gitnexus_kit.proxy.server import Server
from gitnexus_kit.text import printable

MOST_HELD_CALLS = 64
MOST_BATCH_MEMBERS = 1000
LAST_REPLY_SECONDS = 60
_LAST_OUTPUT_SECONDS = 10


class Relay:
    def __init__(self, server: Server, guard: Guard, own_tools: OwnTools) -> None:
        self._server, self._guard, self._own_tools = server, guard, own_tools
        self._is_over = False
        self._wake: queue.SimpleQueue[None] = queue.SimpleQueue()  # an Event is not signal-safe
        self._client = Client(on_gone=self.end)
        self._calls = OpenCalls()
        self._judges = ThreadPoolExecutor(MOST_HELD_CALLS)
        self._markers = ThreadPoolExecutor(2)
        self._closed_schemas: set[str] = set()
        self._closing = False
        self._failure = ""

    def run(self) -> int:
        """Returns the exit code once either side has ended, or `end` was called."""
        for reader in (self._read_client, self._read_server):
            threading.Thread(target=self._until_failure, args=(reader,), daemon=True).start()
        while not self._is_over:
            with contextlib.suppress(queue.Empty):
                self._wake.get(timeout=1)  # in steps, or Windows would not deliver Ctrl-C
        return 1 if self._failure else 0

    def end(self) -> None:
        """Any thread or signal handler may call it, any number of times."""
        self._is_over = True
        self._wake.put(None)

    def _read_client(self) -> None:
        for frame in self._client.frames():
            reply = self._client.reply_to(frame)
            try:
                message = jsonrpc.parse(frame)
            except jsonrpc.Unreadable as fault:
                reply(_error(jsonrpc.salvage_id(frame), jsonrpc.PARSE_ERROR, fault))
                continue
            if not isinstance(message, list):
                self._from_client(message, frame.body, reply)
            elif 0 < len(message) <= MOST_BATCH_MEMBERS:
                batch = Batch(len(message), reply)
                for member in message:
                    self._from_client(member, jsonrpc.dump(member), batch.add)
            else:
                fault_text = f"a batch must hold 1 to {MOST_BATCH_MEMBERS:,} messages"
                reply(_error(None, jsonrpc.INVALID_REQUEST, fault_text))
        # Servers drop their unfinished work when their input closes, so it stays open till now.
        self._calls.drain(LAST_REPLY_SECONDS)
        self._closing = True
        self._server.stop()
        if not self._failure:
            time.sleep(_LAST_OUTPUT_SECONDS)  # the end of the server's output ends the proxy sooner
        self._fail_open_calls()

    def _from_client(self, message: Any, body: bytes, reply: Reply) -> None:
        request_id, params = jsonrpc.id_of(message), table_at(message, "params")
        method = message.get("method", "") if isinstance(message, dict) else None
        is_guarded = method in (TOOL_CALL, RESOURCE_READ)
        self._guard.client_name = jsonrpc.client_name(params) or self._guard.client_name
        if not isinstance(method, str) or (is_guarded and request_id is None):
            reply(_error(request_id, jsonrpc.INVALID_REQUEST, "a request needs a method and an id"))
        elif not method or request_id is None:  # a reply to the server, or a notification
            with self._server.sending:
                if method != "notifications/cancelled" or self._cancel(params):
                    self._server.send(body)
            reply(None)
        elif not self._calls.add(call := Call(request_id, method, params, reply)):
            reply(_error(request_id, jsonrpc.INVALID_REQUEST, "another open request has this id"))
        elif self._failure:
            self._fail_open_calls()
        elif is_guarded:
            self._judges.submit(self._answering, call, lambda: self._judge(call, body))
        else:
            self._forward(call, body)

    def _cancel(self, params: Message) -> bool:
        """Whether the server needs to hear of it."""
        call = self._calls.get(jsonrpc.id_of(params, "requestId"))
        if call is None:
            return True
        self._guard.not_delivered(call.caveat)
        self._calls.close(call, None)
        return call.with_server

    def _judge(self, call: Call, body: bytes) -> None:
        if self._calls.get(call.id) is not call:
            return
        if call.method == TOOL_CALL and self._own_tools.has(call.params.get("name")):
            result = self._own_tools.call(call.params)
            self._calls.close(call, jsonrpc.tool_result(call.id, result.text, result.failed))
            return
        try:
            call.caveat = self._guard.admit(call.method, call.params, call.started)
        except Blocked as block:
            if call.method == TOOL_CALL:  # a result, since clients keep errors from the model
                self._calls.close(call, jsonrpc.tool_result(call.id, str(block), failed=True))
            else:
                code = jsonrpc.blocked_code(call.params)
                self._calls.close(call, jsonrpc.error(call.id, code, str(block)))
        else:
            self._forward(call, body)

    def _forward(self, call: Call, body: bytes) -> None:
        with self._server.sending:
            if self._calls.hand_over(call):
                self._server.send(body)
            else:
                self._guard.not_delivered(call.caveat)

    def _read_server(self) -> None:
        for frame in self._server.frames():
            try:
                message = jsonrpc.parse(frame)
            except jsonrpc.Unreadable as fault:
                self._drop(frame, fault)
                continue
            if isinstance(message, dict):
                self._from_server(message, frame.body)
            else:
                self._drop(frame, jsonrpc.Unreadable("the message is no JSON object"))
        if self._is_over:
            return  # the proxy itself has stopped the server
        self._markers.shutdown()
        if not self._closing or self._calls.all():
            self._failure = f"{self._server.how_it_ended()} Restart it from your MCP client."
            _log(self._failure)
        # With no call open, the client learns the cause from the reply to its next one.
        if self._closing or self._calls.all():
            self._fail_open_calls()

    def _from_server(self, message: Message, body: bytes) -> None:
        call = None if "method" in message else self._calls.get(jsonrpc.id_of(message))
        result = table_at(message, "result")
        if call is None or not call.with_server:
            self._client.send(body)
        elif call.caveat and result:
            self._markers.submit(self._answering, call, lambda: self._mark(call, message, body))
        elif call.method == "tools/list" and isinstance(result.get("tools"), list):
            tools = [tool for tool in result["tools"] if isinstance(tool, dict)]
            self._closed_schemas |= results.closed_schemas(tools)
            result["tools"] = self._own_tools.added_to(tools, not result.get("nextCursor"))
            self._calls.close(call, jsonrpc.dump(message))
        else:
            self._guard.not_delivered(call.caveat)
            self._calls.close(call, body)

    def _mark(self, call: Call, message: Message, body: bytes) -> None:
        assert call.caveat
        result = message["result"]
        text, failed = results.text_of(result), result.get("isError") is True
        remarks = self._guard.remarks(call.caveat, text, failed, results.is_plain(result))
        if remarks.answer:
            results.replace_text(result, remarks.answer)
        if remarks.message and call.method == TOOL_CALL:
            is_open = str(call.params.get("name")) not in self._closed_schemas
            results.remark_on_tool(result, remarks.message, is_open)
        elif remarks.message:
            results.remark_on_resource(result, remarks.message, call.params.get("uri"))
        if remarks.answer or remarks.message:
            body = jsonrpc.dump(message)
        self._calls.close(call, body)

    def _drop(self, frame: framing.Frame, fault: jsonrpc.Unreadable) -> None:
        """No call may be left waiting for a reply that was dropped."""
        _log(f"not relayed, as {fault}: {printable(frame.body[:200].decode(errors='replace'))}")
        request_id = jsonrpc.salvage_id(frame)
        could_be_any = request_id is None and isinstance(fault, jsonrpc.PastLimit)
        for call in self._calls.all():
            if call.with_server and (could_be_any or call.id == request_id):
                self._guard.not_delivered(call.caveat)
                cause = f"the reply of {self._server.title} was dropped: {fault}"
                self._calls.close(call, _error(call.id, jsonrpc.INTERNAL_ERROR, cause))

    def _fail_open_calls(self) -> None:
        for call in self._calls.all():
            self._calls.close(call, _error(call.id, jsonrpc.INTERNAL_ERROR, self._failure))
        self._calls.drain(0)
        self.end()

    def _answering(self, call: Call, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            self._guard.log(error)
            self._calls.close(call, _error(call.id, jsonrpc.INTERNAL_ERROR, repr(error)))

    def _until_failure(self, reader: Callable[[], None]) -> None:
        try:
            reader()
        except Exception as error:
            self._guard.log(error)
            self._failure = f"The proxy failed: {error!r}"
            _log(self._failure)
            self._fail_open_calls()


def _error(request_id: jsonrpc.Id | None, code: int, cause: object) -> bytes:
    return jsonrpc.error(request_id, code, f"gitnexus-kit: {cause}")


def _log(line: str) -> None:
    framing.write(framing.STDERR, f"gitnexus-kit: {line}\n".encode(errors="replace"))
