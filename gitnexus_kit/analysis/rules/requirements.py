"""Which libraries a Python project says that it needs."""

from __future__ import annotations

import re

from gitnexus_kit.analysis.project import Project, join, upwards

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile")
# These name the project's own code, and look like requirements.
_OWN_CODE = re.compile(
    r"""\b(?:name|packages|py[-_]modules|include|source)\s*=\s*(?:\[[^\]]*\]|.*?(?:,|$))""",
    re.MULTILINE,
)


def has(project: Project, folder: str, module: str) -> bool:
    """Whether a manifest in or above the folder asks for a library with this module's name."""
    name = "[-_.]".join(map(re.escape, module.split("_")))
    on_own_line = rf"""^[ \t]*{name}[ \t]*(?:[<>=~!]=|[<>\[;@#]|\r?$|= *(?:\{{|["'][\d^~*<>=]))"""
    in_quotes = rf"""["']{name} *[<>=~!\[;@"']"""
    requirement = re.compile(f"{on_own_line}|{in_quotes}", re.IGNORECASE | re.MULTILINE)
    paths = [join(above, manifest) for above in upwards(folder) for manifest in _MANIFESTS]
    return any(requirement.search(_OWN_CODE.sub("", project.text(path))) for path in paths)
