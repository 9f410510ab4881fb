"""The extensions that a project teaches an engine. Files with those are source too."""

from __future__ import annotations

import re


def declared_extensions(engine: str, content: bytes) -> list[str]:
    if engine == "graphify":
        return list(graphify_languages(content))
    return re.findall(r"""["']\.([\w+-]+)["']""", content.decode(errors="replace").lower())


def graphify_languages(content: bytes) -> dict[str, str]:
    """By extension, from lines such as `language.inc=php`."""
    languages = {}
    for line in content.decode("utf-8-sig", errors="replace").lower().splitlines():
        if match := re.match(r"\s*language\.\s*\.?([\w+-]+)\s*=(.*)", line):
            extension, language = match.groups()
            languages[extension] = language.strip()
    return languages
