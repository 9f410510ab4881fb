"""One running language server: what it has been told of the files, and asking it."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from gitnexus_kit import documents, text
from gitnexus_kit.analysis.checker import Position
from gitnexus_kit.analysis.project import folder_of, upwards
from gitnexus_kit.checkers import texts, version
from gitnexus_kit.checkers.connection import Connection, Message
from gitnexus_kit.checkers.question import Answers, Location, Question
from gitnexus_kit.state.stats import Signature
from gitnexus_kit.symbols.languages import language_of

# A batch's files are opened before its requests are sent, since each opening makes a server
# start its work over. Small batches let the first positions be answered first.
_BATCH_FILES = 16
_BATCH_POSITIONS = 256
_MOST_LOCATIONS = 64
_MOST_MESSAGE_CHARACTERS = 500
_ERROR = 1  # of the severities
_HUNG_SECONDS = 120
_POLL_SECONDS = 0.02
_CREATED, _CHANGED, _DELETED = 1, 2, 3
_WORTH_ASKING_AGAIN = (-32002, -32800, -32801, -32802)  # not ready, cancelled or overtaken
_LANGUAGE_IDS = {"tsx": "typescriptreact", "jsx": "javascriptreact", "json": "json"}


class Server:
    """One thread uses it at a time, and any may end it."""

    def __init__(self, question: Question) -> None:
        """Starts it, and does not wait. Raises OSError."""
        self._root, self._program = question.root, question.program
        self._started_with = question.surroundings
        self._sources: dict[str, Signature] | None = None  # as it knows them
        self._open: dict[str, str] = {}  # the texts that it takes in place of the disk's
        self._overlaid: set[str] = set()  # those of them that differ from the disk's
        self._version = 0
        self._watches_files = self._program.is_own
        self._running_tasks: set[str] = set()
        self._began_task = False
        self._connection = Connection(self._program, self._hear)
        self._greeting: int | None = self._connection.request("initialize", self._hello())

    @property
    def failure(self) -> str:
        return self._connection.failure

    def end(self) -> None:
        self._connection.end()

    def suits(self, question: Question) -> bool:
        """False if only a new server is sure to answer it from the files as they are now."""
        is_hung = self._connection.seconds_without_reply > _HUNG_SECONDS
        if self.failure or is_hung or question.program != self._program:
            return False
        if question.surroundings is None or question.surroundings != self._started_with:
            return False
        return self._watches_files or not self._changes(question)

    def answer(self, question: Question, answers: Answers, until: float) -> None:
        """Fills `answers` as they come."""
        # A new server starts up meanwhile.
        recoded = _recoded(question, self._unread(question), until)
        if recoded is None or not self._has_greeted(until):
            return
        self._bring_up_to_date(question, recoded)
        for batch in _batches(question.positions):
            if self.failure or time.monotonic() >= until:
                break
            for position in batch:
                self._show(position.path, question.texts[position.path].for_server)
            if question.is_for_errors:
                answers.update(self._ask_for_errors(batch, until))
            else:
                answers.update(self._ask_when_ready(question, batch, until))
        # Work that is under way is not cancelled, since the next question profits from it.
        self._connection.forget_requests()

    def _hello(self) -> Message:
        root = Path(self._root)
        return {
            "processId": os.getpid(),
            "clientInfo": {"name": "gitnexus-kit"},
            "rootUri": root.as_uri(),
            "workspaceFolders": [{"uri": root.as_uri(), "name": root.name}],
            "initializationOptions": self._program.options,
            "capabilities": {
                "workspace": {
                    "configuration": True,
                    "didChangeWatchedFiles": {"dynamicRegistration": True},
                },
                # A client that can ask for diagnostics is sent none.
                "textDocument": {"definition": {}, "diagnostic": {}},
                "window": {"workDoneProgress": not self._program.is_own},
            },
        }

    def _has_greeted(self, until: float) -> bool:
        if self._greeting is not None:
            reply = self._connection.replies([self._greeting], until).get(self._greeting)
            if reply is None:
                return False
            if "error" in reply:
                reason = text.quote(documents.text_at(reply, "error", "message"))
                self._connection.end(f"refused to start: {reason}")
                return False
            self._greeting = None
            self._connection.notify("initialized", {})
        return True

    def _hear(self, method: str, params: Any) -> Any:
        if method == "workspace/configuration":
            return [self._program.sections.get(item.get("section")) for item in params["items"]]
        if method == "client/registerCapability":
            for registration in params["registrations"]:
                self._watches_files |= registration["method"] == "workspace/didChangeWatchedFiles"
        elif method == "$/progress":
            kind = documents.text_at(params, "value", "kind")
            if kind == "begin":
                self._began_task = True
                self._running_tasks.add(str(params["token"]))
            elif kind == "end":
                self._running_tasks.discard(str(params["token"]))
        return None

    def _changes(self, question: Question) -> dict[str, int]:
        known, now = self._sources, question.disk.sources
        if known is None:
            return {}
        changes = dict.fromkeys(known.keys() - now.keys(), _DELETED)
        for path, signature in now.items():
            if path not in known:
                changes[path] = _CREATED
            elif signature is None or signature != known[path]:
                changes[path] = _CHANGED
        return changes

    def _folder_changes(self, question: Question) -> dict[str, int]:
        """ty does not look into a new folder for a file that it is told of."""
        known, now = _folders_of(self._sources or ()), _folders_of(question.disk.sources)
        changes = dict.fromkeys(sorted(now - known), _CREATED)
        for folder in known - now:
            if not os.path.isdir(os.path.join(self._root, folder)):
                changes[folder] = _DELETED
        return changes

    def _unread(self, question: Question) -> list[str]:
        if self._sources is None:
            return list(question.disk.sources)
        return [*self._changes(question), *self._overlaid]

    def _bring_up_to_date(self, question: Question, recoded: dict[str, str]) -> None:
        changes = self._changes(question)
        for path in (changes.keys() | self._overlaid) - question.overlays.keys():
            if self._open.pop(path, None) is not None:
                self._connection.notify("textDocument/didClose", self._document(path))
        if changes:
            changes = {**self._folder_changes(question), **changes}
            events = [{"uri": self._uri(path), "type": kind} for path, kind in changes.items()]
            self._connection.notify("workspace/didChangeWatchedFiles", {"changes": events})
        self._sources, self._overlaid = question.disk.sources, set(question.overlays)
        for path, source in {**recoded, **question.overlays, **question.shown_settings}.items():
            self._show(path, source)

    def _show(self, path: str, source: str) -> None:
        if self._open.get(path) == source:
            return
        self._version += 1
        if path in self._open:
            change = {"contentChanges": [{"text": source}]}
            document = self._document(path, version=self._version)
            self._connection.notify("textDocument/didChange", {**document, **change})
        else:
            language = _LANGUAGE_IDS.get(path.rpartition(".")[2]) or language_of(path)
            document = self._document(path, version=self._version, languageId=language, text=source)
            self._connection.notify("textDocument/didOpen", document)
        self._open[path] = source

    def _ask_when_ready(self, question: Question, batch: list[Position], until: float) -> Answers:
        """Some servers say "nothing" while they are still reading the project."""
        self._began_task = bool(self._running_tasks)
        answers = self._ask(question, batch, until)
        if self._program.is_own and self._program.family == "python":
            # ty unpacks a stub when a reply first needs it, and a reply that needs it meanwhile
            # comes back empty.
            doubtful = [position for position in batch if not _has_type(answers.get(position, ()))]
            answers.update(self._ask(question, doubtful, until))
        if not self._began_task:
            return answers
        answers = {position: locations for position, locations in answers.items() if locations}
        if rest := [position for position in batch if position not in answers]:
            while self._running_tasks:
                if self.failure or time.monotonic() >= until:
                    return answers
                time.sleep(_POLL_SECONDS)
            answers.update(self._ask(question, rest, until))
        return answers

    def _ask(self, question: Question, batch: list[Position], until: float) -> Answers:
        requests: dict[Position, list[int]] = {}
        for position in batch:
            source = question.texts[position.path]
            place = {
                "line": position.spot.line - 1,
                "character": source.character_of(position.spot),
            }
            params = {**self._document(position.path), "position": place}
            methods = ["textDocument/definition"]
            if self._program.is_own:  # targets.py says what only the type shows
                methods.append("textDocument/typeDefinition")
            requests[position] = [self._connection.request(method, params) for method in methods]
        answers = {}
        for position, numbers in requests.items():
            replies = list(self._connection.replies(numbers, until).values())
            if len(replies) < len(numbers) or any(map(_is_worth_asking_again, replies)):
                continue
            locations, *of_type = (_locations(reply.get("result")) for reply in replies)
            if locations and of_type:
                locations += tuple(each._replace(is_of_type=True) for each in of_type[0])
            answers[position] = locations
        return answers

    def _ask_for_errors(self, batch: list[Position], until: float) -> Answers:
        requests = {
            self._connection.request("textDocument/diagnostic", self._document(file.path)): file
            for file in batch
        }
        answers = {}
        for number, reply in self._connection.replies(requests, until).items():
            file = requests[number]
            errors = _errors(self._root, file.path, documents.value_at(reply, "result", "items"))
            if errors is not None:
                answers[file] = errors
        return answers

    def _document(self, path: str, **fields: object) -> Message:
        return {"textDocument": {"uri": self._uri(path), **fields}}

    def _uri(self, path: str) -> str:
        return Path(self._root, path).as_uri()


def _recoded(question: Question, paths: list[str], until: float) -> dict[str, str] | None:
    """The texts of those files that a server would misread. None if time runs out."""
    recoded = {}
    for path in paths:
        if time.monotonic() >= until:
            return None
        if path not in question.project_paths or not language_of(path):
            continue
        content = version.on_disk(question.root, path)
        if isinstance(content, bytes) and not texts.is_plain(content):
            recoded[path] = texts.Text(content).for_server
    return recoded


def _folders_of(paths: Iterable[str]) -> set[str]:
    return {above for folder in set(map(folder_of, paths)) for above in upwards(folder)}


def _batches(positions: Sequence[Position]) -> Iterator[list[Position]]:
    batch: list[Position] = []
    paths: set[str] = set()
    for position in positions:
        paths.add(position.path)
        if len(paths) > _BATCH_FILES or len(batch) == _BATCH_POSITIONS:
            yield batch
            batch, paths = [], {position.path}
        batch.append(position)
    yield batch


def _has_type(locations: tuple[Location, ...]) -> bool:
    return any(location.is_of_type for location in locations)


def _is_worth_asking_again(reply: Message) -> bool:
    return documents.value_at(reply, "error", "code") in _WORTH_ASKING_AGAIN


def _locations(result: Any) -> tuple[Location, ...]:
    """None at all if one cannot be read, since it may be the one that matters."""
    listed = result if isinstance(result, list) else [result]
    locations = []
    for entry in listed:
        uri = documents.text_at(entry, "uri") or documents.text_at(entry, "targetUri")
        span = documents.table_at(entry, "range") or documents.table_at(
            entry, "targetSelectionRange"
        )
        line = documents.value_at(span, "start", "line")
        character = documents.value_at(span, "start", "character")
        if not (uri and isinstance(line, int) and isinstance(character, int)):
            return ()
        locations.append(Location(_path_of(uri), line + 1, character))
    return tuple(dict.fromkeys(locations)) if len(locations) <= _MOST_LOCATIONS else ()


def _errors(root: str, path: str, diagnostics: Any) -> tuple[Location, ...] | None:
    """None if they cannot be read, which does not say that the file has none."""
    if not isinstance(diagnostics, list):
        return None
    errors = []
    for entry in diagnostics:
        if documents.value_at(entry, "severity") != _ERROR:
            continue
        line = documents.value_at(entry, "range", "start", "line")
        character = documents.value_at(entry, "range", "start", "character")
        last = documents.value_at(entry, "range", "end", "line")
        if not (isinstance(line, int) and isinstance(character, int) and isinstance(last, int)):
            return None
        summary = documents.text_at(entry, "message").partition("\n")[0]
        message = summary.replace(f"{Path(root).as_posix()}/", "")[:_MOST_MESSAGE_CHARACTERS]
        place = Location(os.path.join(root, path), line + 1, character, last_line=last + 1)
        errors.append(place._replace(code=str(entry.get("code", "")), message=message))
    return tuple(errors)


def _path_of(uri: str) -> str:
    """What is no file, such as a class in an archive, stays a URI."""
    if not uri.startswith("file:"):
        return uri
    parts = urlsplit(uri)
    path = unquote(parts.path, errors="surrogateescape")
    if os.name == "nt":
        return f"//{parts.netloc}{path}" if parts.netloc else path.removeprefix("/")
    return path
