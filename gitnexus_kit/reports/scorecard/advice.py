"""Says when the kit itself is the problem, and which setting to change."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from gitnexus_kit.policy.modes import mode_of
from gitnexus_kit.settings import Settings
from gitnexus_kit.text import count

Advice = dict[str, str | None]

_A_FEW = 3  # fewer cases than this are no pattern
_MANY = 10
_SLOW_GUARD_MILLISECONDS = 1000


def advise(card: dict[str, Any], settings: Settings | None) -> list[Advice]:
    """A change that the settings already hold is not advised again."""
    advice: list[Advice] = []
    if settings:
        advice += _on_gates(card, settings)
        advice += _on_blocks(card, settings)
    advice += _on_faults(card)
    return advice


def _advice(name: str, setting: str | None, message: str) -> Advice:
    return {"id": name, "setting": setting, "message": message}


def _on_gates(card: dict[str, Any], settings: Settings) -> Iterator[Advice]:
    for gate, seen in card["gates"].items():
        blocked, overridden = seen["blocked"], seen["overridden"]
        if overridden >= _A_FEW and overridden * 2 > blocked and settings.gates[gate] == "block":
            yield _advice(
                "gate-overridden",
                f"gates.{gate}",
                f"The {gate} gate blocked {count(blocked, 'call')} and was overridden "
                f"{count(overridden, 'time')}. Set `gates.{gate}` to `advise` or `off`.",
            )


def _on_blocks(card: dict[str, Any], settings: Settings) -> Iterator[Advice]:
    counts, waits, served = card["counts"], card["waits"], card["staleAnswersServed"]
    blocks = counts["driftRefreshBlocks"] + counts["mustRefreshBlocks"]
    calls, fallbacks = blocks + counts["graphCalls"], counts["classicalFallbackGranted"]
    if not settings.auto_refresh:
        setting, cure = "autoRefresh", "Set `autoRefresh` to `true`, so that a block ends itself."
    elif card["blocksLiveWouldSpare"] * 2 > blocks:
        setting, cure = "mode", "Set `mode` to `live`, which would have spared most of them."
    else:
        setting, cure = "mode", "Set `mode` to `wait`, so that a call waits for the refresh."
    mode = mode_of(settings)
    has_easier_mode = not mode.refreshes_to_wait_for
    can_be_eased = mode.blocks and not mode.corrects and (has_easier_mode or setting != "mode")
    if can_be_eased and fallbacks >= _A_FEW and fallbacks * 2 > blocks > 0:
        harm = f"{count(blocks, 'block')} came with {count(fallbacks, 'fallback')}."
        yield _advice("blocks-bypassed", setting, f"{harm} {cure}")
    elif can_be_eased and blocks >= _MANY and blocks * 3 > calls:
        harm = f"{blocks:,} of {calls:,} graph calls were blocked."
        yield _advice("blocks-frequent", setting, f"{harm} {cure}")
    if waits["endedInBlock"] >= _A_FEW and waits["endedInBlock"] * 2 > waits["calls"]:
        yield _advice(
            "waits-too-short",
            "refreshWaitSeconds",
            f"{waits['endedInBlock']:,} of {waits['calls']:,} waits for a refresh ended in a "
            f"block. Raise `refreshWaitSeconds` (now {settings.refresh_wait_seconds:g}).",
        )
    if served >= _MANY and served * 2 > counts["graphCalls"]:
        harm = f"{served:,} of {counts['graphCalls']:,} answers came from a stale graph."
        if not mode.blocks:
            yield _advice("mostly-stale", "mode", f"{harm} Set `mode` to `wait` or `block`.")
        elif (threshold := settings.drift_refresh_threshold) != 1:
            cure = f"Set `driftRefreshThreshold` to 1 (now {threshold})."
            yield _advice("mostly-stale", "driftRefreshThreshold", f"{harm} {cure}")


def _on_faults(card: dict[str, Any]) -> Iterator[Advice]:
    counts, guard = card["counts"], card["guardMilliseconds"]
    failures = counts["refreshFailures"]
    if failures >= _A_FEW and failures * 4 > counts["refreshes"]:
        yield _advice(
            "refreshes-failing",
            None,
            f"{failures:,} of {counts['refreshes']:,} refreshes failed. "
            "`gitnexus-kit refresh` shows the error.",
        )
    if guard["samples"] >= _MANY and guard["median"] > _SLOW_GUARD_MILLISECONDS:
        yield _advice(
            "guard-slow",
            "sourceExts",
            f"A check takes {guard['median']:,.0f} ms as a rule. Narrow `sourceExts`, "
            "or add generated folders to the engine's ignore file.",
        )
    if errors := counts["guardErrors"]:
        yield _advice(
            "guard-errors",
            None,
            f"The guard failed {count(errors, 'time')}. Run `gitnexus-kit doctor`.",
        )
