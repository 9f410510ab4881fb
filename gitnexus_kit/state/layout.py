"""Every file that the kit keeps in `.git/gitnexus-kit/`. No other module spells such a name.

Locks are taken in this order only: install.lock; then worker.lock, one of the user's slots for
background runs, and run.lock. What has no lock is replaced whole, or appended to in one write.
"""

from __future__ import annotations

import os

from gitnexus_kit.git.repo import Repo

FOLDER = "gitnexus-kit"
PLACES: list[Place] = []


class Place:
    """A file or folder. One without a version is a cache or a mark, and is made again if absent."""

    def __init__(
        self, name: str, holds: str, *, clone: bool = False, version: int = 0, lock: str = ""
    ) -> None:
        self.name, self.holds, self.clone = name, holds, clone
        self.version, self.lock = version, lock
        PLACES.append(self)

    def of(self, repo: Repo, *parts: str) -> str:
        """Its path. Under `ENGINE/`, the first part is the engine's name."""
        names = self.name.split("/")
        if names[0] == "ENGINE":
            names[0], parts = parts[0], parts[1:]
        return os.path.join(folder_of(repo, self.clone), *names, *parts)


def folder_of(repo: Repo, clone: bool = False) -> str:
    """The folder of one worktree, or the one that all worktrees of the clone share."""
    # Below the null device every file is absent and every write fails, as on a read-only disk.
    git_dir = os.devnull if repo.distrust else repo.common_dir if clone else repo.git_dir
    return os.path.join(git_dir, FOLDER)


README = Place("README", "This list")
WRITABLE = Place("writable", "Written to learn whether a block's way out could be recorded")

CLONE_SETTINGS = Place("config.yaml", "Your settings for this clone", clone=True, version=1)
APPROVALS = Place("approved.json", "What you let committed files choose", clone=True, version=1)
COMPILED_SETTINGS = Place("settings", "Compiled settings, for each set of variables")
LAST_GOOD_SETTINGS = Place("settings/last-good", "What applies while a file is broken", version=2)

INSTALL_LOCK = Place("install.lock", "Held by `init` and `uninstall`", clone=True)
INSTALL_RECORD = Place("install.json", "What `uninstall` undoes", version=1, lock="install.lock")
INSTALL_JOURNAL = Place(
    "install.journal", "How to undo a killed run", clone=True, version=2, lock="install.lock"
)
WIRED_FILES = Place("wired-files", "The wired files in the work tree, as last seen")

EVENTS = Place("events.jsonl", "The event log; full parts are events-*.jsonl", version=1)
WORKTREE_EVENTS = Place("worktree-events", "Logs that outlive worktrees", clone=True, version=1)
CLONE_ID = Place("clone-id", "Marks this clone's entries in the index cache", clone=True)
WORKTREES = Place("worktrees", "The linked worktrees that were indexed", clone=True)
FALLBACK = Place("fallback.json", "The grant that lifts all blocks", version=1)
FIRED = Place("fired", "When each hook last ran")
SEEN_CALLS = Place("seen-calls", "Recent calls, so that one which comes by two routes counts once")
CONVERSATIONS = Place(
    "conversations", "What each agent has been told, and the edited source as its turn began"
)
SERVERS = Place("servers", "The graph servers in each host's settings")
CHECK_RESULTS = Place("check-results", "What git and manifests said, for the next call")
CACHE = Place("cache.db", "Outlines, and other values that are slow to work out", clone=True)
WORDS = Place("words.db", "The words of a large tree's files", clone=True, lock="reading.lock")
READING_LOCK = Place("reading.lock", "Held while a large tree is read ahead", clone=True)
READ_AHEAD = Place("read-ahead", "When that was last started for this worktree")
NOTES = Place("notes", "Parsed notes, and digests of the code that they are about")

ENGINE_COMMAND = Place("ENGINE/command.json", "The install in use", clone=True, version=1)
EMBEDDING = Place("ENGINE/embedding.json", "The endpoint that you used", clone=True, version=1)
STAT_CACHE = Place("ENGINE/stat-cache", "The working tree and the index, as last seen")
INDEXED_TEXT = Place("ENGINE/indexed-text", "Drifting files as they were indexed")
BASELINE = Place("ENGINE/baseline", "The index before, and what is unverified since", version=2)
OPTIONS = Place("ENGINE/options.json", "Which options were a branch's", version=1, lock="run.lock")
BEFORE_RUN = Place(
    "ENGINE/before-run", "The stat cache and symbols until a refresh", lock="run.lock"
)
RESTORING = Place("ENGINE/restoring", "A cached index on its way in", lock="run.lock")
LAST_QUERY = Place("ENGINE/last-query", "When a server last looked at the index")
SYMBOLS = Place("ENGINE/symbols", "The symbol table", lock="run.lock")
RUN_RECORD = Place("ENGINE/run-record", "What digests cannot show", version=3, lock="run.lock")
HISTORY = Place("ENGINE/history.json", "How refreshes ended", version=1, lock="run.lock")
REFRESH_LOG = Place("ENGINE/refresh.log", "What the engine printed", lock="run.lock")
REQUESTS = Place("ENGINE/requests", "Refreshes that were asked for")
REQUESTS_IN_HAND = Place("ENGINE/in-hand", "Those being served", lock="worker.lock")
WORKER_LOCK = Place("ENGINE/worker.lock", "Held by the background worker")
RUN_LOCK = Place("ENGINE/run.lock", "Held during a refresh")
RUN_STARTED = Place("ENGINE/run-started", "When the latest refresh began", lock="run.lock")


def first_run_record_path(repo: Repo, engine: str) -> str:
    """Where 7996db5 kept it. Without it, a file that was edited during a run would look fresh."""
    return os.path.join(folder_of(repo), engine, "doubts")


def readme() -> str:
    rows = [f"{'*' if p.version else ' '} {p.name:<24}{p.holds}\n" for p in PLACES]
    return (
        "This folder belongs to gitnexus-kit. What has a * cannot be made again, so keep it and\n"
        "the folder that holds it. The rest can be deleted while no refresh runs.\n\n"
        + "".join(rows)
    )
