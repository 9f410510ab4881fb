"""What a search for broken uses did not look into, as far as a turn or a commit is told of it."""

from __future__ import annotations

from gitnexus_kit.branch.breaks import Breaks
from gitnexus_kit.branch.unchecked import Step, Unchecked, sentences
from gitnexus_kit.git.trees import Unread
from gitnexus_kit.policy import broken_uses
from gitnexus_kit.symbols.outline import NoOutline

# These are never compared, so each edit of one would bring the same notice.
_NEVER_COMPARED = (NoOutline.NO_GRAMMAR.value, Unread.LINK.value, Unread.SUBMODULE.value)
_KITS_FAILURES = (NoOutline.CRASHED.value, NoOutline.SLOW.value)


def in_words(breaks: Breaks) -> list[str]:
    files = list(filter(_is_news, breaks.may_hide_more))
    files += [file for file in breaks.unchecked if file.step is Step.TYPE_CHECK]
    lines = [f"{line}." for line in sentences(files)]
    return [*lines, broken_uses.OUT_OF_TIME] if breaks.is_out_of_time else lines


def has_kit_failed(breaks: Breaks) -> bool:
    failed = [file for file in breaks.may_hide_more if file.reason.startswith(_KITS_FAILURES)]
    return breaks.is_out_of_time or bool(failed)


def _is_news(file: Unchecked) -> bool:
    return file.step is Step.SEARCH or not file.reason.startswith(_NEVER_COMPARED)
