"""How each language finds what an import names. A new import rule touches one module here."""

from __future__ import annotations

from fnmatch import fnmatchcase

from gitnexus_kit.analysis.project import Project, name_of
from gitnexus_kit.analysis.rules.base import Rules
from gitnexus_kit.analysis.rules.csharp import CSharp
from gitnexus_kit.analysis.rules.go import Go
from gitnexus_kit.analysis.rules.javascript import JavaScript
from gitnexus_kit.analysis.rules.jvm import Jvm
from gitnexus_kit.analysis.rules.python import Python
from gitnexus_kit.analysis.rules.rust import Rust

_BY_FAMILY: dict[str, type[Rules]] = {
    "python": Python,
    "javascript": JavaScript,
    "go": Go,
    "rust": Rust,
    "jvm": Jvm,
    "csharp": CSharp,
}


def for_family(family: str, project: Project) -> Rules:
    return class_for(family)(project)


def class_for(family: str) -> type[Rules]:
    return _BY_FAMILY.get(family, Rules)


def family_steered_by(path: str) -> str:
    """The family whose imports this manifest steers; empty for any other file."""
    for family, rules in _BY_FAMILY.items():
        if any(fnmatchcase(name_of(path), pattern) for pattern in rules.manifests):
            return family
    return ""
