"""`gitnexus-kit-githook HOOK [ARGUMENTS]`: what the git hook shims run.

It never reads standard input, which belongs to the hooks chained beside it.
"""

from __future__ import annotations

import gc
import os
import sys

from gitnexus_kit import __version__
from gitnexus_kit import settings as settings_module
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import (
    events,
    fallback,
    files,
    hidden_files,
    layout,
    own_process,
    wired_files,
)
from gitnexus_kit.text import printable

# Not 1 or 2: a kit that cannot start exits with those, and must not fail a commit.
STALE_EXIT_CODE = 3
_WIRING_SECONDS = 60


def main() -> None:
    hook, repo, code = "".join(sys.argv[1:2]), None, 0
    try:
        if os.environ.get("GITNEXUS_PROBE"):  # `doctor` asks which kit answers
            print(f"gitnexus-kit probe {__version__}", flush=True)
        elif repo := git_repo.find(os.getcwd()):
            code = _run(repo, hook)
    except KeyboardInterrupt:
        code = STALE_EXIT_CODE  # whoever interrupts a foreground refresh means the commit too
    except Exception as error:
        events.record_error(repo, hook, error)
    finally:
        os._exit(code)  # also skips the interpreter's teardown


def _run(repo: Repo, hook: str) -> int:
    if hook in ("pre-commit", "framework-check"):
        return _before_commit(repo, hook)
    _note_firing(repo, hook)
    settings = settings_module.load(repo)
    if (hook, settings.pre_commit) != ("post-commit", "off"):
        _request_refresh(repo, settings, hook)
    return 0


def _before_commit(repo: Repo, hook: str) -> int:
    """An error fails the commit only where a check was asked for, and so was not made."""
    is_check = hook == "framework-check"
    try:
        settings = settings_module.load(repo)
        is_check = is_check or settings.pre_commit == "require"
        _note_firing(repo, hook)
        for mistake in settings.mistakes:
            _say(mistake)
        code = _report_broken_uses(repo, settings, hook)
        if not is_check and settings.pre_commit != "refresh":
            return code
        from gitnexus_kit.refresh import at_commit  # the whole check, which few commits ask for

        if is_check:
            return code if at_commit.require_fresh(repo, settings, _say) else STALE_EXIT_CODE
        at_commit.refresh_now(repo, settings, _say)
    except Exception as error:
        if not is_check:
            raise
        return _fail_unchecked(repo, hook, "The index", error)
    return 0


def _report_broken_uses(repo: Repo, settings: Settings, hook: str) -> int:
    if not settings.report_broken_uses or settings.pre_commit == "off" or repo.distrust:
        return 0
    try:
        from gitnexus_kit.branch import at_commit  # the other hooks do without it

        gc.disable()  # nearly all that the search makes stays in use until its end
        message, may_go_on = at_commit.check(repo, settings)
    except Exception as error:
        if settings.pre_commit == "require" and not fallback.current(repo):
            return _fail_unchecked(repo, hook, "Broken uses", error)
        events.record_error(repo, hook, error)
        return 0
    finally:
        gc.enable()
    if message:
        print(message, file=sys.stderr, flush=True)
    return 0 if may_go_on else STALE_EXIT_CODE


def _fail_unchecked(repo: Repo, hook: str, subject: str, error: Exception) -> int:
    events.record_error(repo, hook, error)
    _say(f"{subject} could not be checked: {printable(str(error) or repr(error))}")
    _say("Run `gitnexus-kit doctor`, or commit without the check: git commit --no-verify")
    return STALE_EXIT_CODE


def _note_firing(repo: Repo, hook: str) -> None:
    files.touch(layout.FIRED.of(repo, os.path.basename(hook) or "unnamed"))
    _look_after_wiring(repo, hook)


def _is_new_worktree(repo: Repo, hook: str) -> bool:
    """Git gives the null commit as the one that was checked out before."""
    came_from = os.environ.get("PRE_COMMIT_FROM_REF") or "".join(sys.argv[2:3])
    is_first = came_from and not came_from.strip("0")
    return bool(is_first) and repo.git_dir != repo.common_dir


def _look_after_wiring(repo: Repo, hook: str) -> None:
    try:
        if notice := hidden_files.stop_hiding(repo):
            _say(f"{notice}.")
        for line in _wiring_news(repo, hook):
            _say(line)
    except Exception as error:  # the hook's main job still has to be done
        events.record_error(repo, hook, error)


def _wiring_news(repo: Repo, hook: str) -> list[str]:
    if hook in ("pre-commit", "framework-check"):
        return wired_files.about_to_be_committed(repo)
    if _is_new_worktree(repo, hook):  # before git returns, since an agent may start there at once
        return own_process.run("gitnexus_kit.install.worktree", repo.root, _WIRING_SECONDS)
    if wired_files.have_changed(repo):
        return own_process.run("gitnexus_kit.install", repo.root, _WIRING_SECONDS)
    return []


def _request_refresh(repo: Repo, settings: Settings, hook: str) -> None:
    """The worker looks for drift, so that git's wait does not grow with the repository."""
    from gitnexus_kit import engines  # pre-commit needs none of these
    from gitnexus_kit.refresh import processes, requests

    git = processes.calling_git()
    request = requests.Request(reason=hook, git_process=git.pid if git else 0)
    for engine in engines.in_use(repo, settings):
        may_seed = _is_new_worktree(repo, hook) and settings.cache["maxGigabytes"]
        if (may_seed or engine.has_index(repo)) and requests.hooks_may_refresh(
            repo, engine.name, settings
        ):
            requests.submit(repo, engine.name, request)


def _say(line: str) -> None:
    print(f"gitnexus-kit: {line}", file=sys.stderr, flush=True)
