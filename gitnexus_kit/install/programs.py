"""How wired files name the kit's programs."""

from __future__ import annotations

import os
import shlex
import shutil
from dataclasses import dataclass

from gitnexus_kit.install.hook_entries import GUARD
from gitnexus_kit.state import user

CLI = "gitnexus-kit"
GITHOOK = "gitnexus-kit-githook"
# Installed hooks name these modules, so they cannot move.
_MODULES = {GUARD: "gitnexus_kit.guard.entry", GITHOOK: "gitnexus_kit.githook"}


@dataclass(frozen=True)
class Programs:
    folder: str  # empty: by name from PATH, for files that get committed

    def path(self, name: str) -> str:
        if not self.folder:
            return name
        return os.path.join(self.folder, name + (".exe" if os.name == "nt" else ""))

    def for_sh(self, name: str) -> str:
        return shlex.quote(self.path(name).replace(os.sep, "/"))

    def run_in_sh(self, name: str) -> str:
        """The words that start a hook's program.

        In a virtual environment they go past its console script: the one that pip before 25.2
        writes imports `re`, which costs as much as the rest of a call, and heeds PYTHONPATH.
        """
        is_venv = os.path.exists(os.path.join(self.folder, os.pardir, "pyvenv.cfg"))
        is_kept_copy = self.folder == user.data_path("environment", "bin")  # maybe not made yet
        if os.name == "nt" or not self.folder or not (is_venv or is_kept_copy):
            return self.for_sh(name)
        return f"{self.for_sh('python')} -Ic 'from {_MODULES[name]} import main; main() # {name}'"

    def guard_in_sh(self, *arguments: str) -> str:
        """Some hosts block on any failure, so a missing or broken kit must look like a pass."""
        return f"{self.run_in_sh(GUARD)} {' '.join(arguments)} 2>/dev/null || true"

    def guard_in_powershell(self, *arguments: str) -> str:
        quoted = self.path(GUARD).replace("'", "''")
        return f"try {{ & '{quoted}' {' '.join(arguments)} 2>$null }} catch {{}}; exit 0"


PORTABLE = Programs("")


def on_path() -> bool:
    """Whether a name alone will still reach the kit after this command has ended."""
    from gitnexus_kit.install.environment import is_throwaway

    lasting = [folder for folder in os.get_exec_path() if not is_throwaway(folder)]
    return shutil.which(GUARD, path=os.pathsep.join(lasting)) is not None
