"""What the kit knows about an index that the index's own digests cannot show.

An engine may read a file's symbols and its digest at different moments, so a file that moves
during a run can end up with the new digest and the old symbols.
"""

import os
from collections.abc import Sequence
from typing import NamedTuple

from gitnexus_kit import engines
from gitnexus_kit.freshness.stat_cache import StatCache
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import file_cache, files, layout, records, stats

MOVED = "may have changed while it was being indexed"
RESHAPING = "now shapes the graph otherwise"

_DAMAGED = "the record of the last refresh is damaged"
_FEW_FILES = 10


class RunRecord(NamedTuple):
    edited_during_run: dict[str, str]  # unverified for as long as the index holds this digest
    skipped_by_engine: dict[str, str]  # by a full rebuild; no drift while it has this digest
    # As of the last run known to have resolved every import:
    import_settings: dict[str, str] | None = None
    resolution: dict[str, str] | None = None
    rebuilt_stamp: str = ""  # of the index that the kit's last full rebuild or restore left
    whole_stamp: str = ""  # the same, but a restored index counts only if it was one
    watched_stamp: str = ""  # of the index that the kit's last run of any kind left
    rewritten: dict[str, str] | None = None  # saved again with this digest during the last run
    # A run that has begun and was not checked yet, be it alive or killed:
    stamp_before_run: str = ""
    signatures_before_run: dict[str, Sequence[int] | None] | None = None
    damage: str = ""  # why nothing is known; a rebuild ends that

    def begun(self, stat_cache: StatCache) -> "RunRecord":
        record = self
        if stat_cache.has_digests:
            resolved = self.resolution_of(stat_cache)
            record = self._replace(
                import_settings=self._import_settings_of(stat_cache), resolution=resolved
            )
        return record._replace(
            edited_during_run=self.edited_in(stat_cache),
            stamp_before_run=stat_cache.info.stamp,
            signatures_before_run=dict(stat_cache.signatures()),
        )

    def rebuilt(self, stat_cache: StatCache) -> "RunRecord":
        stamp = stat_cache.info.stamp
        return self._replace(
            edited_during_run={}, damage="", rebuilt_stamp=stamp, whole_stamp=stamp
        )

    def settled(self, rewritten: dict[str, str], damaged: set[str]) -> "RunRecord":
        """A file that is saved with the same bytes during each run is a generator's."""
        edited = dict(self.edited_during_run)
        for path, digest in (self.rewritten or {}).items():
            if rewritten.get(path) == digest and path not in damaged:
                edited.pop(path, None)
        return self._replace(
            edited_during_run=edited, rewritten={**(self.rewritten or {}), **rewritten}
        )

    def resolved(
        self, stat_cache: StatCache, before: dict[str, str], now: dict[str, str]
    ) -> "RunRecord":
        # The earlier digests win: a file that changed during the run was not resolved by it.
        settings = {path: before.get(path, digest) for path, digest in now.items()}
        return self._replace(import_settings=stat_cache.import_settings, resolution=settings)

    def has_watched(self, stamp: str) -> bool:
        """Whether the kit compared the files before and after the run that left this index."""
        return stamp in (self.watched_stamp, self.rebuilt_stamp)

    def knows_history(self, stat_cache: StatCache) -> bool:
        """If not, incremental runs that the kit never saw may have left wrong edges."""
        return stat_cache.provenance.is_history_known or stat_cache.info.stamp == self.rebuilt_stamp

    def resolution_of(self, stat_cache: StatCache) -> dict[str, str]:
        """The settings with which the index's imports were resolved."""
        if self.resolution is not None and self.has_watched(stat_cache.info.stamp):
            return self.resolution
        return stat_cache.provenance.resolution or {}

    def offered_all(self, stat_cache: StatCache, apart_from: set[str]) -> "RunRecord":
        """What is absent was skipped, unless it is so much that the engine must have failed."""
        absent = {}
        for path, (indexed, on_disk) in stat_cache.all_differences().items():
            if indexed is None and on_disk and path not in apart_from:
                absent[path] = on_disk
        taken = sum(len(stat_cache.indexed_in(folder)) for folder in stat_cache.folders)
        is_credible = taken and len(absent) <= max(taken, _FEW_FILES)
        return self._replace(skipped_by_engine=absent if is_credible else {})

    def ended(self, stat_cache: StatCache) -> "RunRecord":
        if not stat_cache.has_digests:  # a half-written index: the next run makes the comparison
            return self
        return self._replace(
            edited_during_run=self.edited_in(stat_cache), signatures_before_run=None
        )

    def moved_during_run(self, stat_cache: StatCache) -> set[str]:
        """The files that changed, came or went since the unchecked run began."""
        before = self.signatures_before_run
        if before is None:
            return set()
        now = dict(stat_cache.signatures())
        moved = before.keys() - now.keys()
        for path, signature in now.items():
            earlier = before.get(path)
            if earlier is None or tuple(earlier) != signature:  # JSON gives a tuple back as a list
                moved.add(path)
        return moved

    def edited_in(self, stat_cache: StatCache) -> dict[str, str]:
        """The files that the index may hold wrongly, with their indexed digests."""
        if not stat_cache.has_digests:
            return self.edited_during_run
        edited = {}
        for path, digest in self.edited_during_run.items():
            if (stat_cache.indexed_digest(path) or "") == digest:
                edited[path] = digest
        if not self.has_watched(stat_cache.info.stamp):
            edited.update(stat_cache.provenance.edited_during_run)
        if stat_cache.info.stamp != self.stamp_before_run:
            for path in self.moved_during_run(stat_cache):
                # A file that was parsed and then deleted leaves symbols, and no digest.
                digest = stat_cache.indexed_digest(path) or ""
                if digest or not os.path.lexists(stat_cache.repo.path(path)):
                    edited[path] = digest
        return edited

    def unresolved(self, stat_cache: StatCache) -> set[str]:
        """Files that decide where imports lead, and have changed since all were resolved."""
        changed = _settings_changed_since(stat_cache, self.resolution_of(stat_cache))
        differing = (
            self._import_settings_of(stat_cache).items() ^ stat_cache.import_settings.items()
        )
        return changed | {path for path, _ in differing}

    def _import_settings_of(self, stat_cache: StatCache) -> dict[str, str]:
        # With a lineage, `baseline` can tell whether a run of someone else's was a full one.
        is_left_to_baseline = stat_cache.info.lineage and not self.has_watched(
            stat_cache.info.stamp
        )
        if self.import_settings is None or is_left_to_baseline:
            return stat_cache.import_settings
        return self.import_settings

    def unsound(self, stat_cache: StatCache) -> dict[str, str]:
        """What an incremental run took in although it cannot get that right, with reasons."""
        return {} if stat_cache.info.stamp == self.rebuilt_stamp else stat_cache.provenance.unsound

    def unverified_files(self, stat_cache: StatCache) -> dict[str, str]:
        """By path, words that follow the file's name in a sentence."""
        late = "and an incremental run took that in, so edges elsewhere may be wrong"
        return {
            **dict.fromkeys(self.edited_in(stat_cache), MOVED),
            **dict.fromkeys(self.unresolved(stat_cache), RESHAPING),
            **{path: f"{why}, {late}" for path, why in self.unsound(stat_cache).items()},
        }

    def save(self, repo: Repo, engine: str) -> None:
        stored = {"version": layout.RUN_RECORD.version, **self._asdict()}
        files.write(layout.RUN_RECORD.of(repo, engine), records.encode(stored))
        files.remove(layout.first_run_record_path(repo, engine))


