"""The environment that every test runs in."""

import contextlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

import psutil

from tests.support.tools import TOOLS

# For the few tests that install packages, and so need the caller's package settings.
OUTER_ENVIRONMENT = dict(os.environ)

# The tools' Node comes first, since the system's may be too old.
_NODE = shutil.which("node", path=(TOOLS / "node/bin").resolve()) or shutil.which("node")
_SYSTEM_PATH = [
    str(Path(found).parent) for found in (_NODE, shutil.which("git"), shutil.which("sh")) if found
]
# GitNexus takes many seconds to fingerprint its own install, so tests share the result.
_IDENTITY_CACHE = Path(tempfile.gettempdir()).resolve() / f"gitnexus-kit-tests-{Path.home().name}"
_WINDOWS_NEEDS = ("SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "TEMP", "TMP")


def clean_variables(home):
    home.mkdir(parents=True, exist_ok=True)
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n[gc]\nauto = 0\n"
    )
    _IDENTITY_CACHE.mkdir(mode=0o700, exist_ok=True)
    path = [str(Path(sys.executable).parent), *_SYSTEM_PATH, "/usr/bin", "/bin"]
    on_windows = {
        **{name: OUTER_ENVIRONMENT[name] for name in _WINDOWS_NEEDS if name in OUTER_ENVIRONMENT},
        "USERPROFILE": str(home),
        "APPDATA": str(home / "AppData/Roaming"),
        "LOCALAPPDATA": str(home / "AppData/Local"),
    }
    return {
        **(on_windows if os.name == "nt" else {}),
        "HOME": str(home),
        "PATH": os.pathsep.join(dict.fromkeys(path)),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "DO_NOT_TRACK": "1",
        "SCARF_ANALYTICS": "false",
        "NO_UPDATE_NOTIFIER": "1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
        "npm_config_offline": "true",
        "HF_ENDPOINT": "offline:",  # no scheme that opens a socket
        "HF_MAX_ATTEMPTS": "1",
        "GITNEXUS_LBUG_EXTENSION_INSTALL": "load-only",
        "GITNEXUS_KIT_ASIDE_TIMEOUT_SECONDS": "60",  # a busy machine outlasts the default
        "GITNEXUS_TYPESCRIPT": str(TOOLS / "typescript"),
        "GOCACHE": str(TOOLS / "go-cache"),  # or each build of the checker compiles Go's library
        "GITNEXUS_MEMORY": "off",
        "GITNEXUS_INVOCATION": "gitnexus",
        "GITNEXUS_ANALYZER_IDENTITY_CACHE_DIR": str(_IDENTITY_CACHE),
        "GITNEXUS_ANALYZER_IDENTITY_IN_PROCESS_GUARDS": "1",
        "GITNEXUS_WORKER_READY_TIMEOUT_MS": "120000",
    }


def workers_under(folder):
    """The ids of the background workers that serve repositories under a test's folder."""
    found = []
    for process in psutil.process_iter(["cmdline"]):
        words = process.info["cmdline"] or []
        mine = any(word.startswith(f"{folder}{os.sep}") for word in words)
        if mine and "gitnexus_kit.refresh.worker" in words:
            found.append(process.pid)
    return found


def end_workers(folder):
    for pid in workers_under(folder):
        with contextlib.suppress(psutil.NoSuchProcess):
            psutil.Process(pid).kill()
