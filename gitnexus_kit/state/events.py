"""The append-only event log: one JSON object per line, with no source or query text."""

from __future__ import annotations

import json
import os
import time

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files, layout

FORMAT_VERSION = layout.EVENTS.version
SEGMENT_BYTES = 2 * 1024 * 1024
TOTAL_BYTES = 16 * 1024 * 1024
_CURRENT = layout.EVENTS.name
_LATEST_BYTES = 8 * 1024


def record(repo: Repo | None, event: str, **fields: object) -> None:
    """Logs an event. `counters` names the scorecard counts that it adds one to."""
    folder = _folder(repo)
    entry = {"v": FORMAT_VERSION, "at": round(time.time(), 3), "event": event, **fields}
    line = json.dumps(entry, separators=(",", ":")).encode() + b"\n"
    path = os.path.join(folder, _CURRENT)
    if files.try_append(path, line if _ends_whole(path) else b"\n" + line) > SEGMENT_BYTES:
        _rotate(folder)
    elif repo and repo.git_dir != repo.common_dir:
        _outlive_worktree(repo, path)


def record_error(repo: Repo | None, source: str, error: BaseException) -> None:
    """Logs a failure inside a hook, which has no one to show it to."""
    import traceback  # it is slow to load, and errors are rare

    frames = traceback.extract_tb(error.__traceback__)
    place = f"{os.path.basename(frames[-1].filename)}:{frames[-1].lineno}" if frames else ""
    cause = f"{type(error).__name__}: {error}"[:300]
    record(repo, "error", host=source, error=cause, place=place, counters=["guardErrors"])


def segments(repo: Repo | None) -> list[str]:
    """The log's files, oldest first. The main checkout has those of removed worktrees too."""
    orphans = []
    if repo and repo.git_dir == repo.common_dir:
        orphans = [path for path in _twins(repo) if os.stat(path).st_nlink == 1]
    return [*orphans, *_segments_in(_folder(repo))]


def _twins(repo: Repo) -> list[str]:
    return _segments_in(layout.WORKTREE_EVENTS.of(repo))


def _outlive_worktree(repo: Repo, path: str) -> None:
    """Git deletes a worktree's folder with it, so each file has a second name in the clone's."""
    try:
        if os.stat(path).st_nlink == 1:
            files.make_folder(layout.WORKTREE_EVENTS.of(repo))
            os.link(path, layout.WORKTREE_EVENTS.of(repo, f"events-{time.time_ns()}.jsonl"))
            _trim(_twins(repo))
    except OSError:
        pass  # a file system without hard links


def _trim(paths: list[str]) -> None:
    total = 0
    for path in reversed(paths):
        total += os.path.getsize(path)
        if total > TOTAL_BYTES:
            os.unlink(path)


def latest(repo: Repo) -> list[dict[str, object]]:
    """The last few dozen events, newest first."""
    try:
        with open(os.path.join(_folder(repo), _CURRENT), "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _LATEST_BYTES))
            lines = file.read().splitlines()
    except OSError:
        return []
    newest_first = []
    for line in reversed(lines):
        try:
            entry = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(entry, dict) and entry.get("v") == FORMAT_VERSION:
            newest_first.append(entry)
    return newest_first


def _folder(repo: Repo | None) -> str:
    if repo:
        return layout.folder_of(repo)
    from gitnexus_kit.state import user  # it imports platformdirs

    return user.state_path()


def _segments_in(folder: str) -> list[str]:
    names = [name for name in files.names_in(folder) if name.startswith("events")]
    return [os.path.join(folder, name) for name in names if name.endswith(".jsonl")]


def _ends_whole(path: str) -> bool:
    """A line torn by a full disk or a crash must not swallow the next one."""
    try:
        with open(path, "rb", buffering=0) as file:
            file.seek(-1, os.SEEK_END)
            return file.read(1) == b"\n"
    except OSError:
        return True


def _rotate(folder: str) -> None:
    # A name of its own for each segment, so that two rotations at once overwrite nothing.
    closed = f"events-{time.time_ns()}-{os.getpid()}.jsonl"
    try:
        os.rename(os.path.join(folder, _CURRENT), os.path.join(folder, closed))
        _trim(_segments_in(folder))
    except OSError:
        pass  # another process rotated first
