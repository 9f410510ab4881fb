"""What the guard needs from an engine. Refreshing and installing are in `indexer.py`."""

from __future__ import annotations

from gitnexus_kit.model import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, Literal, Protocol

    from gitnexus_kit.engines.indexer import Indexer
    from gitnexus_kit.git.repo import Repo
else:
    Protocol = object


class Index(Record):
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


class Target(Record):
    """The checkout whose index will answer a call."""

    root: str | None  # None: the server will refuse the call, or cannot be predicted
    named: Literal["no", "by name", "by path"] = "no"  # worktrees of one clone share a name
    unchecked: str = ""  # why the answer will not come from that checkout's own index
    index: str = ""  # what will answer, where that need not be the checkout's `index_path`


class Coverage(Protocol):
    """Which files a refresh would index. Paths are relative, with forward slashes."""

    def enters(self, folder: str) -> bool: ...

    def takes(self, path: str) -> bool: ...

    def files_read(self) -> list[str]:
        """The rule files that the answers so far came from, beyond the engine's `inputs`."""


class Engine(Protocol):
    name: str
    title: str
    hash_name: str  # of the per-file digests, as hashlib knows it
    programs: tuple[str, ...]  # its commands; one of them is part of its server's usual name
    resource_scheme: str
    variables: tuple[str, ...]  # those that move the index or change its coverage
    reload_seconds: float  # how long a running server may answer from the old graph
    asks_git: bool  # whether a file that git tracks is covered despite .gitignore
    sees_untracked: bool  # if not, `coverage` still takes such files, and they are named as a gap

    def has_index(self, repo: Repo) -> bool: ...

    def index_path(self, root: str) -> str:
        """The file or folder that is checked and refreshed for a checkout."""

    def inputs(self, repo: Repo) -> list[str]:
        """Every file that `read_index` and `coverage` depend on, present or not."""

    def outputs(self, repo: Repo) -> list[str]:
        """Every file or folder of the checkout that a run or the server may write or remove."""

    def rewrites(self, repo: Repo, path: str) -> bool:
        """False for a file among the outputs that no run changes, so a team may commit it."""

    def read_index(self, repo: Repo) -> tuple[Index, dict[str, str] | None]:
        """The metadata, and the digest of each indexed file if the index has digests."""

    def locked(self, repo: Repo) -> str:
        """Why the index is closed just now, which no stat data shows. Every check asks it."""

    def coverage(self, repo: Repo) -> Coverage: ...

    def accepts(self, path: str, content: bytes) -> bool:
        """Whether a covered file with this content would leave a digest in the index."""

    def steers_resolution(self, file_name: str) -> bool:
        """Whether such a file decides where imports lead, so that its change is drift too."""

    def target(self, arguments: dict[str, Any], server_dir: str) -> Target:
        """It and `index_path` may be called with a server's variables in the environment."""

    def server_arguments(self, words: list[str], variables: Mapping[str, str]) -> dict[str, str]:
        """What a server's start adds to each call's arguments. `words` follow the program."""

    def argument_for(self, root: str) -> str:
        """How a call selects a checkout, as it is shown to the agent."""

    def resource_query(self, uri: str) -> dict[str, Any] | None:
        """The arguments that a resource read amounts to, or None if it reads no graph."""

    def shell_query(self, words: list[str]) -> tuple[str, dict[str, Any]] | None:
        """The tool and arguments that a command amounts to. `words` follow the program's name."""

    def indexer(self) -> Indexer: ...
