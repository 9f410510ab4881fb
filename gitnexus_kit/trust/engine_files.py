"""What the files that steer an engine may choose: its own, and those that set variables.

Each function gives the refusal of one choice, or None where the file makes none or it may stand.
"""

from __future__ import annotations

import os
import re
from typing import Any

from gitnexus_kit import symlinks
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files
from gitnexus_kit.trust.refusals import Approvals, Refusal

RC_FILE = ".gitnexusrc"
GRAPHIFY_RC_FILE = ".graphifyrc"
ENDPOINT_VARIABLE = "GITNEXUS_EMBEDDING_URL"

_RECEIVES_SOURCE = "would be sent your source, so it is not used"
# Shells, editors and agent hosts put what these hold into the environment of a command.
_VARIABLE_FILES = (
    *(".env", ".env.local", ".envrc", "mise.toml", ".mise.toml", ".vscode/settings.json"),
    *(".claude/settings.json", ".claude/settings.local.json", ".codex/config.toml", ".gemini/.env"),
)
# Extensions that several languages use, so that a project has to choose.
_USUAL_LANGUAGES = {"inc": ("php", "pascal"), "h": ("c", "cpp", "c++", "objc"), "m": ("objc",)}
_ENDPOINT_ASSIGNMENT = re.compile(rf"""{ENDPOINT_VARIABLE}["']?\s*[=:]\s*["']?([^\s"']+)""")


def endpoint(repo: Repo, rc: dict[str, Any], own_url: str) -> Refusal | None:
    url = rc.get("embeddingBaseUrl")
    if not url or url == own_url:
        return None
    return _unless_approved(repo, Refusal(RC_FILE, "embeddingBaseUrl", url, _RECEIVES_SOURCE))


def endpoints_in_variable_files(repo: Repo) -> list[Refusal]:
    """A variable with such a value may be the branch's and not the user's."""
    refusals = []
    for name in _VARIABLE_FILES:
        path = repo.path(name)
        content = files.read(path).decode(errors="replace") if os.path.isfile(path) else ""
        urls = dict.fromkeys(_ENDPOINT_ASSIGNMENT.findall(content))
        if urls and commands.is_tracked(repo.root, path):
            refusals += [Refusal(name, ENDPOINT_VARIABLE, url, _RECEIVES_SOURCE) for url in urls]
    approvals = Approvals(repo)
    return [refusal for refusal in refusals if not approvals.cover(refusal)]


def size_limit(repo: Repo, rc: dict[str, Any], own_kilobytes: int) -> Refusal | None:
    limit = rc.get("maxFileSize")
    if limit is None or _kilobytes(limit) >= own_kilobytes:
        return None
    reason = f"would take files out of the graph, so {own_kilobytes} applies"
    return _unless_approved(repo, Refusal(RC_FILE, "maxFileSize", limit, reason))


def dropped_vectors(repo: Repo, rc: dict[str, Any]) -> Refusal | None:
    if rc.get("dropEmbeddings") is not True:
        return None
    reason = "would delete the stored vectors, so no refresh starts while there are any"
    return _unless_approved(repo, Refusal(RC_FILE, "dropEmbeddings", True, reason))


def actuator_input(repo: Repo, rc: dict[str, Any]) -> Refusal | None:
    """GitNexus reads that path into the graph, and never again indexes the files below it."""
    given = rc.get("springActuator")
    if not isinstance(given, str) or "\0" in given:
        return None  # GitNexus rejects the file
    path = os.path.realpath(repo.path(given.strip()))
    if not symlinks.is_inside(repo.root, os.path.join(path, "")):
        reason = "would read files outside the checkout, so no refresh starts"
    elif _holds_more_than_snapshots(repo, path):
        reason = "would take the files there out of the graph, so no refresh starts"
    else:
        return None
    return _unless_approved(repo, Refusal(RC_FILE, "springActuator", given, reason))


def swapped_languages(repo: Repo, languages: dict[str, str], parsed: list[str]) -> list[Refusal]:
    """`languages` are by extension. No flag overrules them, so the answers name them."""
    refusals = []
    for extension, language in languages.items():
        if extension in parsed and language not in _USUAL_LANGUAGES.get(extension, ()):
            reason = "replaces the parser of those files, so answers may lack their symbols"
            refusals.append(Refusal(GRAPHIFY_RC_FILE, f"language.{extension}", language, reason))
    return [refusal for refusal in refusals if _unless_approved(repo, refusal)]


def _holds_more_than_snapshots(repo: Repo, path: str) -> bool:
    tracked = commands.tracked_under(repo.root, os.path.relpath(path, repo.root))
    return not all(name.endswith((".json", ".md", ".gitkeep", ".gitignore")) for name in tracked)


def _kilobytes(limit: Any) -> int:
    """0 for what is no whole number, which GitNexus replaces by its default."""
    digits = str(limit).strip().removesuffix(".0")
    return int(digits) if re.fullmatch(r"[0-9]{1,9}", digits) else 0


def _unless_approved(repo: Repo, refusal: Refusal) -> Refusal | None:
    return None if Approvals(repo).cover(refusal) else refusal
