"""What the guard needs from an engine: `Engine` reads its index, and `Calls` its calls.

Refreshing and installing are in `indexer.py`.
"""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import GraphCall
from gitnexus_kit.text import is_test

if TYPE_CHECKING:  # a warm call has no refusal to tell
    from gitnexus_kit.trust.refusals import Refusal

if TYPE_CHECKING:  # the hook before a call reads no answer
    from gitnexus_kit.engines.answers import Answer

Variables = Mapping[str, str]

FINDINGS_KEY = "gitnexusKit"  # the first key of an answer that the kit has repaired
ANY_LINEAGE = "incremental"  # the last run was, and nothing tells of those before it


class IndexInfo(NamedTuple):
    """An index's metadata, apart from its digests."""

    state: Literal["ready", "missing", "incomplete"]
    cause: str = ""
    commit: str | None = None
    indexed_at: str | None = None
    stamp: str = ""  # differs after every run that wrote the graph
    written_at: float = 0.0
    max_file_bytes: int | None = None
    vectors: int | None = None  # None where the engine has no embeddings
    vectors_pending: bool = False
    pdg: bool = False
    # The same for as long as runs are incremental. Empty for an index that is known to be whole.
    lineage: str = ""
    search_gap: str = ""  # why keyword search finds nothing, with the fix
    flows_lag: bool = False  # flows and communities are older than the symbols and edges
    outdated_extractions: tuple[str, ...] = ()  # files that changed after a model had read them


class Target(NamedTuple):
    """The checkout whose index will answer a call."""

    root: str | None  # None: the server will refuse the call, or cannot be predicted
    named: Literal["no", "by name", "by path"] = "no"  # worktrees of one clone share a name
    unchecked: str = ""  # why the answer will not come from that checkout's own index
    index_path: str = ""  # what will answer, where that need not be the checkout's own index


class Coverage(Protocol):
    """Which files a refresh would index. Paths are relative, with forward slashes."""

    def enters(self, folder: str) -> bool: ...

    def takes(self, path: str) -> bool: ...

    def files_read(self) -> list[str]:
        """The rule files that the answers so far came from, beyond the engine's `inputs`."""


class Engine(Protocol):
    name: str
    title: str
    variables: tuple[str, ...]  # those that move the index or change its coverage
    hash_name: str = "sha256"  # of the per-file digests, as hashlib knows it
    asks_git: bool = False  # whether a file that git tracks is covered despite .gitignore
    sees_untracked: bool = True  # if not, `coverage` takes such files, and they are named as a gap
    resolves_all: bool = False  # even an incremental run resolves the names of every file
    always_rebuilds: bool = False  # no incremental run equals a build from scratch
    loses_links: bool = False  # as it may after any edit; its `symbols` must start no program
    counts_commits: bool = False  # some tool refuses while HEAD is not the indexed commit
    option_files: tuple[str, ...] = ()  # not indexed, but their options shape the graph

    def has_index(self, repo: Repo) -> bool: ...

    def inputs(self, repo: Repo) -> list[str]:
        """Every file that `read_index` and `coverage` depend on, present or not."""

    def outputs(self, repo: Repo) -> list[str]:
        """Every file or folder of the checkout that a run or the server may write or remove."""

    def rewrites(self, repo: Repo, path: str) -> bool:
        """False for a file among the outputs that no run changes, so a team may commit it."""

    def read_index(self, repo: Repo) -> tuple[IndexInfo, dict[str, str] | None]:
        """The metadata, and the digest of each indexed file if the index has digests."""

    def coverage(self, repo: Repo) -> Coverage: ...

    def edited_during_run(self, repo: Repo, digests: dict[str, str]) -> set[str]:
        """The files that the last run may have parsed in another version than it has hashed."""
        return set()

    def swapped_languages(self, repo: Repo) -> list["Refusal"]:
        """The unapproved options of the checkout that give source another parser."""
        return []

    def registered(self) -> list[str]:
        """The roots in the engine's own registry."""
        return []

    def locked(self, repo: Repo) -> str:
        """Why the index is closed just now, which no stat data shows. Every check asks it."""
        return ""

    def accepts(self, path: str, content: bytes) -> bool:
        """Whether a covered file with this content would leave a digest in the index."""
        return True

    def makes_edges(self, file_name: str) -> bool:
        """Whether such a file is source by its name, whatever its kind."""
        return False

    def is_manifest(self, file_name: str) -> bool:
        """Whether adding or deleting such a file is drift, although editing it need not be."""
        return False

    def needs_person(self, repo: Repo) -> str:
        """What an unattended run would drop from this index, since the kit cannot repeat it."""
        return ""

    def holds_import_settings(self, file_name: str) -> bool:
        """Whether such a file decides where imports lead, so that its change is drift too."""
        return False


class Calls(Protocol):
    """`variables` are those of the process that answers; an empty one is unset."""

    programs: tuple[str, ...]  # its commands; one of them is part of its server's usual name
    checkout_argument: str  # the one by which a call selects a checkout
    resource_scheme: str = ""
    reload_seconds: float = 0.0  # how long a running server may answer from the old graph

    def index_path(self, root: str, variables: Variables) -> str:
        """The file or folder that answers for a checkout."""

    def target(
        self, arguments: dict[str, Any], server_dir: str, variables: Variables
    ) -> Target: ...

    def diffed_folder(self, tool: str, arguments: dict[str, Any], server_dir: str) -> str:
        """Where a tool takes uncommitted changes from, if that need not be the target."""
        return ""

    def server_arguments(self, words: list[str], variables: Variables) -> dict[str, str]:
        """What a server's start adds to each call's arguments. `words` follow the program."""

    def shell_query(self, words: list[str]) -> tuple[str, dict[str, Any]] | None:
        """The tool and arguments that a command amounts to. `words` follow the program's name."""

    def is_indexing(self, words: list[str]) -> bool:
        """Whether the command indexes. `words` follow the program's name."""
        return False

    def is_known(self, root: str, variables: Variables) -> bool:
        """Whether a server can be asked about this checkout."""
        return True

    def resource_query(self, uri: str) -> dict[str, Any] | None:
        """The arguments that a resource read amounts to, or None if it reads no graph."""
        return {} if self.resource_scheme else None

    def lists_callers(self, call: GraphCall) -> bool:
        """Whether the answer is taken for the callers of the symbol that the call names."""
        return False

    def is_test(self, path: str) -> bool:
        """Whether a call that leaves out tests leaves out this file."""
        return is_test(path)

    def is_repairable(self, tool: str) -> bool:
        return False

    def read_answer(self, tool: str, arguments: dict[str, Any], text: str) -> "Answer | None":
        """That of a repairable tool. None if it is cut off, or of a shape that is not known."""
        return None


def with_home(path: str, variables: Variables) -> str:
    """`~` as a process with these variables reads it."""
    home = variables.get("HOME") if os.name != "nt" else None
    if home and (path == "~" or path.startswith("~/")):
        return home + path.removeprefix("~")
    return os.path.expanduser(path)
