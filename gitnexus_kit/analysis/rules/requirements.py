"""Which libraries a Python project says that it needs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitnexus_kit.analysis.project import Project, join, upwards

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile")
_LIST = re.compile(r"requirements[^/]*(?:/[^/]*)?\.(?:txt|in)$")  # such as requirements/dev.txt
# Well-known libraries whose names do not show the module that they bring, by that module.
_LIBRARIES = {
    "Crypto": "pycryptodome", "MySQLdb": "mysqlclient", "PIL": "pillow", "attr": "attrs",
    "bs4": "beautifulsoup4", "cv2": "opencv-python", "pkg_resources": "setuptools",
    "skimage": "scikit-image", "sklearn": "scikit-learn",
}  # fmt: skip
# These name the project's own code, and look like requirements.
_OWN_CODE = re.compile(
    r"""\b(?:name|packages|py[-_]modules|include|source)\s*=\s*(?:\[[^\]]*\]|.*?(?:,|$))""",
    re.MULTILINE,
)


def has(project: Project, folder: str, module: str) -> bool:
    """Whether a manifest in or above the folder asks for a library that brings this module."""
    stem = "[-_.]".join(map(re.escape, re.split("[-_]", _LIBRARIES.get(module, module))))
    # As PyYAML brings `yaml`, python-dotenv `dotenv`, and psycopg2-binary `psycopg2`.
    name = rf"(?:py|python[-_.])?{stem}(?:[-_.]?(?:py|python|binary))?"
    on_own_line = rf"""^[ \t]*{name}[ \t]*(?:[<>=~!]=|[<>\[;@#]|\r?$|= *(?:\{{|["'][\d^~*<>=]))"""
    in_quotes = rf"""["']{name} *[<>=~!\[;@"']"""
    requirement = re.compile(f"{on_own_line}|{in_quotes}", re.IGNORECASE | re.MULTILINE)
    texts = map(project.text, _manifests(project, folder))
    return any(requirement.search(_OWN_CODE.sub("", text)) for text in texts)


def _manifests(project: Project, folder: str) -> Iterator[str]:
    for above in upwards(folder):
        yield from (join(above, name) for name in _MANIFESTS)
        nearby = (*project.files_in(above), *project.files_in(join(above, "requirements")))
        yield from filter(_LIST.search, nearby)
