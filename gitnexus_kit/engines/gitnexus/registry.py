"""Where GitNexus keeps an index, and which checkout its server picks for a call."""

from __future__ import annotations

import json
import os
import re

from gitnexus_kit.engines.base import Target, Variables, with_home
from gitnexus_kit.state import files

STORAGE_VARIABLES = ("GITNEXUS_STORAGE_PATH", "GITNEXUS_STORAGE_ROOT")


def path(variables: Variables = os.environ) -> str:
    home = variables.get("GITNEXUS_HOME") or os.path.join(with_home("~", variables), ".gitnexus")
    return os.path.join(home, "registry.json")


def entries(variables: Variables = os.environ) -> dict[str, dict[str, object]]:
    """The registered checkouts by real path."""
    data = files.read(path(variables))
    try:
        listed = json.loads(data) if data else []
    except (ValueError, RecursionError):
        return {}
    if not isinstance(listed, list):
        return {}
    by_root = {}
    for entry in listed:
        if isinstance(entry, dict) and isinstance(entry.get("path"), str):
            by_root[os.path.realpath(entry["path"])] = entry
    return by_root


def index_folder(root: str, variables: Variables = os.environ) -> str:
    if folder := variables.get("GITNEXUS_STORAGE_PATH"):
        return folder
    if storage_root := variables.get("GITNEXUS_STORAGE_ROOT"):
        return os.path.join(storage_root, _slot_name(root))
    registered = entries(variables).get(root, {}).get("storagePath")
    return registered if isinstance(registered, str) else os.path.join(root, ".gitnexus")


def target(wanted: str, server_dir: str, variables: Variables) -> Target:
    names = {root: str(entry.get("name", "")).lower() for root, entry in entries(variables).items()}
    if not wanted:
        return Target(root=_pick(list(names), server_dir))
    as_path = os.path.realpath(os.path.join(server_dir, wanted)) if "\0" not in wanted else ""
    same_name = [root for root, name in names.items() if name == wanted.lower()]
    if as_path in names and not same_name:
        return Target(root=as_path, named="by path")
    similar = [root for root, name in names.items() if wanted.lower() in name]
    return Target(root=_pick(same_name or similar, server_dir), named="by name")


def _pick(roots: list[str], server_dir: str) -> str | None:
    if len(roots) == 1:
        return roots[0]
    inside = os.path.join(os.path.realpath(server_dir), "")
    containing = [root for root in roots if inside.startswith(os.path.join(root, ""))]
    return max(containing, key=len, default=None)


def _slot_name(root: str) -> str:
    import hashlib  # a warm call hashes nothing

    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "-", os.path.basename(root))
    digest = hashlib.sha256(os.fsencode(os.path.normcase(root))).hexdigest()
    return f"{name[:80].rstrip(' .') or 'repository'}-{digest[:12]}"
