"""The `gitnexus:*` scripts in package.json."""

from __future__ import annotations

import os
from functools import partial
from typing import Any

from gitnexus_kit.install.merging import Values, Wish, value_at
from gitnexus_kit.install.workspace import Workspace

FILE_NAME = "package.json"
SCRIPTS = {
    "gitnexus:status": "gitnexus-kit status",
    "gitnexus:refresh": "gitnexus-kit refresh",
    "gitnexus:full": "gitnexus-kit refresh --full",
    "gitnexus:pdg": "gitnexus-kit refresh --pdg",
    "gitnexus:full-pdg": "gitnexus-kit refresh --full --pdg",
}


def wire(space: Workspace) -> None:
    path = space.repo.path(FILE_NAME)
    if os.path.exists(path):
        space.merge(path, Wish(values=[partial(_free_scripts, space)]))


def _free_scripts(space: Workspace, manifest: dict[str, Any]) -> Values:
    values: Values = {}
    for name, command in SCRIPTS.items():
        if value_at(manifest, ("scripts", name)) in (None, command):
            values["scripts", name] = command
        else:
            space.say(f"Kept your own {name} script in {FILE_NAME}.")
    return values
