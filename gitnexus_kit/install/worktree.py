"""Wires a new worktree as its clone is wired. The post-checkout hook runs this module."""

from __future__ import annotations

import json
import os
import sys

from gitnexus_kit import engines, settings
from gitnexus_kit.engines import commands
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import fragments, lock, plan, record
from gitnexus_kit.install.record import InstallRecord

_WAIT_SECONDS = 30


def wire(repo: Repo) -> list[str]:
    """Gives the lines to show. It changes no tracked file, and adds no server for all projects."""
    with lock.held(repo, _WAIT_SECONDS):
        sibling = next(filter(None, map(record.load, record.other_wired_checkouts(repo))), None)
        if sibling is None or os.path.exists(record.path_of(repo)):
            return []
        choices = InstallRecord(
            programs=sibling.programs,
            hosts=[
                host for host in sibling.hosts if not fragments.load(host)["server"].get("perUser")
            ],
            engines=sibling.engines,
        )
        current = settings.load(repo)
        engine_commands = {
            name: commands.find(repo, engines.get(name), current) for name in sibling.engines
        }
        space = plan.install(repo, current, choices, engine_commands, consent=lambda path: False)
        space.apply()
    return space.notes


if __name__ == "__main__":
    if checkout := git_repo.find(sys.argv[1]):
        print(json.dumps(wire(checkout)))
