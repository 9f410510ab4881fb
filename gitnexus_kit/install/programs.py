"""How wired files name the kit's programs."""

from __future__ import annotations

import os
from dataclasses import dataclass

from gitnexus_kit import executables, resources
from gitnexus_kit.install.hook_entries import GUARD
from gitnexus_kit.state import user

CLI = "gitnexus-kit"
GITHOOK = "gitnexus-kit-githook"
# Installed hooks name these modules, so they cannot move.
_MODULES = {GUARD: "gitnexus_kit.guard.entry", GITHOOK: "gitnexus_kit.githook"}
# To sh, an unset variable with a default. To PowerShell, one unset variable, which discards too.
_NOWHERE = "${_null-/dev/null}"


@dataclass(frozen=True)
class Programs:
    folder: str  # empty: by name from PATH, for files that get committed

    def path(self, name: str) -> str:
        if not self.folder:
            return name
        return os.path.join(self.folder, name + (".exe" if os.name == "nt" else ""))

    def for_sh(self, name: str) -> str:
        return resources.shell_word(self.path(name))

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

    def guard_command(self, *arguments: str) -> str:
        """For a host that runs sh or PowerShell, and sends the payload on stdin.

        Some hosts block on any failure, so a missing or broken kit must look like a pass.
        """
        return f"{self.run_in_sh(GUARD)} {' '.join(arguments)} 2>{_NOWHERE}; exit 0"

    def guard_command_for_any_shell(self, *arguments: str) -> str:
        """The same as one simple command, which sh, bash, zsh, fish and PowerShell read alike.

        Cursor may append the payload as a here-document, or pipe it in from the front. In a list
        of commands, the one reaches only the last and the other only the first.
        """
        run = f"{self.run_in_sh(GUARD)} {' '.join(arguments)}"
        if not self.folder:
            # A teammate on Windows has no sh on PATH, but git runs an alias in its own.
            # With no repository to enter, git stays in the folder and reads none of its settings.
            # A program git-NAME would outrank the alias, so the name is one that only we use.
            alias = f"alias.{CLI}=!unset GIT_DIR; {run} 2>/dev/null; exit 0"
            return f"git --git-dir=/dev/null -c '{alias}' {CLI}"
        if os.name == "nt":  # no fish and no here-document there
            return self.guard_command(*arguments)
        return f"""/bin/sh -c '"$0" "$@" 2>/dev/null; exit 0' {run}"""


PORTABLE = Programs("")


def on_path() -> bool:
    """Whether a name alone will still reach the kit after this command has ended."""
    from gitnexus_kit.install.environment import is_throwaway

    permanent = [folder for folder in os.get_exec_path() if not is_throwaway(folder)]
    return executables.which(GUARD, path=os.pathsep.join(permanent)) is not None
