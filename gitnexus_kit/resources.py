"""Where the kit's own files and programs are."""

from __future__ import annotations

import os
import sys

_PACKAGE = os.path.dirname(os.path.abspath(__file__))


def data_file(*parts: str) -> str:
    """A file under config/, guards/ or hooks/: in the wheel's package, or in a source checkout."""
    shipped = os.path.join(_PACKAGE, "data")
    return os.path.join(shipped if os.path.isdir(shipped) else os.path.dirname(_PACKAGE), *parts)


def user_settings_file() -> str:
    """Where platformdirs puts it. A warm call imports no third-party package."""
    if sys.platform == "win32":
        top = os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
    else:
        usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.config"
        chosen = os.environ.get("XDG_CONFIG_HOME", "").strip()
        top = chosen if os.path.isabs(chosen) else os.path.expanduser(usual)
    return os.path.join(top, "gitnexus-kit", "config.yaml")


def program(name: str = "gitnexus-kit") -> str:
    """The absolute path of one of this installation's console scripts."""
    file_name = name + (".exe" if os.name == "nt" else "")
    beside_python = os.path.join(os.path.dirname(sys.executable), file_name)
    # A `pip install --user` puts the scripts elsewhere than the interpreter.
    beside_script = os.path.join(os.path.dirname(os.path.realpath(sys.argv[0])), file_name)
    # Under `python -c` there is no script, and the path would lead into the checkout.
    is_script = os.path.basename(sys.argv[0]).startswith("gitnexus-kit")
    return beside_script if is_script and os.path.exists(beside_script) else beside_python


def program_for_shell(folder: str = "") -> str:
    """What to type to run the kit, for the checkout in `folder` if the shell is elsewhere."""
    name = os.path.basename(program())
    is_on_path = any(os.path.exists(os.path.join(place, name)) for place in os.get_exec_path())
    command = "gitnexus-kit" if is_on_path else shell_word(program())
    return f"{command} -C {shell_word(folder)}" if folder else command


def shell_word(path: str) -> str:
    """Only odd characters are quoted: PowerShell takes a wholly quoted path for a string."""
    import re  # guard/triage.py imports this module

    pieces = path.replace(os.sep, "/").split("'")
    return '"\'"'.join(re.sub(r"[^\w/:.-]+", r"'\g<0>'", piece) for piece in pieces)
