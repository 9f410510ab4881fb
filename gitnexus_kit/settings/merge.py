"""Lays the sources of settings over each other. A bad source gives way to its last good version."""

from __future__ import annotations

import re
from typing import Any

import yaml

from gitnexus_kit.model import KitError
from gitnexus_kit.settings import parse, ranges
from gitnexus_kit.settings.gates import GATES
from gitnexus_kit.settings.values import Settings, Sources
from gitnexus_kit.state import files


def merge(
    defaults: bytes, layers: dict[str, Sources], variables: dict[str, str], last_good: str
) -> Settings:
    values: dict[str, Any] = yaml.load(defaults, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    catalog = values["catalog"]
    values["gates"] = {**dict.fromkeys(GATES, "off"), **values["gates"]}
    good: dict[str, dict[str, Any]] = files.unpack(files.read(last_good)) or {}
    problems = []
    notices: list[str] = []
    unknown: list[str] = []
    for layer, sources in layers.items():
        is_own = layer != "committed"
        try:
            good[layer] = _read_layer(sources, catalog, is_own, unknown)
        except KitError as error:
            problems.append(str(error))
        stated = good.get(layer, {})
        _apply(values, stated if is_own else ranges.without_machine_keys(stated, notices))
    if last_good:
        files.try_write(last_good, files.pack(good))
    for name, value in sorted(variables.items()):
        try:
            _apply(values, parse.variable(name, value, catalog))
        except KitError as error:
            problems.append(str(error))
    ranges.cap(values, notices)
    fields = {re.sub("[A-Z]", r"_\g<0>", key).lower(): value for key, value in values.items()}
    return Settings(
        **fields, problems=tuple(problems), notices=tuple(notices), unknown=tuple(unknown)
    )


def _read_layer(
    sources: Sources, catalog: dict[str, Any], trusted: bool, unknown: list[str]
) -> dict[str, Any]:
    if len(sources) > 1:
        raise KitError(f"{' and '.join(sources)} both hold settings; keep one of them")
    for path, content in sources.items():
        if isinstance(content, str):
            raise KitError(content)
        return parse.document(path, content, catalog, trusted, unknown)
    return {}


def _apply(values: dict[str, Any], layer: dict[str, Any]) -> None:
    for key, value in layer.items():
        group, _, name = key.rpartition(".")
        (values[group] if group else values)[name] = value
