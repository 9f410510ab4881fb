"""The kit's checker for Go. Its source is in gotypes/, and the user's own Go builds it."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from typing import NamedTuple

from gitnexus_kit import executables
from gitnexus_kit.git import commands
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files

NAME = "go/types"
# What keeps the `go` command from fetching anything.
OFFLINE = {"GOPROXY": "off", "GONOPROXY": "none", "GOSUMDB": "off", "GOTOOLCHAIN": "local"}

_SOURCE = os.path.join(os.path.dirname(__file__), "gotypes")
_MOST_BUILD_SECONDS = 300
_RELEASE = re.compile(r"1\.(\d+)")


class Toolchain(NamedTuple):
    root: str
    version: str  # such as `go1.26.3`
    module_cache: str

    def can_read(self, language_version: str) -> bool:
        own, needed = _RELEASE.search(self.version), _RELEASE.match(language_version)
        return not (own and needed) or int(own[1]) >= int(needed[1])


class Built(NamedTuple):
    executable: str
    toolchain: Toolchain


def find() -> Built | None:
    """None also after Go was replaced: an older checker may misread its standard library."""
    executable = _executable()
    record = files.read_fields(_record_of(executable), dict.fromkeys(Toolchain._fields, ""))
    toolchain = Toolchain(**record)
    if not (toolchain.root and os.path.isfile(executable)):
        return None
    return (
        Built(executable, toolchain) if toolchain.version == _version_in(toolchain.root) else None
    )


def is_due() -> bool:
    """Whether Go is on PATH, and the checker was not built with that Go."""
    try:
        return find() != Built(_executable(), _toolchain_on_path())
    except KitError:
        return False  # `doctor` and the search for broken uses say what is missing


def provide(report: Callable[[str], None]) -> None:
    """Builds it. The kit works without it, so a failure is only reported."""
    try:
        _build(report)
    except (KitError, OSError) as error:
        report(
            f"The checker for Go was not built: {error}. A changed type in Go is not checked "
            "until `gitnexus-kit init` has built it."
        )


def _build(report: Callable[[str], None]) -> None:
    from filelock import FileLock  # a hook only looks for the program

    toolchain, executable = _toolchain_on_path(), _executable()
    os.makedirs(os.path.dirname(executable), exist_ok=True)
    with FileLock(f"{executable}.lock"):
        if find() == Built(executable, toolchain):
            return
        report(f"Building the checker for Go with {toolchain.version}. Nothing is downloaded.")
        files.remove(_record_of(executable))
        # The user's settings for `go` may be for another machine, or for a workspace.
        plain = {"GOENV": "off", "GOFLAGS": "", "GOOS": "", "GOARCH": "", "GOWORK": "off"}
        _go(
            "build", "-buildvcs=false", "-o", executable, **plain, GO111MODULE="on", CGO_ENABLED="0"
        )
        files.write_json(_record_of(executable), toolchain._asdict())


def _toolchain_on_path() -> Toolchain:
    told = json.loads(_go("env", "-json", "GOROOT", "GOMODCACHE"))
    return Toolchain(told["GOROOT"], _version_in(told["GOROOT"]), told["GOMODCACHE"])


def _go(*arguments: str, **variables: str) -> str:
    import subprocess  # a hook only looks for the program

    go = executables.which("go")
    if go is None:
        raise KitError("`go` was not found")
    try:
        done = subprocess.run(
            [go, *arguments],
            cwd=_SOURCE,
            env={**commands.clean_environment(), **OFFLINE, **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_MOST_BUILD_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise KitError(f"`go` did not run to its end: {error}") from None
    if done.returncode:
        said = " ".join(done.stderr.splitlines()[:2]).rstrip(".")
        raise KitError(f"it takes Go 1.21 or later, and `go` said: {said}")
    return done.stdout


def _version_in(root: str) -> str:
    return files.read(os.path.join(root, "VERSION")).decode(errors="replace").partition("\n")[0]


def _executable() -> str:
    """Its folder is named after its source, so another version of the kit builds its own."""
    from gitnexus_kit.state import user  # platformdirs is slow to import, and only this needs it

    source = [files.read(os.path.join(_SOURCE, name)) for name in sorted(files.names_in(_SOURCE))]
    name = "gotypes.exe" if os.name == "nt" else "gotypes"
    return user.cache_path("engines", f"gotypes-{files.short_key(*source)}", name)


def _record_of(executable: str) -> str:
    return os.path.join(os.path.dirname(executable), "toolchain.json")
