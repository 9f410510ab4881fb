"""One version of a checkout: its files, their texts and their outlines. Nothing in it is run."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from gitnexus_kit import documents, text
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.git.trees import Content, Unread
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.mentions import As
from gitnexus_kit.symbols.outline import NoOutline
from gitnexus_kit.symbols.outlines import Outliner
from gitnexus_kit.symbols.word_table import Lookup, Sieve

Reader = Callable[[Iterable[str]], Iterator[tuple[str, Content]]]  # gives those that exist
Unparsed = NoOutline | Unread

_MOST_MANIFEST_BYTES = 4 * 1024 * 1024


class Files:
    """Reads and parses each file once. Both sides of a change share it for unchanged files."""

    def __init__(self, read: Reader, outliner: Outliner, sieve: Sieve | None = None) -> None:
        self.read, self.outliner, self.sieve = read, outliner, sieve
        self._contents: dict[str, Content | None] = {}
        self._parsed: dict[str, SourceFile | Unparsed] = {}
        self._words: dict[str, frozenset[str]] = {}

    def load(self, paths: Iterable[str]) -> None:
        """Reading many at once spares a git process for each."""
        wanted = [path for path in paths if path not in self._contents]
        self._contents.update(dict.fromkeys(wanted))
        self._contents.update(self.read(wanted))

    def content(self, path: str) -> Content | None:
        if path not in self._contents:
            self.load([path])
        return self._contents[path]

    def parse(self, paths: Iterable[str]) -> None:
        """Many at once are parsed on several cores."""
        wanted = [path for path in paths if path not in self._parsed]
        self.load(wanted)
        contents = {}
        for path in wanted:
            if isinstance(content := self._contents[path], bytes):
                contents[path] = content
            else:
                self._parsed[path] = content or Unread.FAILED
        for path, outline in self.outliner.outlines(contents).items():
            if isinstance(outline, NoOutline):
                self._parsed[path] = outline
            else:
                self._parsed[path] = SourceFile(path, outline)

    def parsed(self, path: str) -> SourceFile | Unparsed:
        if path not in self._parsed:
            self.parse([path])
        return self._parsed[path]

    def unparsed(self) -> dict[str, Unparsed]:
        """The files of a known language that were asked for, and gave no outline."""
        causes = {}
        for path, parsed in self._parsed.items():
            if isinstance(parsed, Unparsed) and self._contents[path] and family_of(path):
                causes[path] = parsed
        return causes

    def words(self, path: str) -> frozenset[str]:
        if path not in self._words:
            self._words[path] = frozenset(text.words_in(decoded(self.content(path))))
        return self._words[path]


class Project:
    """Paths are relative, with forward slashes. The root folder is the empty string."""

    def __init__(self, paths: Iterable[str], files: Files) -> None:
        self.paths = frozenset(paths)
        self._files = files
        self._replaced: Mapping[str, Content | None] = {}
        self._replacements = files
        self._documents: dict[str, dict[str, Any] | None] = {}  # None: it cannot be parsed

    def with_versions(self, versions: Mapping[str, Content | None]) -> Project:
        """This project, but for some files. None stands for a file that is not there."""

        def read(paths: Iterable[str]) -> Iterator[tuple[str, Content]]:
            for path in paths:
                if (content := versions[path]) is not None:
                    yield path, content

        present = {path for path, content in versions.items() if content is not None}
        other = Project((self.paths - versions.keys()) | present, self._files)
        other._replaced, other._replacements = versions, Files(read, self._files.outliner)
        return other

    def content(self, path: str) -> Content | None:
        """Also of a file that `paths` does not list, such as a manifest."""
        if is_outside(path):
            return None
        return self._holding(path).content(path)

    def text(self, path: str) -> str:
        return decoded(self.content(path))

    def parse(self, paths: Iterable[str]) -> None:
        """Before `parsed` is asked for each of many files. It only saves time."""
        present = self.paths.intersection(paths)
        self._replacements.parse(present & self._replaced.keys())
        self._files.parse(present - self._replaced.keys())

    def parsed(self, path: str) -> SourceFile | Unparsed:
        return self._holding(path).parsed(path)

    def unparsed(self) -> dict[str, Unparsed]:
        """As `Files.unparsed`, of those that all versions share."""
        shared = self._files.unparsed()
        return {path: cause for path, cause in shared.items() if path not in self._replaced}

    def source(self, path: str) -> SourceFile | None:
        parsed = self.parsed(path)
        return parsed if isinstance(parsed, SourceFile) else None

    def may_hold(self, path: str, word: str) -> bool:
        """Whether the text has this word. It is true of a file that cannot be read."""
        is_unread = isinstance(self.content(path), Unread)
        return is_unread or word in self._holding(path).words(path)

    def look_up(self, paths: set[str], words: Collection[str], how: As) -> Lookup:
        """What the word table knows of these files."""
        if self._files.sieve is None:
            return Lookup({}, sorted(paths))
        replaced = paths & self._replaced.keys()
        by_word, unknown = self._files.sieve.look_up(paths - replaced, words, how)
        return Lookup(by_word, [*unknown, *sorted(replaced)])

    def scan(self, paths: Iterable[str]) -> Iterator[tuple[str, Content]]:
        """For a search through many files: their contents are not kept."""
        shared = []
        for path in paths:
            if path not in self._replaced:
                shared.append(path)
            elif (content := self._replaced[path]) is not None:
                yield path, content
        yield from self._files.read(shared)

    def document(self, path: str) -> dict[str, Any] | None:
        """A JSON or TOML file. It is empty if it cannot be parsed, and None if it is absent."""
        content = self.content(path)
        if content is None:
            return None
        if path not in self._documents:
            self._documents[path] = _parsed_document(path, content)
        return self._documents[path] or {}

    def is_damaged(self, path: str) -> bool:
        """Whether such a file is there and cannot be parsed, so that it may say anything."""
        return self.document(path) is not None and self._documents[path] is None

    def manifests(self, name: str) -> list[str]:
        """The files of this name, in any folder on the way to a source file."""
        candidates = [join(folder, name) for folder in sorted(self.folders)]
        self._files.load(path for path in candidates if path not in self._replaced)
        return [path for path in candidates if self.content(path) is not None]

    def files_in(self, folder: str) -> list[str]:
        return self._by_folder.get(folder, [])

    def files_below(self, folder: str) -> list[str]:
        prefix = f"{folder}/" if folder else ""
        return sorted(path for path in self.paths if path.startswith(prefix))

    @cached_property
    def folders(self) -> frozenset[str]:
        return frozenset(above for folder in self._by_folder for above in upwards(folder))

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        by_folder = defaultdict(list)
        for path in sorted(self.paths):
            by_folder[folder_of(path)].append(path)
        return dict(by_folder)

    def _holding(self, path: str) -> Files:
        return self._replacements if path in self._replaced else self._files


def decoded(content: Content | None) -> str:
    return text.decode(content, "replace") if isinstance(content, bytes) else ""


def _parsed_document(path: str, content: Content) -> dict[str, Any] | None:
    if not isinstance(content, bytes) or len(content) > _MOST_MANIFEST_BYTES:
        return None
    try:
        document = documents.parse(path, decoded(content))
    except ValueError:
        return None
    return document if isinstance(document, dict) else None


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    return name_of(path).partition(".")[0]


def join(folder: str, *parts: str) -> str:
    """Normalised. The result may lie outside the checkout; see `is_outside`."""
    path = posixpath.normpath(posixpath.join(folder, *parts))
    return "" if path == "." else path


def is_outside(path: str) -> bool:
    return path.startswith(("/", "../")) or path == ".." or any(char in path for char in "\\:\0")


def upwards(folder: str) -> Iterator[str]:
    """The folder itself, then each above it up to the root."""
    yield folder
    while folder:
        folder = folder_of(folder)
        yield folder
