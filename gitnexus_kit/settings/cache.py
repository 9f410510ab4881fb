"""Loads compiled settings, so that a hook never imports a YAML parser for unchanged files."""

from __future__ import annotations

import os

from gitnexus_kit import resources, text
from gitnexus_kit.model import KitError
from gitnexus_kit.settings.values import VARIABLE_PREFIX, Settings, Sources
from gitnexus_kit.state import cache, files, layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gitnexus_kit.git.repo import Repo

COMMITTED_FILE = ".gitnexus-kit.yaml"
MOST_BYTES = 256 * 1024


def load(repo: Repo) -> Settings:
    """Never fails on a user's mistake: that is told in `Settings.problems`."""
    committed = {} if repo.distrust else read_layer(repo.root, COMMITTED_FILE)
    clone = read_layer(*os.path.split(layout.CLONE_SETTINGS.of(repo)))
    variables = {key: os.environ[key] for key in os.environ if key.startswith(VARIABLE_PREFIX)}
    defaults = files.read(resources.data_file("config", "defaults.yaml"))
    sources = (defaults, committed, clone, variables)

    def compile_them() -> dict[str, Any]:
        from gitnexus_kit.settings.merge import merge

        # This happens at the first use, and after each upgrade.
        files.try_write(layout.README.of(repo), layout.readme().encode())
        return merge(*sources, layout.LAST_GOOD_SETTINGS.of(repo)).as_dict()

    # Hosts and shells may differ in their variables, and must not evict each other's entry.
    path = layout.COMPILED_SETTINGS.of(repo, files.short_key(sorted(variables.items())))
    return Settings(**cache.get(path, sources, compile_them))


def read_layer(folder: str, file_name: str) -> Sources:
    spellings = (file_name, file_name.replace(".yaml", ".yml"))
    sources: Sources = {}
    for name in files.names_in(folder):
        if name.lower() in spellings:
            path = os.path.join(folder, name)
            try:
                sources[path] = text.read_bytes(path, MOST_BYTES) or b""
            except (KitError, OSError) as error:
                sources[path] = str(error)
    return sources
