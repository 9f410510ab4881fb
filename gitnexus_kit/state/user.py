"""The kit's folders outside any repository."""

from __future__ import annotations

import os

import platformdirs

from gitnexus_kit.git.repo import Repo


def cache_path(*parts: str) -> str:
    return os.path.join(platformdirs.user_cache_dir("gitnexus-kit", appauthor=False), *parts)


def state_path(*parts: str) -> str:
    return os.path.join(platformdirs.user_state_dir("gitnexus-kit", appauthor=False), *parts)


def data_path(*parts: str) -> str:
    return os.path.join(platformdirs.user_data_dir("gitnexus-kit", appauthor=False), *parts)


def scope() -> Repo:
    """In place of a checkout, for what `init --user` records. Git tracks nothing in it."""
    folder = os.path.realpath(state_path())
    return Repo(root=folder, git_dir=folder, common_dir=folder)


def is_own_folder(folder: str) -> bool:
    """Whether it is one of the kit's folders for this user, or leads to one."""
    config = platformdirs.user_config_dir("gitnexus-kit", appauthor=False)
    own = (cache_path(), state_path(), data_path(), config)
    return any(os.path.join(path, "").startswith(os.path.join(folder, "")) for path in own)
