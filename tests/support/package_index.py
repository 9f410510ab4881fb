"""Lets a test's pip reach the package index as the caller's does."""

import shutil
from pathlib import Path

from tests.support.environment import OUTER_ENVIRONMENT


def way_to_the_package_index():
    """Copies the caller's pip settings into the scratch HOME, and gives the variables for it."""
    for name in (".config/pip", ".pip"):
        if (folder := Path(OUTER_ENVIRONMENT["HOME"], name)).is_dir():
            shutil.copytree(folder, Path.home() / name)
    ways = ("PIP_", "SSL_", "REQUESTS_", "HTTP_", "HTTPS_", "NO_PROXY")
    return {key: value for key, value in OUTER_ENVIRONMENT.items() if key.upper().startswith(ways)}
