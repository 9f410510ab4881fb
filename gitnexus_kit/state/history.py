"""What the kit remembers about the refreshes of one index."""

import time
from typing import NamedTuple

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files, layout

_FIRST_BACKOFF_SECONDS = 30
_LONGEST_BACKOFF_SECONDS = 1800
_MOST_DOUBLINGS = 10


class History(NamedTuple):
    finished_at: float = 0.0
    seconds: float = 0.0  # of the last good refresh
    error: str = ""  # of the last refresh
    failures: int = 0  # in a row
    failed_stamp: str = ""  # the index as the failure left it; any other is a new index
    graph_only: bool = False  # no field of an index tells that some symbols lack vectors
    embeddings_declined: bool = False  # by `init --no-embeddings`
    embeddings_error: str = ""

    def is_backing_off(self) -> bool:
        if self.failures <= 0:
            return False
        doublings = min(self.failures - 1, _MOST_DOUBLINGS)
        wait: int = min(_FIRST_BACKOFF_SECONDS * 2**doublings, _LONGEST_BACKOFF_SECONDS)
        return 0 <= time.time() - self.finished_at < wait


def path(repo: Repo, engine: str) -> str:
    return layout.HISTORY.of(repo, engine)


def load(repo: Repo, engine: str) -> History:
    return History(**files.read_fields(path(repo, engine), History()._asdict()))


def save(repo: Repo, engine: str, history: History) -> None:
    files.write_json(path(repo, engine), history._asdict())
