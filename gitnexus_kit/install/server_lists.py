"""The places in which a host lists MCP servers, and the one in which the kit's entry goes."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.guard.answering.launches import expanded
from gitnexus_kit.hosts.claude import project_key
from gitnexus_kit.install import fragments, merging
from gitnexus_kit.install.editors.json_tree import KeyPath


class ServerList(NamedTuple):
    file: str  # by the host's name for it, which may be a link
    keys: KeyPath
    personal: bool = False  # the file serves all of the user's projects

    @property
    def is_toml(self) -> bool:
        return self.file.endswith(".toml")

    def entries_in(self, document: dict[str, Any]) -> dict[str, Any]:
        listed = merging.value_at(document, self.keys)
        return listed if isinstance(listed, dict) else {}


def of_checkout(repo: Repo, host: str, shared: bool) -> list[ServerList]:
    """The best place for a new entry comes first: outside the work tree, if the host has one."""
    section = fragments.load(host)["server"]
    files = [fragments.locate(repo, name) for name in section["files"]]
    lists = _existing_first(files, section["under"], section.get("perUser", False))
    if "projectsFile" in section and not shared:
        keys = ("projects", project_key(repo), section["under"])
        lists.insert(0, ServerList(expanded(section["projectsFile"], ""), keys, personal=True))
    return lists


def of_user(host: str) -> list[ServerList]:
    fragment = fragments.load(host)
    files = [expanded(name, "") for name in fragment["user"]["servers"]]
    return _existing_first(files, fragment["server"]["under"], personal=False)


def _existing_first(files: list[str], under: str, personal: bool) -> list[ServerList]:
    ordered = sorted(files, key=lambda file: not os.path.lexists(file))
    return [ServerList(file, (under,), personal) for file in ordered]
