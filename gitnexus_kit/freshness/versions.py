"""A checkout as the analysis sees it: as it is on disk, and as an index has it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from gitnexus_kit import text
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.project import Files, Project
from gitnexus_kit.freshness import indexed_text
from gitnexus_kit.freshness.stat_cache import Difference, StatCache
from gitnexus_kit.git.trees import Content, Unread, WorkingTree
from gitnexus_kit.model import KitError
from gitnexus_kit.symbols.outlines import Outliner
from gitnexus_kit.symbols.word_table import Sieve


def on_disk(stat_cache: StatCache, outliner: Outliner) -> Project:
    """The files that the engine covers."""

    def read(paths: Iterable[str]) -> Iterator[tuple[str, Content]]:
        for path in paths:
            try:
                content = text.read_bytes(stat_cache.repo.path(path), text.MOST_SEARCHED_BYTES)
            except (OSError, KitError):
                yield path, Unread.FAILED
                continue
            if content is not None:
                yield path, content

    sieve = Sieve(stat_cache.repo, partial(WorkingTree, stat_cache.repo.root))
    return Project((path for path, _ in stat_cache.signatures()), Files(read, outliner, sieve))


def change_set(
    stat_cache: StatCache,
    outliner: Outliner,
    differences: Mapping[str, Difference],
    commit: str | None = None,
) -> ChangeSet:
    """Between the versions with these digests. The earlier ones may be in git at `commit`."""
    present = on_disk(stat_cache, outliner)
    earlier = {path: digest for path, (digest, _) in differences.items()}
    later = {path: digest for path, (_, digest) in differences.items()}
    before = present.with_versions(contents_of(stat_cache, present, earlier, commit))
    after = present.with_versions(contents_of(stat_cache, present, later))
    return ChangeSet(before, after, differences)


def contents_of(
    stat_cache: StatCache,
    present: Project,
    digests: Mapping[str, str | None],
    commit: str | None = None,
) -> dict[str, Content | None]:
    """A file without a digest is not there. One whose text is lost cannot be read."""
    contents: dict[str, Content | None] = dict.fromkeys(digests)
    elsewhere = {}
    for path, digest in digests.items():
        content = present.content(path) if digest is not None else None
        if isinstance(content, bytes) and stat_cache.digest_of(content) == digest:
            contents[path] = content
        elif digest:
            elsewhere[path] = digest
        elif digest is not None:  # the file is there, and could not be hashed
            contents[path] = Unread.FAILED
    for path, stored in indexed_text.fetch(stat_cache, elsewhere, commit).items():
        contents[path] = Unread.FAILED if stored is None else stored
    return contents
