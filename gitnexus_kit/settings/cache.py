"""Loads compiled settings, so that a hook never imports a YAML parser for unchanged files."""

from __future__ import annotations

import os
from typing import Any

from gitnexus_kit import resources, text
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.settings.values import VARIABLE_PREFIX, Settings, Sources
from gitnexus_kit.state import file_cache, files, layout

COMMITTED_FILE = ".gitnexus-kit.yaml"
MOST_BYTES = 256 * 1024
# Where a project teaches an engine more extensions; see languages.py.
LANGUAGE_FILES = {
    "graphify": ".graphifyrc",
    "code-review-graph": ".code-review-graph/languages.toml",
}


def load(repo: Repo | None) -> Settings:
    """Never fails on a user's mistake: that is told in `Settings.problems`."""
    layers = {"user": read_layer(*os.path.split(resources.user_settings_file()))}
    if repo:
        layers["committed"] = {} if repo.distrust else read_layer(repo.root, COMMITTED_FILE)
        layers["clone"] = read_layer(*os.path.split(layout.CLONE_SETTINGS.of(repo)))
    variables = {key: os.environ[key] for key in os.environ if key.startswith(VARIABLE_PREFIX)}
    defaults = files.read(resources.data_file("config", "defaults.yaml"))
    languages = _language_files(repo)

    def compile_them() -> dict[str, Any]:
        from gitnexus_kit.settings import merge  # it imports PyYAML

        if repo:
            merge.tidy_state_folder(repo)
        return merge.merge(defaults, layers, variables, languages, repo)._asdict()

    if repo is None:
        return Settings(**compile_them())
    # Hosts and shells may differ in their variables, and must not evict each other's entry.
    path = layout.COMPILED_SETTINGS.of(repo, files.short_key(sorted(variables.items())))
    sources = (defaults, layers, variables, languages, files.read(layout.APPROVALS.of(repo)))
    return Settings(**file_cache.get(path, sources, compile_them))


def _language_files(repo: Repo | None) -> dict[str, bytes]:
    if repo is None or repo.distrust:
        return {}
    contents = {}
    for engine, name in LANGUAGE_FILES.items():
        try:
            contents[engine] = text.read_bytes(repo.path(name), MOST_BYTES) or b""
        except (KitError, OSError):
            continue  # a refresh names a file that the engine cannot read
    return contents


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
