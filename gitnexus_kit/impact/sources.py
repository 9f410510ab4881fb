"""The outlines of a branch's two sides: the merge base, and the working tree."""

from __future__ import annotations

import hashlib
import os
import re
import time
from collections.abc import Mapping
from functools import cached_property

from gitnexus_kit import text
from gitnexus_kit.git import commands, history
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.state import layout
from gitnexus_kit.symbols import difference, outline
from gitnexus_kit.symbols.languages import language_of
from gitnexus_kit.symbols.outline import NoOutline, Outline
from gitnexus_kit.symbols.outlines import outlines_of

MOST_FILES = 1000
_SECONDS = 300


class Sources:
    def __init__(self, repo: Repo, base: str, kinds: frozenset[str], hash_name: str) -> None:
        self.repo, self._hash_name = repo, hash_name
        self._until = time.monotonic() + _SECONDS
        self.left_out: list[str] = []
        self.changed: dict[str, tuple[Outline, Outline]] = {}
        paths = history.differing_from(repo, base)
        source = [p for p in paths if language_of(p) or p.rpartition(".")[2].lower() in kinds]
        self.count = len(source)
        source = self._at_most(source, "changed files were not compared")
        asked = [path for path in source if "\n" not in path]
        blobs = commands.read_blobs(repo.root, [f"{base}:{path}" for path in asked])
        self._at_base = dict(zip(asked, blobs, strict=True))
        old = self._outlined(self._at_base)
        new = self._outlined({path: self._on_disk(path) for path in source})
        unread: dict[str, list[str]] = {}
        for path in source:
            pair = old.get(path, NoOutline(reason="no-text")), new[path]
            if sides := difference.comparable(*pair):
                self.changed[path] = sides
            else:
                why = next(one for one in pair[::-1] if isinstance(one, NoOutline)).explanation
                unread.setdefault(why, []).append(path)
        for why, some in unread.items():
            self.left_out.append(f"Not compared, since it {why}: {text.name_some(some)}")

    @cached_property
    def _listed(self) -> list[str]:
        listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return commands.fields(commands.run(self.repo.root, *listing))

    @cached_property
    def present(self) -> set[str]:
        paths = filter(language_of, self._listed)
        return {path for path in paths if os.path.lexists(self.repo.path(path))}

    def text(self, path: str, at_base: bool = False) -> str:
        data = self._at_base.get(path) if at_base else self._on_disk(path)
        return data.decode(errors="replace") if isinstance(data, bytes) else ""

    def go_modules(self) -> tuple[str, ...]:
        """How the address of each of the project's own Go packages starts."""
        texts = "\n".join(self.text(p) for p in self._listed if f"/{p}".endswith("/go.mod"))
        return tuple(f"{name}/" for name in re.findall(r'^module\s+"?([^\s"]+)', texts, re.M))

    def naming(self, words: set[str]) -> dict[str, Outline]:
        """The present files that hold one of these words."""
        paths = list(filter(language_of, commands.files_naming(self.repo.root, words)))
        paths = self._at_most(paths, "files that name a changed definition were not read")
        outlines = self._outlined({path: self._on_disk(path) for path in paths})
        usable = {p: o if isinstance(o, Outline) else o.partial for p, o in outlines.items()}
        if unread := [path for path, one in usable.items() if one is None]:
            self.left_out.append(f"Not searched for uses: {text.name_some(unread)}")
        return {path: one for path, one in usable.items() if one}

    def _at_most(self, paths: list[str], what: str) -> list[str]:
        if rest := paths[MOST_FILES:]:
            limit = f"past the limit of {MOST_FILES:,}"
            self.left_out.append(f"{len(rest):,} {what}, {limit}: {text.name_some(rest, 3)}")
        return paths[:MOST_FILES]

    def _on_disk(self, path: str) -> bytes | NoOutline | None:
        if os.path.islink(full := self.repo.path(path)):  # a branch chose where it leads
            return NoOutline(reason="no-text")
        try:
            return text.read_bytes(full, outline.MOST_BYTES)
        except (OSError, KitError):
            return NoOutline(reason="too-large" if os.path.isfile(full) else "no-text")

    def _outlined(
        self, texts: Mapping[str, bytes | NoOutline | None]
    ) -> dict[str, Outline | NoOutline]:
        # By the engine's kind of digest, so that the outlines are shared with the guard's.
        sources = [
            (path, hashlib.new(self._hash_name, data).hexdigest(), lambda data=data: data)
            for path, data in texts.items()
            if isinstance(data, bytes)
        ]
        found = iter(outlines_of(layout.OUTLINES.of(self.repo), self._until, sources))
        return {
            path: next(found) if isinstance(data, bytes) else data or difference.EMPTY
            for path, data in texts.items()
        }
