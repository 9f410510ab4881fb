"""The options that shaped an index. Yours are passed again, and a branch's leave with it."""

from __future__ import annotations

import json
import os
from typing import Any

from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.engines.gitnexus import metadata, rc_file, registry
from gitnexus_kit.engines.ignore_rules import IgnoreRules
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import Repo, is_commit_id
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, layout
from gitnexus_kit.trust import engine_files
from gitnexus_kit.trust.refusals import Refusal

NO_GITIGNORE = "GITNEXUS_NO_GITIGNORE"

_SIZE_LIMIT = "GITNEXUS_MAX_FILE_SIZE"
_FROM_RC = ("maxFileSize", "pdg")


def repeat(
    repo: Repo, fields: dict[str, Any], index: IndexInfo
) -> tuple[list[str], dict[str, str]]:
    """The flags and variables for a run that is about to start."""
    own, rc = _own(repo, index), rc_file.read(repo)
    branch = {f"rc.{key}": str(rc.get(key)) for key in _FROM_RC}
    files.write_json(layout.OPTIONS.of(repo, "gitnexus"), {**own, **branch})
    flags, variables = _passed(repo, fields, own)
    if engine_files.size_limit(repo, rc, kilobytes := _own_size_limit(own)):
        flags.append(f"--max-file-size={kilobytes}")  # only a flag wins over the file
    return flags, {name: value for name, value in variables.items() if name not in os.environ}


def refused_size_limit(repo: Repo, index: IndexInfo) -> Refusal | None:
    rc = rc_file.read(repo)
    if "maxFileSize" not in rc:
        return None
    stored = files.read_json(layout.OPTIONS.of(repo, "gitnexus"))
    return engine_files.size_limit(repo, rc, _own_size_limit(_own_values(repo, index, stored, rc)))


def _own_size_limit(own: dict[str, Any]) -> int:
    """In kilobytes."""
    limit = os.environ.get(_SIZE_LIMIT) or str(own["maxFileSize"])
    return (int(limit) if limit.isdecimal() else 0) or rc_file.DEFAULT_KILOBYTES


def shaping(repo: Repo, fields: dict[str, Any], index: IndexInfo) -> dict[str, str]:
    """The same, to tell one index from another of the same files."""
    flags, variables = _passed(repo, fields, _own(repo, index))
    return {**{flag.partition("=")[0]: "on" for flag in flags}, **variables}


def _own(repo: Repo, index: IndexInfo) -> dict[str, Any]:
    stored = files.read_json(layout.OPTIONS.of(repo, "gitnexus"))
    ignores_none = bool(os.environ.get(NO_GITIGNORE)) or _ignored_none(repo, index, stored)
    return {**_own_values(repo, index, stored, rc_file.read(repo)), NO_GITIGNORE: ignores_none}


def _passed(
    repo: Repo, fields: dict[str, Any], own: dict[str, Any]
) -> tuple[list[str], dict[str, str]]:
    flags = ["--pdg"] * bool(own["pdg"])  # leaving the flag out once would remove the layer
    if actuator := _actuator_input(repo, fields):
        flags.append(f"--spring-actuator={actuator}")
    variables = {
        _SIZE_LIMIT: own["maxFileSize"],
        NO_GITIGNORE: "1" * own[NO_GITIGNORE],
        "GITNEXUS_CONTENT_RETENTION": _other_than(fields, "contentRetention", "full"),
        "GITNEXUS_FTS_CJK_SEGMENTATION": _other_than(fields, "cjkSegmentation", "none"),
        "GITNEXUS_SPRING_VENDOR_PREFIXES": _vendor_prefixes(fields),
    }
    chosen = {name: os.environ.get(name, value) for name, value in variables.items()}
    return flags, {name: str(value) for name, value in chosen.items() if value}


def unrepeatable(repo: Repo) -> str:
    """GitNexus records that these were used, and not always with which path."""
    fields = metadata.load_or_nothing(registry.index_folder(repo.root))
    if metadata.field(fields, bool, "asyncApiSpec", "enabled"):
        flag = "--asyncapi-spec"
    elif metadata.field(fields, bool, "springActuator", "enabled") and not (
        _actuator_input(repo, fields) or "springActuator" in rc_file.shaping_options(repo)
    ):
        flag = "--spring-actuator"
    else:
        return ""
    return (
        f"the index was built with {flag}, and the kit cannot know its path. To keep that part, "
        f"run `gitnexus analyze --index-only {flag} PATH`; "
        "`gitnexus-kit refresh --yes` drops it"
    )


def _own_values(
    repo: Repo, index: IndexInfo, stored: dict[str, Any], rc: dict[str, Any]
) -> dict[str, Any]:
    """As in the index, unless a branch's file set that. Then as they were before."""
    size = index.max_file_bytes
    is_usual = size in (None, metadata.DEFAULT_MAX_FILE_BYTES)
    held = {"maxFileSize": 0 if is_usual else (size or 0) // 1024, "pdg": index.pdg}
    files_seen = [rc, _rc_at(repo, index.commit)] if any(held.values()) else []
    own = {}
    for key, value in held.items():
        branches = {stored.get(f"rc.{key}"), *(str(each.get(key)) for each in files_seen)}
        own[key] = stored.get(key, 0) if value and str(value) in branches else value
    return own


def _rc_at(repo: Repo, commit: str | None) -> dict[str, Any]:
    try:
        return rc_file.parse(_blob(repo, commit, rc_file.NAME))
    except KitError:
        return {}


def _blob(repo: Repo, commit: str | None, path: str) -> bytes | None:
    is_known = is_commit_id(commit or "")
    return commands.read_blobs(repo.root, [f"{commit}:{path}"])[0] if is_known else None


def _ignored_none(repo: Repo, index: IndexInfo, stored: dict[str, Any]) -> bool:
    """Whether the index holds files that .gitignore named already when it was built."""
    rules_file = repo.path(".gitignore")
    if index.state != "ready" or not os.path.isfile(rules_file):
        return False
    if not stored.get(NO_GITIGNORE):
        is_older = os.stat(rules_file).st_ctime < index.written_at
        committed = _blob(repo, index.commit, ".gitignore") if is_older else None
        if committed is None or committed.split() != files.read(rules_file).split():
            return False
    rules = IgnoreRules([rules_file, repo.path(".gitnexusignore")], ignore_case=True)
    own_rules = IgnoreRules([repo.path(".gitnexusignore")], ignore_case=True)
    indexed = metadata.read_index(registry.index_folder(repo.root))[1] or {}
    return any(rules.ignores(path) and not own_rules.ignores(path) for path in indexed)


def _actuator_input(repo: Repo, fields: dict[str, Any]) -> str:
    """Known only if one path inside the checkout was ever used."""
    inputs = metadata.field(fields, list, "springActuator", "repoRelativeInputs") or []
    if not metadata.field(fields, bool, "springActuator", "enabled") or len(inputs) != 1:
        return ""
    path = os.path.realpath(repo.path(str(inputs[0]).replace("\0", "")))
    return path if path.startswith(os.path.join(repo.root, "")) and os.path.exists(path) else ""


def _other_than(fields: dict[str, Any], key: str, usual: str) -> str:
    value = metadata.field(fields, str, key) or usual
    return value if value != usual and value.isalpha() else ""


def _vendor_prefixes(fields: dict[str, Any]) -> str:
    try:
        prefixes = ",".join(json.loads(fields["springVendorPrefixes"]))
    except (KeyError, TypeError, ValueError):
        return ""
    return prefixes if prefixes != "Win" and prefixes.isprintable() else ""
