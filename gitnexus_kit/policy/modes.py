"""What each `mode` does about a stale graph. No other module compares the setting's value."""

from typing import NamedTuple

from gitnexus_kit.settings import Settings


class Mode(NamedTuple):
    blocks: bool  # a stale query that is not corrected is stopped
    # An answer that can be corrected goes through, however much drifts. The refresh runs behind.
    corrects: bool
    refreshes_to_wait_for: int  # how many a call starts itself; any call waits for a running one
    blocks_after_waiting: bool
    puts_off_refreshes: bool = False  # slow ones, while answers can be corrected


MODES = {
    "block": Mode(blocks=True, corrects=False, refreshes_to_wait_for=0, blocks_after_waiting=True),
    "wait": Mode(blocks=True, corrects=False, refreshes_to_wait_for=2, blocks_after_waiting=True),
    "warn": Mode(blocks=False, corrects=False, refreshes_to_wait_for=0, blocks_after_waiting=False),
    "live": Mode(
        blocks=True,
        corrects=True,
        refreshes_to_wait_for=0,
        blocks_after_waiting=False,
        puts_off_refreshes=True,
    ),
}


def mode_of(settings: Settings) -> Mode:
    return MODES[settings.mode]
