"""Lays the sources of settings over each other. A bad source gives way to its last good version."""

from __future__ import annotations

import os
import re
from typing import Any

import yaml

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import parse, ranges
from gitnexus_kit.settings.gates import GATES
from gitnexus_kit.settings.keys import READERS
from gitnexus_kit.settings.languages import declared_extensions
from gitnexus_kit.settings.values import Settings, Sources
from gitnexus_kit.state import files, layout, migration, records
from gitnexus_kit.trust import kit_settings
from gitnexus_kit.trust.refusals import Approvals


def merge(
    defaults: bytes,
    layers: dict[str, Sources],
    variables: dict[str, str],
    languages: dict[str, bytes],
    repo: Repo | None,
) -> Settings:
    values: dict[str, Any] = yaml.load(defaults, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    catalog = values["catalog"]
    values["gates"] = {**dict.fromkeys(GATES, "off"), **values["gates"]}
    problems: list[str] = []
    unknown: list[str] = []
    stated = _read_layers(layers, catalog, repo, problems, unknown)
    overriding = dict(stated.get("clone", {}))
    for name, value in sorted(variables.items()):
        try:
            overriding.update(parse.variable(name, value, catalog))
        except KitError as error:
            problems.append(str(error))

    own = stated.get("user", {})
    committed = {}
    for key, value in stated.get("committed", {}).items():
        if key in READERS and key not in overriding:
            committed[key] = value
    file = os.path.basename(next(iter(layers.get("committed", ())), ""))
    usual = {key: _value_of(values, key) for key in committed}
    ruling = kit_settings.rule_on(file, committed, own | overriding, usual, Approvals(repo))
    for layer in (own, ruling.accepted, overriding):
        _apply(values, layer)
    blocked = [*values["tools"]["block"], *ruling.additions.get("tools.block", ())]
    values["tools"]["block"] = list(dict.fromkeys(blocked))

    notices = [refusal.explain() for refusal in ruling.refusals]
    ranges.cap(values, notices)
    fields = {re.sub("[A-Z]", r"_\g<0>", key).lower(): value for key, value in values.items()}
    return Settings(
        **fields,
        declared_exts={name: declared_extensions(name, data) for name, data in languages.items()},
        added_source_exts=tuple(ruling.additions.get("sourceExts", ())),
        added_engines=tuple(ruling.additions.get("engines", ())),
        committed_file=file,
        loosened=tuple(ruling.loosened),
        refusals=tuple(tuple(refusal) for refusal in ruling.refusals),
        problems=tuple(problems),
        notices=tuple(notices),
        unknown=tuple(unknown),
    )


def tidy_state_folder(repo: Repo) -> None:
    """Settings are compiled at the first use and after each upgrade, so it is done then."""
    files.try_write(layout.README.of(repo), layout.readme().encode())
    migration.remove_old_caches(repo)


def _read_layers(
    layers: dict[str, Sources],
    catalog: dict[str, Any],
    repo: Repo | None,
    problems: list[str],
    unknown: list[str],
) -> dict[str, dict[str, Any]]:
    """What each layer states, or last stated without a mistake."""
    last_good = layout.LAST_GOOD_SETTINGS.of(repo) if repo else ""
    stated = records.read(last_good) or migration.record(last_good) or {}
    for layer, sources in layers.items():
        try:
            stated[layer] = _read_layer(sources, catalog, unknown)
        except KitError as error:
            problems.append(str(error))
    if last_good:
        files.try_write(last_good, records.encode(stated))
    return stated


def _read_layer(sources: Sources, catalog: dict[str, Any], unknown: list[str]) -> dict[str, Any]:
    if len(sources) > 1:
        raise KitError(f"{' and '.join(sources)} both hold settings; keep one of them")
    for path, content in sources.items():
        if isinstance(content, str):
            raise KitError(content)
        return parse.document(path, content, catalog, unknown)
    return {}


def _value_of(values: dict[str, Any], key: str) -> Any:
    group, _, name = key.rpartition(".")
    return values[group][name] if group else values[name]


def _apply(values: dict[str, Any], layer: dict[str, Any]) -> None:
    for key, value in layer.items():
        group, _, name = key.rpartition(".")
        if group:
            values[group][name] = value
        else:
            values[name] = value
