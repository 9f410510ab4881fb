"""The options that shaped an index. Yours are passed again, and a branch's leave with it."""

from __future__ import annotations

import json
import os
from typing import Any

from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.engines.gitnexus import metadata, rc_file, registry
from gitnexus_kit.engines.ignore_rules import IgnoreRules, rule_lines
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
    own, rc = _users_options(repo, index), rc_file.read(repo)
    branch = {f"rc.{key}": str(rc.get(key)) for key in _FROM_RC}
    files.write_json(layout.OPTIONS.of(repo, "gitnexus"), {**own, **branch})
    flags, variables = _flags_and_variables(repo, fields, own)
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
    if limit.isdecimal() and int(limit) > 0:
        return int(limit)
    return rc_file.DEFAULT_KILOBYTES


def shaping(repo: Repo, fields: dict[str, Any], index: IndexInfo) -> dict[str, str]:
    """The options that the next run would get, to tell one index from another of the same files."""
    flags, variables = _flags_and_variables(repo, fields, _users_options(repo, index))
    switches = {flag.partition("=")[0]: "on" for flag in flags}
    return {**switches, **variables}


def _users_options(repo: Repo, index: IndexInfo) -> dict[str, Any]:
    stored = files.read_json(layout.OPTIONS.of(repo, "gitnexus"))
    ignores_none = bool(os.environ.get(NO_GITIGNORE)) or _was_built_without_gitignore(
        repo, index, stored
    )
    return {**_own_values(repo, index, stored, rc_file.read(repo)), NO_GITIGNORE: ignores_none}


def _flags_and_variables(
    repo: Repo, fields: dict[str, Any], own: dict[str, Any]
) -> tuple[list[str], dict[str, str]]:
    flags = []
    if own["pdg"]:  # leaving the flag out once would remove the layer
        flags.append("--pdg")
    if actuator := _actuator_input(repo, fields):
        flags.append(f"--spring-actuator={actuator}")
    variables = {
        _SIZE_LIMIT: own["maxFileSize"],
        NO_GITIGNORE: "1" if own[NO_GITIGNORE] else "",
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
    kilobytes = 0
    if index.max_file_bytes and index.max_file_bytes != metadata.DEFAULT_MAX_FILE_BYTES:
        kilobytes = index.max_file_bytes // 1024
    own = {"maxFileSize": kilobytes, "pdg": index.pdg}
    if not any(own.values()):
        return own
    indexed_rc = _rc_at(repo, index.commit)
    for key, value in own.items():
        set_by_branches = (stored.get(f"rc.{key}"), str(rc.get(key)), str(indexed_rc.get(key)))
        if value and str(value) in set_by_branches:
            own[key] = stored.get(key, 0)
    return own


def _rc_at(repo: Repo, commit: str | None) -> dict[str, Any]:
    try:
        return rc_file.parse(_blob(repo, commit, rc_file.NAME))
    except KitError:
        return {}


def _blob(repo: Repo, commit: str | None, path: str) -> bytes | None:
    if not is_commit_id(commit or ""):
        return None
    [content] = commands.read_blobs(repo.root, [f"{commit}:{path}"])
    return content


def _was_built_without_gitignore(repo: Repo, index: IndexInfo, stored: dict[str, Any]) -> bool:
    """Whether the index holds files that .gitignore named already when it was built."""
    rules_file = repo.path(".gitignore")
    if index.state != "ready" or not os.path.isfile(rules_file):
        return False
    if not stored.get(NO_GITIGNORE):
        if os.stat(rules_file).st_ctime >= index.written_at:
            return False
        committed = _blob(repo, index.commit, ".gitignore")
        if committed is None or committed.split() != files.read(rules_file).split():
            return False
    own_lines = rule_lines(repo.path(".gitnexusignore"))
    rules = IgnoreRules(rule_lines(rules_file) + own_lines, ignore_case=True)
    own_rules = IgnoreRules(own_lines, ignore_case=True)
    _, digests = metadata.read_index(registry.index_folder(repo.root))
    return any(rules.ignores(path) and not own_rules.ignores(path) for path in digests or ())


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
