"""The install record: what `init` chose, and each file as it was before."""

from __future__ import annotations

import base64
import glob
import hashlib
import json
import os
from dataclasses import dataclass, field
from typing import Any

from gitnexus_kit import __version__, text
from gitnexus_kit.git import tracked_links
from gitnexus_kit.git.repo import Repo, find
from gitnexus_kit.install.editors.json_tree import KeyPath
from gitnexus_kit.model import KitError
from gitnexus_kit.state import hidden_files, layout
from gitnexus_kit.state.wired_files import IN_GIT_DIR

FORMAT_VERSION = layout.INSTALL_RECORD.version
MOST_BYTES = 64 * 1024 * 1024


@dataclass
class Touched:
    """A file that `init` wrote. `original` is None if it made the file."""

    original: bytes | None
    written: str  # the digest of what it left there
    values: dict[KeyPath, Any] = field(default_factory=dict)  # what it set, apart from hooks
    whole: bool = False  # the file is the kit's from end to end
    toml: bool = False


@dataclass
class InstallRecord:
    programs: str  # the folder of the console scripts that the hooks run
    kit_version: str = __version__
    hosts: list[str] = field(default_factory=list)
    engines: list[str] = field(default_factory=list)
    shared: bool = False
    npm_scripts: bool = False
    files: dict[str, Touched] = field(default_factory=dict)
    git_hooks: list[str] = field(default_factory=list)  # the files whose block the kit wrote
    folders: list[str] = field(default_factory=list)

    def written_values(self) -> list[Any]:
        """All that the kit has set in settings files, apart from hooks."""
        values: list[Any] = []
        for file in self.files.values():
            values += file.values.values()
        return values


class DamagedRecordError(KitError):
    pass


def digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()


def path_of(repo: Repo) -> str:
    return layout.INSTALL_RECORD.of(repo)


def other_checkouts(repo: Repo) -> list[str]:
    """The records of the clone's other worktrees, which share its git hooks."""
    linked = glob.glob(os.path.join(glob.escape(repo.common_dir), "worktrees", "*"))
    records = [path_of(repo._replace(git_dir=folder)) for folder in (repo.common_dir, *linked)]
    return [path for path in records if path != path_of(repo) and os.path.exists(path)]


def other_wired_checkouts(repo: Repo) -> list[Repo]:
    """Those of `other_checkouts` whose folder is still there."""
    checkouts = (find(root) for root in hidden_files.checkouts(repo) if root != repo.root)
    records = other_checkouts(repo)
    return [checkout for checkout in checkouts if checkout and path_of(checkout) in records]


def load(repo: Repo) -> InstallRecord | None:
    path = path_of(repo)
    data = text.read_bytes(path, MOST_BYTES)
    if data is None:
        return None
    try:
        document = json.loads(data)
        if (version := document["version"]) > FORMAT_VERSION:
            raise KitError(
                f"{text.quote(path)} is an install record of format {version}, but this "
                f"gitnexus-kit reads format {FORMAT_VERSION}; upgrade gitnexus-kit"
            )
        return _from_document(repo, document)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise DamagedRecordError(f"the install record {text.quote(path)} is damaged") from error


def dump(repo: Repo, record: InstallRecord) -> bytes:
    files = {}
    for path, file in sorted(record.files.items()):
        files[_stored(repo, path)] = {
            "original": None if file.original is None else base64.b64encode(file.original).decode(),
            "written": file.written,
            "values": [[keys, value] for keys, value in file.values.items()],
            "whole": file.whole,
            "toml": file.toml,
        }
    document = {
        "version": FORMAT_VERSION,
        "kitVersion": record.kit_version,
        "root": repo.root,
        "programs": record.programs,
        "hosts": record.hosts,
        "engines": record.engines,
        "shared": record.shared,
        "npmScripts": record.npm_scripts,
        "files": files,
        "gitHooks": sorted({_stored(repo, path) for path in record.git_hooks}),
        "folders": sorted({_stored(repo, path) for path in record.folders}),
    }
    return json.dumps(document, indent=1).encode() + b"\n"


def inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def in_nested_repository(repo: Repo, path: str) -> bool:
    """Whether a path in the checkout belongs to a submodule, or to another clone."""
    owner = find(path)
    return owner is not None and owner.root != repo.root and inside(owner.root, repo.root)


def shown(repo: Repo, path: str) -> str:
    """A path as short as it can be without being ambiguous."""
    for prefix, folder in (("", repo.root), ("~/", os.path.expanduser("~"))):
        if inside(path, folder):
            return text.quote(prefix + os.path.relpath(path, folder).replace(os.sep, "/"))
    return text.quote(path)


def _from_document(repo: Repo, document: dict[str, Any]) -> InstallRecord:
    is_copy = _is_copy_of(repo, document.get("root", repo.root))
    files = {}
    for name, file in document["files"].items():
        # Files outside the checkout, such as a user's list of servers, stay with the original.
        if is_copy and os.path.isabs(name):
            continue
        files[_followed(repo, _located(repo, name))] = Touched(
            original=None if file["original"] is None else base64.b64decode(file["original"]),
            written=file["written"],
            values={tuple(keys): value for keys, value in file["values"]},
            whole=file["whole"],
            toml=file["toml"],
        )
    return InstallRecord(
        programs=os.fspath(document["programs"]),
        kit_version=document["kitVersion"],
        hosts=list(map(str, document["hosts"])),
        engines=list(map(str, document["engines"])),
        shared=document["shared"],
        npm_scripts=document["npmScripts"],
        files=files,
        git_hooks=[_located(repo, name) for name in document["gitHooks"]],
        folders=[_located(repo, name) for name in document["folders"]],
    )


def _followed(repo: Repo, path: str) -> str:
    """The user may have moved a file and linked to it. A branch's link leads to some other file."""
    return path if tracked_links.find(repo.root, path) else os.path.realpath(path)


def _is_copy_of(repo: Repo, root: str) -> bool:
    first = find(root) if root != repo.root else None
    if first is None or first.root != root or first.git_dir == repo.git_dir:
        return False
    return os.path.exists(path_of(first))


def _stored(repo: Repo, path: str) -> str:
    """Relative where it can be, so that a moved or copied repository finds its own files."""
    for prefix, folder in ((IN_GIT_DIR, repo.common_dir), ("", repo.root)):
        if inside(path, folder):
            return prefix + os.path.relpath(path, folder).replace(os.sep, "/")
    return path


def _located(repo: Repo, name: str) -> str:
    folder = repo.common_dir if name.startswith(IN_GIT_DIR) else repo.root
    return os.path.normpath(os.path.join(folder, name.removeprefix(IN_GIT_DIR)))
