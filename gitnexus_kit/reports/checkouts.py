"""Every checkout that the kit or an engine's registry knows, and the project that each is of."""

from __future__ import annotations

import os
import re

from gitnexus_kit import engines
from gitnexus_kit.git import history
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import known_checkouts

_ADDRESS = re.compile(r"(?:[a-z+]+://)?(?:.*@)?([\w.-]+)(?::\d+(?=/))?[:/]+(.*?)(?:\.git)?/*", re.I)


def known() -> list[Repo]:
    roots = {*known_checkouts.roots()}
    roots.update(root for name in engines.MODULES for root in engines.get(name).registered())
    found = {root: git_repo.find(root) for root in roots if os.path.isdir(root)}
    repos = {
        repo.root: repo
        for root, repo in found.items()
        if repo and repo.root == os.path.realpath(root)
    }
    return [repos[root] for root in sorted(repos)]


def project_of(repo: Repo) -> str:
    """The same on every machine, such as `github.com/acme/shop`. Empty without a remote."""
    return "" if repo.distrust else project_at(history.remote_address(repo))


def project_at(address: str) -> str:
    """Without the protocol, the port and any credentials."""
    bare = re.sub(r"[?#][^@]*$", "", address.strip())
    found = (
        None if os.path.isabs(bare) or bare.startswith((".", "file:")) else _ADDRESS.fullmatch(bare)
    )
    return (
        f"{found[1]}/{found[2]}".lower() if found else os.path.basename(bare).removesuffix(".git")
    )
