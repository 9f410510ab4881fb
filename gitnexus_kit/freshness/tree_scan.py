"""Brings the stat cache up to date: lists the folders that moved and hashes the files that did."""

from __future__ import annotations

import errno
import os
import posixpath
import stat
import time

from gitnexus_kit import text
from gitnexus_kit.deadline import OutOfTime
from gitnexus_kit.engines.base import Coverage
from gitnexus_kit.freshness import indexed_text
from gitnexus_kit.freshness.stat_cache import Listing, SeenFile, StatCache, join
from gitnexus_kit.settings.values import kind_of
from gitnexus_kit.state import stats
from gitnexus_kit.state.files import stat_data
from gitnexus_kit.state.stats import Signature

TOO_LARGE = ""  # in place of a digest
_PRESENT = "present"  # a manifest's digest; the run record knows which of its edits matter
_SCRIPTS = "#!"  # as a kind of source: files without an extension
_OWN_FILES = ".gitnexus-kit"  # notes and settings, which an engine may index but are not code
_MOST_FILE_BYTES = 256 * 1024 * 1024  # for an engine that states no limit
_NOT_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)


class TreeScan:
    def __init__(self, stat_cache: StatCache, deadline: float | None) -> None:
        self._stat_cache, self._deadline = stat_cache, deadline
        self._started_ns = time.time_ns()
        self._coverage: Coverage | None = None
        self._relist = False
        self._changed = False

    def revisit(self, folders: list[str]) -> None:
        for folder in sorted(folders):
            if listing := self._stat_cache.listing(folder):  # gone if its parent's visit dropped it
                self._walk(folder, listing.covered)
        if self._changed:
            self._save()

    def rebuild(self, even_without_digests: bool) -> None:
        """For a new index or new rules. Digests whose stat data still holds are kept."""
        stat_cache, repo = self._stat_cache, self._stat_cache.repo
        # Stat data first: an input that changes while it is read must not look unchanged.
        inputs = {
            path: stats.trusted(stats.of_input(path), self._started_ns)
            for path in stat_cache.engine.inputs(repo)
        }
        info, digests = stat_cache.engine.read_index(repo)
        stat_cache.take_index(inputs, info, digests is not None)
        if not (stat_cache.has_digests or even_without_digests):
            return
        watched = self._watched(digests or {})
        stat_cache.take_digests(watched)
        self._relist = True
        self._walk("", covered=True)
        if stat_cache.has_digests:
            from gitnexus_kit.freshness import baseline  # slow to load, and only for a new index

            stat_cache.provenance = baseline.provenance(
                stat_cache, digests or {}, self._watched, self._deadline
            )
        self._save()
        if stat_cache.has_digests:
            indexed_text.keep_uncommitted(stat_cache, watched)

    def _save(self) -> None:
        for path in self._coverage.files_read() if self._coverage else ():
            # New rules may reach folders that were not visited, so the next check starts over.
            seen = stats.trusted(stats.of_input(path), self._started_ns) if self._relist else None
            self._stat_cache.add_input(path, seen)
        self._stat_cache.save()

    def _watched(self, digests: dict[str, str]) -> dict[str, str]:
        watched = {}
        for path, digest in digests.items():
            name = posixpath.basename(path)
            if self._is_watched(name) and not path.startswith(_OWN_FILES):
                watched[path] = _PRESENT if self._is_manifest(name) else digest
        return watched

    def _is_manifest(self, name: str) -> bool:
        return (
            self._stat_cache.engine.is_manifest(name)
            and kind_of(name) not in self._stat_cache.kinds
        )

    def _is_watched(self, name: str) -> bool:
        kinds, engine = self._stat_cache.kinds, self._stat_cache.engine
        if kind_of(name) in kinds or (_SCRIPTS in kinds and "." not in name[1:]):
            return True
        return (
            engine.holds_import_settings(name)
            or engine.makes_edges(name)
            or engine.is_manifest(name)
        )

    def _walk(self, top: str, covered: bool) -> None:
        waiting = [(top, covered)]
        while waiting:
            folder, covered = waiting.pop()
            before = self._stat_cache.listing(folder)
            listing = self._visit(folder, covered, before)
            known = before.folders if before else {}
            for name in known.keys() - listing.folders.keys():
                self._stat_cache.drop_listings(join(folder, name))
            for name, is_covered in listing.folders.items():
                if self._relist or known.get(name) != is_covered:
                    waiting.append((join(folder, name), is_covered))

    def _visit(self, folder: str, covered: bool, before: Listing | None) -> Listing:
        stat_cache = self._stat_cache
        self._check_time()
        indexed = stat_cache.indexed_in(folder)
        try:
            status = os.lstat(stat_cache.repo.path(folder))
            folder_signature = stats.trusted(stat_data(status), self._started_ns)
            listing = self._listing(folder, covered, before, status)
        except OSError as error:
            _forgive(error, is_indexed=stat_cache.has_indexed(folder) or not folder)
            folder_signature = None
            listing = Listing(covered=covered, candidates=[], files={}, folders={})
        known = before.files if before else {}
        seen_files = {}
        for name in listing.files:
            seen_files[name] = self._confirm(join(folder, name), known.get(name), name in indexed)
        listing = listing._replace(files=seen_files)
        summary = (
            folder_signature,
            os.fsencode("\0".join(seen_files)),
            stats.combine([signature for signature, _digest in seen_files.values()]),
        )
        if listing != before or summary != stat_cache.folders.get(folder):
            self._changed = True
        stat_cache.put_listing(folder, listing, summary)
        return listing

    def _listing(
        self, folder: str, covered: bool, before: Listing | None, status: os.stat_result
    ) -> Listing:
        """The earlier one, for as long as the folder has the same names under the same rules."""
        reusable = before if before and before.covered == covered and not self._relist else None
        if reusable:
            earlier_signature, _names, _combined = self._stat_cache.folders[folder]
            signature = stats.trusted(stat_data(status), self._started_ns)
            if signature and signature == earlier_signature:
                return reusable
        candidates = self._candidates(folder) if stat.S_ISDIR(status.st_mode) else []
        if reusable and reusable.candidates == candidates:
            return reusable
        return self._select(folder, covered, candidates)

    def _candidates(self, folder: str) -> list[str]:
        candidates = []
        with os.scandir(self._stat_cache.repo.path(folder)) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    candidates.append(f"{entry.name}/")
                elif (
                    self._is_watched(entry.name)
                    or entry.name in self._stat_cache.engine.option_files
                ):
                    candidates.append(entry.name)
        return sorted(candidates)

    def _select(self, folder: str, covered: bool, candidates: list[str]) -> Listing:
        """What the engine would index, and what it did index, whatever the rules say now."""
        stat_cache = self._stat_cache
        if self._coverage is None:
            self._coverage = stat_cache.engine.coverage(stat_cache.repo)
        coverage = self._coverage
        indexed = stat_cache.indexed_in(folder)
        listing = Listing(covered=covered, candidates=candidates, files={}, folders={})
        # Asked again, since a folder's own content can take it out: a virtualenv, for one.
        covered = covered and (not folder or coverage.enters(folder))
        for candidate in candidates:
            self._check_time()
            name = candidate.rstrip("/")
            path = join(folder, name)
            if path.startswith(_OWN_FILES):
                continue
            if name == candidate:
                is_source = self._is_watched(name)
                if name in indexed or (is_source and covered and coverage.takes(path)):
                    listing.files[name] = (None, None)
            elif (entered := covered and coverage.enters(path)) or stat_cache.has_indexed(path):
                listing.folders[name] = entered
        return listing

    def _confirm(self, path: str, known: SeenFile | None, is_indexed: bool) -> SeenFile:
        stat_cache = self._stat_cache
        limit = stat_cache.info.max_file_bytes or _MOST_FILE_BYTES
        try:
            status = os.stat(stat_cache.repo.path(path))
            signature = stats.trusted(stat_data(status), self._started_ns)
            if not stat.S_ISREG(status.st_mode):
                return signature, None
            if status.st_size > limit:
                return signature, TOO_LARGE
            if known and self._still_holds(known, signature, is_indexed):
                return known
            self._check_time()
            content = text.read_bytes(stat_cache.repo.path(path), _MOST_FILE_BYTES)
        except OSError as error:
            _forgive(error, is_indexed)
            return (), None
        if content is None or not (is_indexed or stat_cache.engine.accepts(path, content)):
            return signature, None
        if self._is_manifest(posixpath.basename(path)):
            return signature, _PRESENT
        return signature, stat_cache.digest_of(content)

    def _still_holds(self, known: SeenFile, signature: Signature, is_indexed: bool) -> bool:
        known_signature, known_digest = known
        if not signature or signature != known_signature:
            return False
        # Whether the engine accepts a file is asked only while its index lacks it.
        if is_indexed:
            return bool(known_digest)
        return not self._relist

    def _check_time(self) -> None:
        if self._deadline is not None and time.monotonic() > self._deadline:
            raise OutOfTime


def _forgive(error: OSError, is_indexed: bool) -> None:
    """Passes over what is gone or what no refresh could read either; raises anything else."""
    if error.errno not in _NOT_THERE and (is_indexed or not isinstance(error, PermissionError)):
        raise error
