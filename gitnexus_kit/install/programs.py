"""How wired files name the kit's programs."""

from __future__ import annotations

import os
import shlex
import shutil
from dataclasses import dataclass

from gitnexus_kit.install.hook_entries import GUARD

CLI = "gitnexus-kit"
GITHOOK = "gitnexus-kit-githook"


@dataclass(frozen=True)
class Programs:
    folder: str  # empty: by name from PATH, for files that get committed

    def path(self, name: str) -> str:
        if not self.folder:
            return name
        return os.path.join(self.folder, name + (".exe" if os.name == "nt" else ""))

    def for_sh(self, name: str) -> str:
        return shlex.quote(self.path(name).replace(os.sep, "/"))

    def guard_in_sh(self, *arguments: str) -> str:
        """Some hosts block on any failure, so a missing or broken kit must look like a pass."""
        return f"{self.for_sh(GUARD)} {' '.join(arguments)} 2>/dev/null || true"

    def guard_in_powershell(self, *arguments: str) -> str:
        quoted = self.path(GUARD).replace("'", "''")
        return f"try {{ & '{quoted}' {' '.join(arguments)} 2>$null }} catch {{}}; exit 0"


PORTABLE = Programs("")


def on_path() -> bool:
    """Whether a name alone will still reach the kit after this command has ended."""
    from gitnexus_kit.install.environment import is_throwaway

    lasting = [folder for folder in os.get_exec_path() if not is_throwaway(folder)]
    return shutil.which(GUARD, path=os.pathsep.join(lasting)) is not None
