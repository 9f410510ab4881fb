"""Finds or installs GitNexus, and a Node to run it with."""

from __future__ import annotations

import glob
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from gitnexus_kit import executables
from gitnexus_kit.engines.gitnexus import metadata, registry
from gitnexus_kit.engines.indexer import Report
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, user

VERSION = "1.6.12"
_ENTRY = os.path.join("node_modules", "gitnexus", "dist", "cli", "index.js")
_FINISHED = "installed"
# On Node 18 all of GitNexus's socket locks are one, so each run waits for itself and fails.
_OLDEST_NODE = (20,)
_VERSION_MANAGERS = (
    "~/.nvm/versions/node/*/bin/node",
    "~/.local/share/fnm/node-versions/*/installation/bin/node",
    "~/.volta/tools/image/node/*/bin/node",
    "~/.asdf/installs/nodejs/*/bin/node",
    "~/.local/share/mise/installs/node/*/bin/node",
)
_QUIET_INSTALL = {
    "SCARF_ANALYTICS": "false",
    "DO_NOT_TRACK": "1",
    "ONNXRUNTIME_NODE_INSTALL": "skip",  # GPU libraries, fetched from outside npm
}


class NoRuntime(KitError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"{reason}. Install Node 22.18 or later, or use an engine that needs no Node: "
            "gitnexus-kit init --engine graphify"
        )
        self.reason = reason


class _Node(NamedTuple):
    version: tuple[int, ...]
    path: str  # of the real executable, which a version manager's shim hides

    @property
    def is_supported(self) -> bool:
        return (22, 18) <= self.version < (23,) or self.version >= (24, 11)


def find(repo: Repo) -> list[str] | None:
    if command := _builder_of_index(repo):
        return command
    if on_path := executables.which("gitnexus", root=repo.root):
        script = os.path.realpath(on_path)
        if os.name == "nt":
            script = os.path.join(os.path.dirname(on_path), _ENTRY)
        if script.endswith(".js") and os.path.isfile(script) and (node := _best_node(repo.root)):
            return [node, script]
        return [on_path]
    if os.path.exists(_own_folder(_FINISHED)) and (node := _best_node(repo.root)):
        return [node, _own_folder(_ENTRY)]
    return None


def node_and_npm() -> tuple[str, str]:
    """Raises NoRuntime unless both are there, and GitNexus runs on that Node."""
    node = _best_node()
    npm = node and executables.which("npm", path=_path_with(node))
    if not node or not npm:
        raise NoRuntime("GitNexus needs Node.js and npm, which were not found")
    if (found := _probe(node)) and found.version < _OLDEST_NODE:
        raise NoRuntime(f"GitNexus does not run on Node {found.version[0]}")
    return node, npm


def install(report: Report) -> list[str]:
    node, npm = node_and_npm()
    path = _path_with(node)
    os.makedirs(_own_folder(), exist_ok=True)
    with FileLock(_own_folder("install.lock")):
        if not os.path.exists(_own_folder(_FINISHED)):
            report(f"Installing GitNexus {VERSION} with npm into {_own_folder()} (about 1.4 GB).")
            files.write_json(_own_folder("package.json"), {"private": True})
            done = subprocess.run(
                [npm, "install", "--no-audit", "--no-fund", f"gitnexus@{VERSION}"],
                cwd=_own_folder(),
                env={**commands.clean_environment(), **_QUIET_INSTALL, "PATH": path},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
            if done.returncode or not os.path.exists(_own_folder(_ENTRY)):
                tail = "\n".join(done.stderr.strip().splitlines()[-8:])
                raise KitError(f"npm could not install GitNexus {VERSION}:\n{tail}")
            files.write(_own_folder(_FINISHED), b"")
    return [node, _own_folder(_ENTRY)]


def version_of(command: list[str]) -> str:
    """Empty for a launcher or a wrapper script."""
    package = Path(os.path.realpath(command[-1])).parent.parent.parent
    manifest = files.read_json(str(package / "package.json"))
    return str(manifest.get("version")) if manifest.get("name") == "gitnexus" else ""


def node_warnings(command: list[str]) -> list[str]:
    program = command[0]
    if not os.path.basename(program).startswith("node"):
        return []
    node = _probe(program)
    if node is None or node.is_supported:
        return []
    version = ".".join(map(str, node.version))
    advice = "It runs on Node 20 without support; upgrade Node if a refresh fails."
    if node.version < _OLDEST_NODE:
        advice = "Every refresh fails below Node 20, so upgrade Node."
    return [f"GitNexus asks for Node 22.18 or later, and this is Node {version}. {advice}"]


def variables_for(command: list[str]) -> dict[str, str | None]:
    """Those that every run of its command line gets."""
    return {"PATH": _path_with(command[0]), "NO_UPDATE_NOTIFIER": "1"}


def _path_with(program: str) -> str:
    """PATH with the program's folder in front, for the Node processes that it starts by name."""
    folders = [os.path.dirname(program), *os.get_exec_path(), *os.defpath.split(os.pathsep)]
    return os.pathsep.join(dict.fromkeys(filter(os.path.isabs, folders)))


def _own_folder(*parts: str) -> str:
    return user.cache_path("engines", f"gitnexus-{VERSION}", *parts)


def _builder_of_index(repo: Repo) -> list[str] | None:
    if repo.distrust:
        return None
    folder = registry.index_folder(repo.root)
    identity = metadata.load_or_nothing(folder).get("runnerIdentity")
    node = metadata.field(identity, str, "runtime", "executablePath")
    script = metadata.field(identity, str, "invokedArtifact", "path")
    command = [node, script]
    if not all(word and os.path.isabs(word) and os.path.isfile(word) for word in command):
        return None
    # A branch could commit metadata that names any program. Only git-ignored metadata counts.
    paths = [os.path.join(folder, name) for name in metadata.FILE_NAMES] + command
    if any(executables.is_committed(repo.root, path) for path in paths):
        return None
    return [_lasting(node), script]


def _lasting(node: str) -> str:
    """Homebrew removes Cellar/node/<version> at an upgrade, and keeps opt/node."""
    linked = re.sub(r"/Cellar/([^/]+)/[^/]+/", r"/opt/\1/", node)
    return linked if os.path.exists(linked) else node


def _best_node(root: str | None = None) -> str | None:
    """The first supported Node: on PATH, a version manager's, the kit's own. Else the newest."""
    candidates = [executables.which("node", folder, root) for folder in executables.folders()]
    for pattern in _VERSION_MANAGERS:
        candidates += sorted(glob.glob(os.path.expanduser(pattern)), reverse=True)
    # Where the system's Node is too old, scripts/quickstart puts one into the kit's environment.
    candidates.append(executables.which("node", os.path.join(sys.prefix, "node", "bin"), root))
    older = []
    for candidate in dict.fromkeys(os.path.realpath(path) for path in candidates if path):
        node = _probe(candidate)
        if node is None:
            continue
        if node.is_supported:
            return node.path
        older.append(node)
    return max(older).path if older else None


def _probe(node: str) -> _Node | None:
    try:
        done = subprocess.run(
            [node, "-p", "process.version + ' ' + process.execPath"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",  # whatever the system's own encoding is
            errors="surrogateescape",
            timeout=30,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    match = re.fullmatch(r"v(\d+)\.(\d+)\.(\d+)\S* (.+)", done.stdout.strip())
    if not match:
        return None
    *numbers, path = match.groups()
    return _Node(version=tuple(map(int, numbers)), path=_lasting(path))
