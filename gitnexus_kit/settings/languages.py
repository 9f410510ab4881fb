"""The files in which a project teaches an engine more extensions. Such files are source too."""

from __future__ import annotations

import re

# By engine: the file, and the pattern of an extension in it.
LANGUAGE_FILES = {
    "graphify": (".graphifyrc", r"(?m)^[\ufeff \t]*language\.+([\w+-]+)"),
    "code-review-graph": (".code-review-graph/languages.toml", r"""["']\.([\w+-]+)["']"""),
}


def declared_extensions(engine: str, content: bytes) -> list[str]:
    _, pattern = LANGUAGE_FILES[engine]
    return re.findall(pattern, content.decode(errors="replace").lower())
