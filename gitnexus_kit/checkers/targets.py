"""Reads a server's locations as targets. In any doubt, the site stays open.

A `Target` is one of three things:

- A definition or field in the outline of one of the project's files, by the line of its name.
- A place in a library, with an empty path.
- `ANYWHERE_ELSE` as a line of the use's own file, where no definition is. It comes beside a
  definition when the checker knows only a part of the receiver's type: the use reaches that
  definition, and may reach any other of its name.

It is never an import, a parameter, a local variable or a module as a whole. A server names those
when it cannot follow a name any further, so they say nothing of where the name leads.
"""

from __future__ import annotations

import os
import re
from functools import cached_property

from gitnexus_kit import documents
from gitnexus_kit.analysis.checker import Position, Target
from gitnexus_kit.analysis.project import Project, stem_of
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.checkers import python_layout
from gitnexus_kit.checkers.question import Location
from gitnexus_kit.checkers.texts import Name, Text
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.outline import Definition, Kind

ANYWHERE_ELSE = 0  # as a line

# The endings of a stub, and of the source that it describes.
_STUBS = {".pyi": (".py",), ".d.ts": (".js", ".jsx"), ".d.mts": (".mjs",), ".d.cts": (".cjs",)}
_LIBRARY_FOLDERS = ("node_modules", "site-packages", "dist-packages")
# Where ty defines `Unknown` and `Any`.
_FILES_OF_UNKNOWN_TYPES = re.compile(r"/stdlib/(ty_extensions\b|typing\.pyi$)")


class TargetReader:
    def __init__(self, root: str, project: Project) -> None:
        self._root, self._project = root, project
        self._texts: dict[str, Text] = {}
        self._paths: dict[str, str] = {}

    def text_of(self, path: str) -> Text:
        if path not in self._texts:
            content = self._project.content(path)
            self._texts[path] = Text(content if isinstance(content, bytes) else b"")
        return self._texts[path]

    def targets(self, use: Position, locations: tuple[Location, ...]) -> tuple[Target, ...]:
        """Empty if it is not known where the use leads."""
        targets: list[Target] = []
        has_loose_end = has_own_definition = False
        for location in self._definitions_among(use, locations):
            path = self._path_of(location.path)
            if path not in self._project.paths:
                if not self._is_library(path):
                    return ()  # built or generated from the project's code, or a copy of it
                targets.append(Target("", 0, _end_of(path)))
                continue
            file = self._project.source(path)
            if file is None:
                return ()
            definition = self._defined_at(file, location)
            if definition is None:
                has_loose_end = True
                continue
            twins = self._twins(path, definition)
            if _is_stub(path) and not (twins or definition.kind.is_type):
                return ()  # it describes code that may be anywhere
            targets += [Target(path, definition.name_line), *twins]
            if _only_hands_on(definition):
                has_loose_end = True
            else:
                has_own_definition = True
        is_partial = _is_partly_unknown(locations)
        # Beside a parameter or an alias, a server also names the function that it holds. A place
        # in a library may then be no more than its type.
        if (has_loose_end or is_partial) and not has_own_definition:
            return ()
        if is_partial:
            targets.append(Target(use.path, ANYWHERE_ELSE))
        return tuple(dict.fromkeys(targets))

    def _definitions_among(self, use: Position, locations: tuple[Location, ...]) -> list[Location]:
        """For `(a as A | B).run()`, TypeScript gives only `A.run`. The type has `B.run` too."""
        word = self.text_of(use.path).word_at(use.spot)
        definitions = []
        for location in locations:
            if location.is_of_type:
                path = self._path_of(location.path)
                if path not in self._project.paths:
                    continue
                if self.text_of(path).name_at(location.line, location.character).word != word:
                    continue
            definitions.append(location)
        return definitions

    def _defined_at(self, file: SourceFile, location: Location) -> Definition | None:
        name = self.text_of(file.path).name_at(location.line, location.character)
        if name.word == "export":  # `export default function () {}` has no name to point at
            name = Name("default", is_first=True)
        for definition in file.named(name.word):
            # In `function run(job: {run(): void})`, the second is not the function.
            if definition.name_line == location.line and name.is_first:
                return definition
        return None

    def _twins(self, path: str, definition: Definition) -> list[Target]:
        """The same definition in the source beside a stub, or in the stub beside a source."""
        others = []
        for stub, sources in _STUBS.items():
            for source in sources:
                if path.endswith(stub):
                    others.append(path.removesuffix(stub) + source)
                elif path.endswith(source):
                    others.append(path.removesuffix(source) + stub)
        twins = []
        for other in others:
            if other in self._project.paths and (file := self._project.source(other)):
                twins += [Target(other, x.name_line) for x in file.qualified(definition.qualified)]
        return twins

    def _path_of(self, named: str) -> str:
        """With forward slashes, and relative if it is in the checkout."""
        if named not in self._paths:
            path = os.path.realpath(named) if os.path.isabs(named) else named
            prefix = os.path.join(self._root, "")
            if os.path.normcase(path).startswith(os.path.normcase(prefix)):
                path = path[len(prefix) :]
            self._paths[named] = path.replace(os.sep, "/")
        return self._paths[named]

    def _is_library(self, path: str) -> bool:
        """Whether a file that is not the project's is someone else's code."""
        for folder in _LIBRARY_FOLDERS:
            _, is_installed, within = f"/{path}".rpartition(f"/{folder}/")
            if is_installed and folder == "node_modules":
                return not any(within.startswith(f"{name}/") for name in self._npm_names)
            if is_installed:
                return stem_of(within.partition("/")[0]) not in self._python_names
        is_outside = os.path.isabs(path) or ":" in path
        if not is_outside or family_of(path) == "javascript":
            return False
        # An editable install may lead into another checkout of this project.
        return _end_of(path) not in self._path_ends

    @cached_property
    def _npm_names(self) -> set[str]:
        manifests = map(self._project.document, self._project.manifests("package.json"))
        return {documents.text_at(manifest, "name") for manifest in manifests} - {""}

    @cached_property
    def _python_names(self) -> set[str]:
        return set(python_layout.top_level_names(self._project))

    @cached_property
    def _path_ends(self) -> set[str]:
        return set(map(_end_of, self._project.paths))


def _is_stub(path: str) -> bool:
    return path.endswith(tuple(_STUBS))


def _end_of(path: str) -> str:
    return "/".join(path.split("/")[-2:])


def _is_partly_unknown(locations: tuple[Location, ...]) -> bool:
    """After `self.store = store or Disk()`, ty gives `Disk.load` for `self.store.load`.

    Only the type, `Unknown | Disk.load`, shows that it may be any other `load` too.
    """
    defining = {each.path for each in locations if not each.is_of_type}
    types = [each.path for each in locations if each.is_of_type]
    others = [path for path in types if path not in defining]
    return len(types) > 1 and any(_FILES_OF_UNKNOWN_TYPES.search(path) for path in others)


def _only_hands_on(definition: Definition) -> bool:
    """As `parse = lib.parse` and `self.save = save` do."""
    return definition.kind is Kind.VARIABLE and definition.value[-1:] == (definition.name,)
