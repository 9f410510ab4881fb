"""The project's Go modules, and the folders that their `replace` directives lead to."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitnexus_kit.analysis.project import Project, folder_of, is_outside, join, upwards

MANIFEST = "go.mod"
_COMMENT = re.compile(r"//.*")
_ADDRESS = re.compile(r"^[ \t]*module\b[\s(\"`]+([^\s\"`)]+)", re.MULTILINE)


class GoMod(NamedTuple):
    address: str  # empty if the file cannot be read
    replaced: dict[str, str]  # by address: the relative path that stands in for it


def parse(source: str) -> GoMod:
    code = _COMMENT.sub("", "\n".join(source.splitlines()))
    replaced = {}
    for line in code.splitlines():
        old, _, new = line.replace('"', " ").partition("=>")
        words = [word for word in old.split() if word != "replace"]
        if words and new.strip().startswith("."):
            replaced[words[0]] = new.strip()
    address = _ADDRESS.search(code)
    return GoMod(address[1] if address else "", replaced)


class Modules:
    def __init__(self, project: Project) -> None:
        paths = project.manifests(MANIFEST)
        self._by_root = {folder_of(path): parse(project.text(path)) for path in paths}
        self.has_damaged_manifest = not all(each.address for each in self._by_root.values())

    def root_of(self, path: str) -> str | None:
        """The folder of the module that a file belongs to."""
        return next((each for each in upwards(folder_of(path)) if each in self._by_root), None)

    def addresses_of(self, root: str) -> list[str]:
        """All by which some module can import the one in this folder."""
        addresses = []
        for importer in self._by_root:
            addresses += [key for key, folder in self._known_to(importer).items() if folder == root]
        return addresses

    def folders_of(self, package: str, own_root: str | None) -> list[str]:
        """Where an import path may lead, from a file of the module in `own_root`."""
        known = self._known_to(own_root) if own_root is not None else {}
        for address in upwards(package):  # the longest address that it starts with
            roots = [root for root, each in self._by_root.items() if each.address == address]
            if address in known:
                roots = [known[address]]
            if roots and address:
                return [join(root, package[len(address) :].lstrip("/")) for root in roots]
        return []

    def _known_to(self, root: str) -> dict[str, str]:
        """The folders that one go.mod itself gives an address, by that address."""
        go_mod = self._by_root[root]
        folders = {address: join(root, path) for address, path in go_mod.replaced.items()}
        folders[go_mod.address] = root
        return {key: folder for key, folder in folders.items() if key and not is_outside(folder)}
