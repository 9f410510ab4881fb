"""What the kit knows about an index that the index's own digests cannot show.

An engine may read a file's symbols and its digest at different moments, so a file that moves
during a run can end up with the new digest and the old symbols.
"""

from __future__ import annotations

import marshal
import os

from gitnexus_kit.model import Record
from gitnexus_kit.state import files, layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.freshness.ledger import Ledger
    from gitnexus_kit.git.repo import Repo


class Doubts(Record):
    suspects: dict[str, str]  # moved during a run; in doubt while the index holds this digest
    declined: dict[str, str]  # left out by a full rebuild; no drift while it has this digest
    # As of the last run known to have resolved every import:
    steering: dict[str, str] | None = None
    resolution: dict[str, str] | None = None
    # A run that has begun and was not checked yet, be it alive or killed:
    stamp_before_run: str = ""
    signatures_before_run: bytes = b""
    damaged: bool = False


def load(repo: Repo, engine: str) -> Doubts:
    path = layout.RUN_RECORD_1.of(repo, engine)
    exists = os.path.exists(path)
    stored = files.unpack(files.read(path)) if exists else None
    return Doubts(**stored) if stored else Doubts(suspects={}, declined={}, damaged=exists)


def save(repo: Repo, engine: str, doubts: Doubts) -> None:
    files.write(layout.RUN_RECORD_1.of(repo, engine), files.pack(doubts.as_dict()))


def before_run(doubts: Doubts, ledger: Ledger) -> Doubts:
    return doubts.replace(
        suspects=suspects(doubts, ledger),
        stamp_before_run=ledger.info.stamp,
        signatures_before_run=marshal.dumps(dict(ledger.signatures())),
    )


def moved_during_run(doubts: Doubts, ledger: Ledger) -> set[str]:
    """The files that changed, came or went since the unchecked run began."""
    if not doubts.signatures_before_run:
        return set()
    before: dict[str, object] = marshal.loads(doubts.signatures_before_run)
    now = dict(ledger.signatures())
    moved = {path for path, seen in now.items() if seen is None or before.get(path) != seen}
    return moved | (before.keys() - now.keys())


def suspects(doubts: Doubts, ledger: Ledger) -> dict[str, str]:
    """The files that the index may hold wrongly, with their indexed digests."""
    if not ledger.has_digests:
        return doubts.suspects
    found = {
        p: digest for p, digest in doubts.suspects.items() if ledger.indexed_digest(p) == digest
    }
    if doubts.signatures_before_run and ledger.info.stamp != doubts.stamp_before_run:
        for path in moved_during_run(doubts, ledger):
            if digest := ledger.indexed_digest(path):
                found[path] = digest
    return found


def unresolved(doubts: Doubts, ledger: Ledger) -> set[str]:
    """Files that steer imports, and have changed since the last run that resolved them all."""
    if doubts.steering is None:
        return set()
    found = {path for path, _ in doubts.steering.items() ^ ledger.steering.items()}
    if doubts.resolution:
        from gitnexus_kit.freshness import manifests

        found |= manifests.changed(ledger, doubts.resolution)
    return found
