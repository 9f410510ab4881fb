"""A model on loopback that makes one scripted tool call per turn and records what it is shown."""

import threading
from collections import Counter

from tests.support.loopback import LoopbackServer

_ENVELOPE_KEYS = {"type", "id", "name", "tool_use_id", "cache_control"}


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, dict):
        yield from _texts([item for key, item in value.items() if key not in _ENVELOPE_KEYS])


class ScriptedModel(LoopbackServer):
    """Plays `script`: each item is a `Call`, or a function to run before the next call.

    `received[0]` is the text shown before the first call, and `received[n]` the text that was
    new after call n. `error` holds the exception of a function that failed.
    """

    def __init__(self, api, script):
        self._api = api
        self._script = iter(script)
        self._already_shown = Counter()
        self._lock = threading.Lock()
        self.requests = []
        self.received = []
        self.error = None

    def answer(self, path, body):
        if not path.partition("?")[0].endswith(self._api.path):
            return 404, "text/plain", f"no such path: {path}"
        with self._lock:
            self.requests.append(body)
            call = None
            # A request without tools is housekeeping, such as naming the conversation.
            # Codex makes none, and in code mode lists its tools inside `input`.
            if body.get("tools") or "input" in body:
                self._record(body)
                call = self._next_call()
            return 200, "text/event-stream", self._api.render(call, len(self.requests))

    def _record(self, body):
        shown = Counter(_texts(self._api.shown(body)))
        self.received.append("\n".join(shown - self._already_shown))
        self._already_shown = shown

    def _next_call(self):
        for item in self._script:
            if not callable(item):
                return item
            try:
                item()
            except BaseException as error:  # raised again in the test's own thread
                self.error = error
                self._script = iter(())
                break
        return None
