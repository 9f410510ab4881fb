"""Whether this user lets an engine download what embeddings need. It holds for all checkouts."""

from __future__ import annotations

from gitnexus_kit.state import files, user

_FILE_NAME = "downloads.json"


def load() -> bool | None:
    """None if the user has not said."""
    answer = files.read_json(user.state_path(_FILE_NAME)).get("embeddings")
    return answer if isinstance(answer, bool) else None


def save(answer: bool) -> None:
    """Raises OSError."""
    files.write_json(user.state_path(_FILE_NAME), {"embeddings": answer})
