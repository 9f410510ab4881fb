"""The files that decide where GitNexus leads an import. An incremental run overlooks them."""

from __future__ import annotations

import hashlib
import json
import os
import posixpath
import re

from gitnexus_kit.engines.gitnexus import rc_file
from gitnexus_kit.engines.gitnexus.engine import ENGINE
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.text import read_source

_MANIFEST_KEYS = {
    "package.json": ("name", "main", "module", "types", "exports", "imports", "workspaces"),
    "composer.json": ("autoload", "autoload-dev"),
}
_BUILD_SCRIPTS = ("Package.swift", "build.zig")
_EXTENDS = re.compile(r'"extends"\s*:\s*(\[[^\]]*\]|"[^"]*")')


def digests(repo: Repo, indexed: list[str]) -> dict[str, str]:
    by_path: dict[str, str] = {}
    waiting = [path for path in indexed if _resolves(posixpath.basename(path))]
    while waiting:
        path = waiting.pop()
        if path not in by_path and os.path.isfile(repo.path(path)):
            content = read_source(repo.path(path)) or b""
            by_path[path] = digest_of(path, content)
            if posixpath.basename(path) not in _MANIFEST_KEYS:
                waiting += _extended_by(path, content)
    return {**by_path, rc_file.NAME: rc_file.shaping_options(repo)}


def digest_of(path: str, content: bytes) -> str:
    return hashlib.sha256(_what_resolves(posixpath.basename(path), content)).hexdigest()


def _resolves(name: str) -> bool:
    return ENGINE.is_manifest(name) or ENGINE.holds_import_settings(name) or name in _BUILD_SCRIPTS


def _extended_by(path: str, content: bytes) -> list[str]:
    """The files inside the checkout that a tsconfig builds on."""
    match = _EXTENDS.search(content.decode(errors="replace"))
    if not match:
        return []
    bases = []
    for name in re.findall(r'"(\.[^"\0]*)"', match[1]):
        base = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
        if not base.startswith(".."):
            bases.append(base.removesuffix(".json") + ".json")
    return bases


def _what_resolves(name: str, content: bytes) -> bytes:
    """Leaves out versions and scripts, so that a dependency bump costs no full rebuild."""
    if name == "go.mod":
        return b"\n".join(line for line in content.splitlines() if line.startswith(b"module"))
    if name == "pnpm-workspace.yaml":
        return _workspace_members(content)
    try:
        keys = _MANIFEST_KEYS[name]
        manifest = json.loads(content)
        return json.dumps([manifest.get(key) for key in keys]).encode()
    except (KeyError, ValueError, AttributeError, RecursionError):
        return content


def _workspace_members(content: bytes) -> bytes:
    """The rest of that file pins versions and sets pnpm's options."""
    import yaml  # few projects have the file, and a call with drift imports this module

    try:
        patterns = yaml.safe_load(content).get("packages", [])
        return json.dumps([each for each in patterns if isinstance(each, str)]).encode()
    except (AttributeError, TypeError, ValueError, yaml.YAMLError, RecursionError):
        return content
