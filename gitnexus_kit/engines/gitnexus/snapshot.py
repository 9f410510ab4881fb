"""Copies of a GitNexus index: the database, its metadata and the parse caches."""

from __future__ import annotations

import os
import re
import shutil
from contextlib import suppress

from gitnexus_kit.engines import capture
from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.engines.gitnexus import embedding, install, kept_options, metadata, registry
from gitnexus_kit.engines.indexer import Invocation
from gitnexus_kit.engines.snapshot import Arrival, Snapshot, copy_members, members_in, move_members
from gitnexus_kit.git.repo import Repo, branch_of
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files

_METADATA = metadata.FILE_NAMES[0]
_CACHES = ("parse-cache", "parsedfile-cache")
_LOGS = (f"{metadata.DATABASE}.wal", f"{metadata.DATABASE}.shadow")
_OF_ONE_MACHINE = ("runnerIdentity", "graphPath", "storagePath", "repoPath", "remoteUrl")
_REGISTRY_SECONDS = 120


class GitNexusSnapshot(Snapshot):
    members = re.compile(r"lbug|gitnexus\.json|parse(dfile)?-cache(/\w[\w.-]*){1,2}", re.ASCII)
    keeps_residue = True

    def version(self, command: list[str]) -> str:
        return install.version_of(command)

    def options(self, repo: Repo, index: IndexInfo) -> dict[str, str]:
        return kept_options.shaping(repo, _fields(repo), index)

    def embedding_model(self, repo: Repo) -> str:
        return embedding.model_of(repo)

    def obstacle(self, repo: Repo) -> str:
        fields = _fields(repo)
        if "graphPath" in fields or os.path.exists(repo.path(".gitnexus/store.json")):
            return "the index lies in GitNexus's own shared store"
        if fields.get("incrementalInProgress"):
            return "the index is being written"
        return kept_options.unrepeatable(repo)

    def copy_out(self, repo: Repo, target: str) -> None:
        folder, fields = registry.index_folder(repo.root), _fields(repo)
        database = metadata.database(folder, fields)
        if files.read(f"{database}.wal"):
            raise KitError("the index is being written")
        names = [name for name in members_in(folder, self.members) if "/" in name]
        copy_members(folder, target, names)
        database_folder, database_name = os.path.split(database)
        copy_members(database_folder, target, [database_name])
        os.replace(os.path.join(target, database_name), os.path.join(target, metadata.DATABASE))
        fields.pop("graphPath", None)
        files.write_json(os.path.join(target, _METADATA), fields)

    def make_portable(self, folder: str) -> None:
        fields = metadata.load(folder).fields
        kept = {key: value for key, value in fields.items() if key not in _OF_ONE_MACHINE}
        files.write_json(os.path.join(folder, _METADATA), kept)
        info, _ = metadata.read_index(folder)
        if info.state != "ready":
            raise KitError(info.cause)

    def put_in_place(self, repo: Repo, command: list[str], arrival: Arrival) -> None:
        folder, fields = registry.index_folder(repo.root), metadata.load(arrival.folder).fields
        fields.update(repoPath=repo.root, storagePath=folder, branch=branch_of(repo.root))
        fields.pop("remoteUrl", None)  # registering fills it in
        if arrival.commit:
            fields["lastCommit"] = arrival.commit
        for name in metadata.FILE_NAMES:
            files.write_json(os.path.join(arrival.folder, name), fields)
        if not os.path.lexists(os.path.join(folder, ".gitignore")):
            files.write(os.path.join(folder, ".gitignore"), b"*\n")
        for name in _LOGS:
            files.remove(os.path.join(folder, name))
        move_members(arrival.folder, folder, [metadata.DATABASE, *metadata.FILE_NAMES])
        for name in _CACHES:
            shutil.rmtree(os.path.join(folder, name), ignore_errors=True)
        move_members(arrival.folder, folder, members_in(arrival.folder, self.members))
        _register(repo, command, "index", "--force", repo.root)

    def unregister(self, repo: Repo, command: list[str], root: str) -> None:
        # The command also deletes the index, so that must have gone with the checkout.
        stored = registry.entries().get(root, {}).get("storagePath")
        if isinstance(stored, str) and not os.path.exists(stored):
            _register(repo, command, "remove", "--force", root)


def _fields(repo: Repo) -> dict[str, object]:
    return metadata.load_or_nothing(registry.index_folder(repo.root))


def _register(repo: Repo, command: list[str], *arguments: str) -> None:
    env = install.variables_for(command)
    with suppress(KitError):  # a call then hears that a refresh registers the checkout
        capture.output_of(Invocation([*command, *arguments], env), repo.root, _REGISTRY_SECONDS)


SNAPSHOT = GitNexusSnapshot()
