"""Asks pyrefly where names are defined. It shares no code with the kit's client for checkers."""

import itertools
import json
import subprocess
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

# Like the kit's checker, it sees the checkout and none of the project's dependencies.
_CONFIGURATION = """
search-path = [".", "src"]
skip-interpreter-query = true
use-ignore-files = false
"""


class Pyrefly:
    def __init__(self, program, root):
        self._program, self._root = program, root
        self._ids = itertools.count(1)
        self._open_path = None

    def __enter__(self):
        (self._root / "pyrefly.toml").write_text(_CONFIGURATION)
        self._process = subprocess.Popen(
            [self._program, "lsp", "--indexing-mode", "none"],
            cwd=self._root,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        folder = {"uri": self._root.as_uri(), "name": "project"}
        self._request("initialize", {"capabilities": {}, "workspaceFolders": [folder]})
        self._send(method="initialized", params={})
        return self

    def __exit__(self, *exception):
        self._process.kill()
        self._process.communicate()

    def definitions(self, path, line, column):
        """As (path, line, column). A path outside the project is None."""
        self._open(path)
        position = {"line": line - 1, "character": column}
        document = {"uri": (self._root / path).as_uri()}
        result = self._request(
            "textDocument/definition", {"textDocument": document, "position": position}
        )
        locations = [result] if isinstance(result, dict) else result or []
        return [self._place(location) for location in locations]

    def _place(self, location):
        file = Path(url2pathname(urlparse(location["uri"]).path))
        path = file.relative_to(self._root).as_posix() if file.is_relative_to(self._root) else None
        start = location["range"]["start"]
        return path, start["line"] + 1, start["character"]

    def _open(self, path):
        if path == self._open_path:
            return
        self._open_path, file = path, self._root / path
        text = file.read_text(encoding="utf-8", errors="replace")
        document = {"uri": file.as_uri(), "languageId": "python", "version": 1, "text": text}
        self._send(method="textDocument/didOpen", params={"textDocument": document})

    def _request(self, method, params):
        request_id = next(self._ids)
        self._send(id=request_id, method=method, params=params)
        while True:
            message = self._receive()
            if "method" not in message:
                assert "error" not in message, message
                return message["result"]
            if "id" in message:
                self._send(id=message["id"], result=None)

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._process.stdin.flush()

    def _receive(self):
        headers = {}
        while line := self._process.stdout.readline().strip():
            name, _, value = line.partition(b":")
            headers[name.lower()] = value
        assert headers, "pyrefly has ended"
        return json.loads(self._process.stdout.read(int(headers[b"content-length"])))