def load(repo: Repo, engine: str) -> RunRecord:
    """Fields that a later release has added are passed over."""
    empty = RunRecord(edited_during_run={}, skipped_by_engine={})
    # The older file first: where both exist, the older kit has run since this one.
    path = layout.first_run_record_path(repo, engine)
    if not os.path.exists(path):
        path = layout.RUN_RECORD.of(repo, engine)
    if not os.path.exists(path):
        return empty
    stored = records.read(path)
    if not stored:
        from gitnexus_kit.state import migration  # only until the first refresh after an upgrade

        stored = migration.record(path)
    if not stored:
        return empty._replace(damage=_DAMAGED)
    if (version := stored.get("version", 1)) > layout.RUN_RECORD.version:
        return empty._replace(damage=f"a newer kit recorded the last refresh, in format {version}")
    fields = empty._asdict()
    for name in fields:
        fields[name] = stored.get(name, fields[name])
    return RunRecord(**fields)


def _settings_changed_since(stat_cache: StatCache, resolved: dict[str, str]) -> set[str]:
    """The files that decide otherwise where imports lead. One that came or went counts too.

    Only that part of a file counts, such as `main` in a package.json. So the digests here are
    the indexer's `resolution_digests`.
    """
    repo, name = stat_cache.repo, stat_cache.engine.name
    resolved = {**dict.fromkeys(stat_cache.option_files(), ""), **resolved}
    seen = {
        p: stats.settled(repo.path(p)) for p in resolved.keys() - stat_cache.import_settings.keys()
    }

    def compare() -> set[str]:
        now = engines.indexer_of(name).resolution_digests(repo, resolved)
        changed = set()
        for path, signature in seen.items():
            is_gone = signature == ()
            if now.get(path, "" if is_gone else resolved[path]) != resolved[path]:
                changed.add(path)
        return changed

    if not any(resolved[path] or signature != () for path, signature in seen.items()):
        return set()
    key = None if None in seen.values() else (resolved, seen)
    return file_cache.get(layout.CHECK_RESULTS.of(repo, f"{name}-manifests"), key, compare)
