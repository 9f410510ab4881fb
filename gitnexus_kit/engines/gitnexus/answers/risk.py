"""The risk that GitNexus gives for the counts of an `impact` answer."""

from __future__ import annotations

from typing import NamedTuple

from gitnexus_kit.engines.gitnexus.answers.document import Fields


class Risk(NamedTuple):
    level: str
    shared_axes: str  # the level without regard to processes and modules


class _Level(NamedTuple):
    """It holds from any one of these counts on."""

    name: str
    direct: int
    total: int
    groups: float  # processes, or modules


_LEVELS = (
    _Level("CRITICAL", direct=30, total=200, groups=5),
    _Level("HIGH", direct=15, total=100, groups=3),
    _Level("MEDIUM", direct=5, total=30, groups=float("inf")),
)
UNKNOWN = "UNKNOWN"
_INCOMPLETE_SAMPLES = ("enrichment-query-failed", "enrichment-truncated")


def of(fields: Fields) -> Risk:
    summary = fields["summary"]
    groups = max(summary.get("processes_affected", 0), summary.get("modules_affected", 0))
    risk = _risk(fields, groups)
    unused_axes = fields.get("riskScale", {}).get("unusedAxes", ())
    is_sample_incomplete = any(axis.get("reason") in _INCOMPLETE_SAMPLES for axis in unused_axes)
    if is_sample_incomplete and risk in ("LOW", "MEDIUM"):
        risk = UNKNOWN
    return Risk(risk, shared_axes=_risk(fields, groups=0))


def _risk(fields: Fields, groups: int) -> str:
    direct, total = fields["summary"].get("direct", 0), fields["impactedCount"]
    if not total and fields.get("direction") == "upstream":
        return UNKNOWN
    for level in _LEVELS:
        if direct >= level.direct or total >= level.total or groups >= level.groups:
            return level.name
    return "LOW"
