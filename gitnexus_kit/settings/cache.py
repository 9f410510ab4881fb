"""Loads compiled settings, so that a hook never imports a YAML parser for unchanged files."""

from __future__ import annotations

import os

from gitnexus_kit import __version__, resources, text
from gitnexus_kit.model import KitError
from gitnexus_kit.settings.values import Settings
from gitnexus_kit.state import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.git.repo import Repo

    # A layer's files by path: their bytes, or the reason why they cannot be read.
    Sources = dict[str, bytes | str]

COMMITTED_FILE = ".gitnexus-kit.yaml"
CLONE_FILE = "config.yaml"
VARIABLE_PREFIX = "GITNEXUS_KIT_"
MOST_BYTES = 256 * 1024


def load(repo: Repo) -> Settings:
    """Never fails on a user's mistake: that is told in `Settings.problems`."""
    committed = {} if repo.distrust else _read_layer(repo.root, COMMITTED_FILE)
    clone = _read_layer(repo.clone_state(), CLONE_FILE)
    variables = {key: os.environ[key] for key in os.environ if key.startswith(VARIABLE_PREFIX)}
    defaults = files.read(resources.data_file("config", "defaults.yaml"))
    key = (__version__, defaults, committed, clone, variables)
    # Hosts and shells may differ in their variables, and must not evict each other's entry.
    path = repo.state("settings", files.short_key(sorted(variables.items())))
    cached = files.unpack(files.read(path))
    if cached and cached[0] == key:
        return Settings(**cached[1])

    from gitnexus_kit.settings.merge import merge

    settings = merge(defaults, committed, clone, variables, repo.state("settings", "last-good"))
    files.try_write(path, files.pack((key, settings.as_dict())))
    return settings


def _read_layer(folder: str, file_name: str) -> Sources:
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
