"""Asks Codex whether the kit's hooks are approved. It skips the others without a word."""

from __future__ import annotations

from gitnexus_kit import __version__, executables
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install.doctor import processes
from gitnexus_kit.install.doctor.check import Check, failed, passed, skipped
from gitnexus_kit.install.hook_entries import commands
from gitnexus_kit.model import KitError
from gitnexus_kit.text import count

_NAME = "codex approval"


def approval(repo: Repo) -> Check:
    program = executables.which("codex", root=repo.root)
    if program is None:
        return skipped(_NAME, "codex is not on PATH")
    try:
        with processes.conversation([program, "app-server"], repo.root, {}) as request:
            request("initialize", {"clientInfo": {"name": "gitnexus-kit", "version": __version__}})
            listing = request("hooks/list", {"cwds": [repo.root]})
        hooks = []
        for place in listing["data"]:
            hooks += [hook for hook in place["hooks"] if commands(hook)]
    except (KitError, KeyError, TypeError) as error:
        return skipped(_NAME, f"Codex did not list its hooks: {error}")
    if not hooks:
        fix = "start Codex here and trust the project, then approve the hooks with /hooks"
        if repo.git_dir != repo.common_dir:
            fix = f"run `gitnexus-kit init --host codex` in the main checkout; {fix}"
        return failed(_NAME, "Codex does not load the kit's hooks", fix)
    waiting = [
        hook
        for hook in hooks
        if hook.get("trustStatus") not in ("trusted", "managed") or hook.get("enabled") is False
    ]
    if waiting:
        detail = f"Codex skips {len(waiting)} of the kit's {count(len(hooks), 'hook')}"
        return failed(_NAME, detail, "start Codex here and approve them with /hooks")
    return passed(_NAME, f"{count(len(hooks), 'hook')} approved")
