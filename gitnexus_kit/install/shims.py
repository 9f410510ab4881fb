"""The shell text of the git hooks, from the templates in hooks/."""

from __future__ import annotations

import os
import shlex

from gitnexus_kit.install import fragments
from gitnexus_kit.install.programs import GITHOOK, Programs

SHEBANG = b"#!/bin/sh\n"
KEPT_SUFFIX = ".before-gitnexus-kit"


def block(hook: str, programs: Programs) -> str:
    text = fragments.template("hooks", "pre-commit.sh" if hook == "pre-commit" else "post.sh")
    text = text.replace("{{run}}", programs.run_in_sh(GITHOOK))
    return text.replace("{{hook}}", hook).replace("{{githook}}", programs.for_sh(GITHOOK))


def restorer(blocks: dict[str, str]) -> str:
    """Puts each block back into the hook of that name, once husky has rewritten it."""
    calls = (
        f"gitnexus_kit_restore {hook} {shlex.quote(lines)} 2>/dev/null || :\n"
        for hook, lines in blocks.items()
    )
    return fragments.template("hooks", "restore.sh") + "".join(calls)


def kept_folder(hooks_folder: str) -> str:
    """Beside the hooks folder, so that a hook in it keeps its name and its relative paths."""
    return hooks_folder + KEPT_SUFFIX


def chain(hooks_folder: str, name: str) -> bytes:
    folder = os.path.basename(kept_folder(hooks_folder))
    text = fragments.template("hooks", "chain.sh").replace("{{folder}}", f"../{folder}")
    return os.fsencode(text.replace("{{kept}}", shlex.quote(f"{folder}/{name}")))
