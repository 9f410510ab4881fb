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
    roots = set(known_checkouts.roots())
    for name in engines.MODULES:
        roots.update(engines.get(name).registered())
    repos = {}
    for root in filter(os.path.isdir, roots):
        repo = git_repo.find(root)
        if repo and repo.root == os.path.realpath(root):
            repos[repo.root] = repo
    return [repos[root] for root in sorted(repos)]


def project_of(repo: Repo) -> str:
    """The same on every machine, such as `github.com/acme/shop`. Empty without a remote."""
    return "" if repo.distrust else project_at(history.remote_address(repo))


def project_at(address: str) -> str:
    """Without the protocol, the port and any credentials."""
    bare = re.sub(r"[?#][^@]*$", "", address.strip())
    is_local = os.path.isabs(bare) or bare.startswith((".", "file:"))
    if not is_local and (match := _ADDRESS.fullmatch(bare)):
        host, path = match.groups()
        return f"{host}/{path}".lower()
    return os.path.basename(bare).removesuffix(".git")
