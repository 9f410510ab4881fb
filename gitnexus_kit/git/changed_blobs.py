"""Which files differ between two of git's trees, its index and the disk, and in which blobs."""

from __future__ import annotations

from typing import NamedTuple

from gitnexus_kit.git import commands


class ChangedBlob(NamedTuple):
    """An id is all zeros where git has no blob."""

    before: str
    after: str
    mode: str  # after the change
    is_deleted: bool


def listed_by(
    root: str, command: str, *arguments: str, index_file: str = ""
) -> dict[str, ChangedBlob]:
    """By path. `command` is `diff-tree` or `diff-index`."""
    options = ("-r", "--raw", "-z", "--no-renames")
    listing = commands.run(root, command, *options, *arguments, "--", index_file=index_file)
    changed = {}
    fields = iter(commands.fields(listing))
    for details, path in zip(fields, fields, strict=True):
        _, mode, before, after, status = details.split()
        changed[path] = ChangedBlob(before, after, mode, is_deleted=status == "D")
    return changed
