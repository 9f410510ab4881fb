"""The kit's folders outside any repository."""

from __future__ import annotations

import os

import platformdirs


def cache_path(*parts: str) -> str:
    return os.path.join(platformdirs.user_cache_dir("gitnexus-kit", appauthor=False), *parts)


def state_path(*parts: str) -> str:
    return os.path.join(platformdirs.user_state_dir("gitnexus-kit", appauthor=False), *parts)


def data_path(*parts: str) -> str:
    return os.path.join(platformdirs.user_data_dir("gitnexus-kit", appauthor=False), *parts)
