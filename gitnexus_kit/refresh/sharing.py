"""`cache push` and `cache pull`. Nothing else uses the team's store, or the network."""

from __future__ import annotations

import os
import shutil
import time

from gitnexus_kit import engines
from gitnexus_kit.engines.indexer import RunOptions
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import commands, history
from gitnexus_kit.git.repo import head_commit
from gitnexus_kit.index_cache import archive, project, restoring, saving, shelf
from gitnexus_kit.index_cache.entry import BadEntry, Entry
from gitnexus_kit.index_cache.remote import Denied, Progress, TeamStore
from gitnexus_kit.index_cache.wanted import Wanted
from gitnexus_kit.model import KitError
from gitnexus_kit.refresh import session
from gitnexus_kit.refresh.log import RefreshLog
from gitnexus_kit.text import count, name_some

MOST_ANCESTORS = 200
MOST_REFUSED = 5  # each is a whole download


def push(index: GuardedIndex, log: RefreshLog, progress: Progress) -> str:
    store, commit = _store(index), head_commit(index.repo)
    store.require_writable()
    _require_committed(index)
    if engines.snapshot_of(index.name).keeps_residue and not index.is_whole():
        log.tell("Rebuilding in full: an index keeps traces of the text that it held before.")
        options = RunOptions(full=True, embeddings=bool(index.stat_cache().info.vectors))
        session.run(index, log, options, "push", even_if_fresh=True)
    with session.run_lock(index, log), shelf.draft() as folder, shelf.draft() as packed:
        entry = saving.copy(index, folder)
        _require_committed(index)
        if not commit or commit != head_commit(index.repo):
            raise KitError("HEAD has moved, or there is no commit")
        archive.pack(folder, entry, path := os.path.join(packed, "entry"))
        store.put(path, _name(index.name, entry.engine_version, commit), progress)
    return f"Pushed the {index.engine.title} index of {commit[:8]} to {store.shown}."


def pull(index: GuardedIndex, log: RefreshLog, progress: Progress) -> str:
    store, started, title = _store(index), time.monotonic(), index.engine.title
    with session.run_lock(index, log), shelf.draft() as folder:
        restoring.require_replaceable(index)  # before a download is spent on it
        wanted = Wanted.of(index)
        commit, entry = _nearest(store, wanted, folder, log, progress)
        if not _is_nearer(index, wanted, entry):
            return f"The {title} index here is as near as that of {commit[:8]}, and stays."
        restoring.restore(wanted, folder, entry, started)
        if limit := saving.limit_of(index):
            shelf.add(folder, entry.name, project.ensure_clone_id(index.repo))
            shelf.prune(limit)
    behind = len(index.inspect().freshness.drifting)
    rest = f"`gitnexus-kit refresh` takes in {count(behind, 'file')}" if behind else "It is fresh"
    return f"Pulled the {title} index of {commit[:8]}. {rest}."


def _store(index: GuardedIndex) -> TeamStore:
    return TeamStore(index.settings.cache["remote"], index.repo.root)


def _name(engine: str, version: str, commit: str) -> str:
    return f"{engine}-{version}/{commit}.tar.gz"


def _nearest(
    store: TeamStore, wanted: Wanted, folder: str, log: RefreshLog, progress: Progress
) -> tuple[str, Entry]:
    """Unpacks the newest usable index into `folder`, and gives its commit."""
    commits = history.ancestors(wanted.index.repo, MOST_ANCESTORS)
    refusals: list[str] = []
    denial = None
    for commit in commits:
        try:
            if entry := _fetch(store, wanted, commit, folder, progress):
                for refusal in refusals:
                    log.tell(f"An older index is taken, because {refusal}.")
                return commit, entry
        except Denied as error:
            denial = error
        except BadEntry as error:
            refusals.append(f"the stored index of {commit[:8]} is refused: {error}")
            if len(refusals) == MOST_REFUSED:
                break
            shutil.rmtree(folder)
            os.mkdir(folder)
    if refusals:
        raise KitError("; ".join(refusals))
    lack = (
        f"has no index by {wanted.index.engine.title} {wanted.engine_version} "
        f"of the last {count(len(commits), 'commit')}"
    )
    if denial:
        raise KitError(f"{denial}. Either you may not read it, or it {lack}")
    raise KitError(f"{store.shown} {lack}")


def _fetch(
    store: TeamStore, wanted: Wanted, commit: str, folder: str, progress: Progress
) -> Entry | None:
    engine = wanted.index.name
    with shelf.draft() as download:
        path = os.path.join(download, "entry")
        if not store.get(_name(engine, wanted.engine_version, commit), path, progress):
            return None
        entry = archive.unpack(path, engine, folder)
    if why := wanted.misfit(entry):
        raise BadEntry(why)
    return entry


def _is_nearer(index: GuardedIndex, wanted: Wanted, entry: Entry) -> bool:
    freshness = index.inspect().freshness
    differing = {path for path, _ in entry.tree.items() ^ wanted.tree.items()}
    return freshness.state in ("missing", "incomplete") or len(differing) < len(freshness.drifting)


def _require_committed(index: GuardedIndex) -> None:
    repo = index.repo
    if index.inspect().freshness.state != "fresh":
        raise KitError("only a fresh index is pushed; run `gitnexus-kit refresh`")
    digests = index.engine.read_index(repo)[1] or {}
    listed = commands.run(repo.root, "ls-files", "-z", "-v", "--recurse-submodules")
    # Any other tag marks a file whose edits git has been told not to see.
    tracked = {line[2:] for line in commands.fields(listed) if line.startswith("H ")}
    dirty = tuple(f"{path}/" for path in commands.status(repo.root))
    held = digests.keys() | engines.snapshot_of(index.name).read_by_a_model(repo)
    private = [
        p for p in held if p not in tracked or f"{p}/".startswith(dirty) or _leads_out(index, p)
    ]
    if private:
        ignore_file, *_ = index.settings.catalog[index.name]["ignoreFiles"]
        raise KitError(
            "an index holds source text, so only one of committed content is pushed; "
            f"this one has {name_some(sorted(private))}. Commit what belongs to the project, "
            f"list the rest in {ignore_file} and commit that, then refresh and push again"
        )
    if outdated := index.stat_cache().differing(digests):
        raise KitError(
            f"the index has other text of {name_some(outdated)}; run `gitnexus-kit refresh`"
        )


def _leads_out(index: GuardedIndex, path: str) -> bool:
    """Git holds a link's target by name, and the index holds its text."""
    return not os.path.realpath(index.repo.path(path)).startswith(os.path.join(index.repo.root, ""))
