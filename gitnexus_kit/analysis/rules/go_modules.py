"""Reads go.mod: the project's modules, their libraries, and where `replace` directives lead."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitnexus_kit.analysis.project import Project, folder_of, is_outside, join, upwards

MANIFEST = "go.mod"
_TOKEN = re.compile(r'//.*|"[^"]*"|`[^`]*`|[()]|=>|(?:(?!//|=>)[^\s()])+')


class GoMod(NamedTuple):
    address: str  # empty if the file cannot be read
    replaced: dict[str, str]  # by address: the relative path that stands in for it


def parse(source: str) -> GoMod:
    addresses = [words[0] for words in _directives(source, "module")]
    replaced = {old[0]: new[0] for old, new in _replacements(source) if new[0].startswith(".")}
    return GoMod(addresses[0] if addresses else "", replaced)


def required(source: str) -> dict[str, str]:
    """The version of each module, by its address."""
    return {words[0]: words[1] for words in _directives(source, "require") if len(words) > 1}


def libraries(source: str) -> dict[str, str]:
    """By address: the `address@version` that Go downloads for it."""
    versions = required(source)
    releases = {address: f"{address}@{version}" for address, version in versions.items()}
    for (address, *only_version), new in _replacements(source):
        if address in releases and only_version in ([], [versions[address]]):
            del releases[address]
            if len(new) > 1:  # a folder has no version
                releases[address] = "@".join(new)
    return releases


def language_version(source: str) -> str:
    return next((words[0] for words in _directives(source, "go")), "")


def _replacements(source: str) -> Iterator[tuple[list[str], list[str]]]:
    for words in _directives(source, "replace"):
        if "=>" in words[1:-1]:
            arrow = words.index("=>", 1)
            yield words[:arrow], words[arrow + 1 :]


def _directives(source: str, verb: str) -> Iterator[list[str]]:
    """The words of each line with this verb, and of each line in a block of it."""
    block: list[str] = []
    for line in source.splitlines():
        words = [each.strip('"`') for each in _TOKEN.findall(line) if not each.startswith("//")]
        if words[-1:] == ["("]:
            block = words[:1]
        elif words[:1] == [")"]:
            block = []
        else:
            words = [word for word in (*block, *words) if word not in ("(", ")")]
            if len(words) > 1 and words[0] == verb:
                yield words[1:]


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

    def folders_for(self, root: str) -> dict[str, str]:
        """By address: each module that the one in `root` finds in a folder, even outside ours."""
        go_mod = self._by_root[root]
        folders = {each.address: folder for folder, each in self._by_root.items()}
        folders |= {address: join(root, path) for address, path in go_mod.replaced.items()}
        folders[go_mod.address] = root
        return {address: folder for address, folder in folders.items() if address}

    def _known_to(self, root: str) -> dict[str, str]:
        """The folders that one go.mod itself gives an address, by that address."""
        go_mod = self._by_root[root]
        folders = {address: join(root, path) for address, path in go_mod.replaced.items()}
        folders[go_mod.address] = root
        return {key: folder for key, folder in folders.items() if key and not is_outside(folder)}
