"""The line that a host runs for a hook."""

import subprocess

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gitnexus_kit.install.hook_entries import GUARD
from gitnexus_kit.install.programs import PORTABLE, Programs

NAMES = st.text(st.characters(codec="utf-8", exclude_characters="\0/"), min_size=1, max_size=12)


@given(NAMES | st.text(" '\"$`\\&;(){}*~#=,é\n", min_size=1, max_size=12))
@example("Pat O'Neil (work)")
def test_any_folder_reaches_sh_as_one_word(name):
    word = Programs(f"/{name}").for_sh(GUARD)
    done = subprocess.run(["sh", "-c", f"printf '[%s]' {word}"], capture_output=True, check=True)
    assert done.stdout.decode() == f"[/{name}/{GUARD}]"


@pytest.mark.parametrize("programs", [PORTABLE, Programs("C:/Users/Pat O'Neil/bin")])
def test_it_has_nothing_that_windows_powershell_refuses(programs):
    command = programs.guard_command("claude")
    assert not command.startswith(("'", '"'))  # that would be a string, not a program
    assert not any(part in command for part in ("||", "&&", ">/dev/null"))
    assert command.endswith("; exit 0")
