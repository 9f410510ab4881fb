"""The options that a branch can give GitNexus in .gitnexusrc."""

from __future__ import annotations

import json
import os
from typing import Any

from gitnexus_kit import text
from gitnexus_kit.engines.gitnexus import metadata
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.trust import engine_files

NAME = engine_files.RC_FILE
DEFAULT_KILOBYTES = metadata.DEFAULT_MAX_FILE_BYTES // 1024
_SHAPING = ("maxFileSize", "pdg", "fetchWrappers", "springActuator")
_MOST_BATCH = 1024


def read(repo: Repo) -> dict[str, Any]:
    return parse(text.read_bytes(repo.path(NAME), 1024 * 1024))


def shaping_options(repo: Repo) -> str:
    """Those that decide what the graph holds, as a text to compare. Empty for none."""
    try:
        rc = read(repo)
    except KitError:
        return ""  # the run names the mistake
    chosen = {key: rc[key] for key in _SHAPING if rc.get(key)}
    if engine_files.size_limit(repo, rc, DEFAULT_KILOBYTES):
        chosen.pop("maxFileSize", None)
    return json.dumps(chosen) if chosen else ""


def parse(data: bytes | None) -> dict[str, Any]:
    if data and b"\0" in data[:4]:
        raise KitError(f"{NAME} is saved as UTF-16, which GitNexus cannot read; save it as UTF-8")
    try:
        rc = json.loads(data) if data and data.strip() else {}
        return {**rc, **rc.get("analyze", {})}
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise KitError(f".gitnexusrc is not a valid JSON object: {error}") from None


def capping_flags(repo: Repo) -> list[str]:
    """Flags that win over numbers with which the file could exhaust the machine."""
    rc, cores = read(repo), os.cpu_count() or 1
    limits = (
        ("workers", "--workers", cores),
        ("embeddingThreads", "--embedding-threads", cores),
        ("embeddingBatchSize", "--embedding-batch-size", _MOST_BATCH),
        ("embeddingSubBatchSize", "--embedding-sub-batch-size", _MOST_BATCH),
    )
    flags = []
    for key, flag, most in limits:
        if key in rc and str(rc[key]).strip() not in map(str, range(most + 1)):
            flags += [flag, str(most)]
    return flags
