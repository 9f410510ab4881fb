"""The wording of what an answer about a symbol lacks: callers, and broken uses."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from gitnexus_kit.analysis.account import Account, Caller, PossibleCaller
from gitnexus_kit.analysis.assessment import Assessment, Effect
from gitnexus_kit.analysis.breakage import Break
from gitnexus_kit.analysis.graph import Change, Node, Status
from gitnexus_kit.model import GraphCall, Verdict
from gitnexus_kit.policy import broken_uses, corrections, messages
from gitnexus_kit.policy.broken_uses import BrokenPlace
from gitnexus_kit.policy.corrections import name_in_code, symbol_at
from gitnexus_kit.policy.notices import signed
from gitnexus_kit.text import count

RULE = "unlinked-callers"
COMPLETE = Verdict(action="pass", rule="complete")

_MOST_NAMED = 12
_UNCORRECTED = "This answer is not corrected for all changes since indexing; read those files."
_UNSURE = (Status.POSSIBLE, Status.POSSIBLY_LOST)


class Completion(NamedTuple):
    account: Account | None  # None unless the question is about callers
    lacking: list[Caller]  # the direct callers that neither the graph nor the drift accounts for
    behind: list[Node]  # their own callers, as deep as the question asks
    breaks: list[Break]  # measured against git
    breaks_gap: str  # a sentence, if the search for those did not come to its end
    assessment: Assessment | None  # of the drift
    has_namesakes: bool  # the question may mean several definitions
    is_drift_untold: bool  # its correction was to be told now, and could not be worked out


def verdict(call: GraphCall, completion: Completion, tells_drift: bool) -> Verdict | None:
    """The findings as a message. Without `tells_drift`, the correction has been told already."""
    assessment, parts = completion.assessment, {}
    corrected = {(use.path, use.line) for use in assessment.broken} if assessment else set()
    broken = [use for use in all_broken(completion) if (use.path, use.line) not in corrected]
    if broken:
        parts[broken_uses.RULE] = broken_uses.in_answer(broken)
    if completion.breaks_gap:
        gap = signed(broken_uses.RULE, completion.breaks_gap)
        parts[broken_uses.RULE] = f"{parts[broken_uses.RULE]}\n{gap}" if broken else gap
    if lines := _about_callers(call, completion):
        parts[RULE] = signed(RULE, *lines)
    if tells_drift and assessment and (correction := messages.correction(call, assessment)):
        parts[correction.rule] = correction.message
    if completion.is_drift_untold:
        parts["stale-answer"] = signed("stale-answer", _UNCORRECTED)
    if not parts:
        return None
    return Verdict(action="warn", rule=next(iter(parts)), message="\n".join(parts.values()))


def direct_callers(call: GraphCall, account: Account) -> list[str]:
    """In place of an answer."""
    if not account.has_subject:
        return []
    scope = "" if call.with_tests else ", without tests"
    lines = [f"Meanwhile, the direct uses of {name_in_code(call.targets[-1])} in the code{scope}:"]
    if account.unlinked:
        lines.append(f"  + {_some(_callers(account.unlinked))}")
    elif account.is_complete:
        lines.append("  none")
    return [*lines, *_doubts(account, account.possible)]


def all_broken(completion: Completion) -> list[BrokenPlace]:
    """Against git and against the index, by path and line."""
    by_place = {}
    for each in completion.breaks:
        by_place[each.path, each.line] = BrokenPlace(
            each.path, each.line, each.reason, each.is_sure
        )
    for use in completion.assessment.broken if completion.assessment else ():
        by_place[use.path, use.line] = BrokenPlace(use.path, use.line, use.reason, is_sure=True)
    return sorted(by_place.values())


def possible_callers(completion: Completion) -> list[PossibleCaller]:
    """Without those that are told as broken uses."""
    broken = {(use.path, use.line) for use in all_broken(completion)}
    possible = completion.account.possible if completion.account else []
    return [caller for caller in possible if caller not in broken]


def notes(completion: Completion, subject: Collection[Node]) -> list[str]:
    """What a repaired answer has no place for in its own shape."""
    account, assessment = completion.account, completion.assessment
    lines = [_gap(account.gap)] if account and account.gap else []
    if completion.breaks_gap:
        lines.append(completion.breaks_gap)
    if completion.is_drift_untold:
        lines.append(_UNCORRECTED)
    if assessment is None or assessment.effect is not Effect.CORRECTED:
        return lines
    settled = {caller.link.source for caller in account.linked} if account else set()
    settled.update(link.source for link in (account.refuted if account else ()))
    links = []
    for change in assessment.links:
        # The account is of uses, and says nothing about subtypes.
        is_use = change.link.kind not in ("inherits", "overrides")
        is_of_subject = account is not None and is_use and change.link.target in subject
        is_settled = change.status is Status.POSSIBLE or change.link.source in settled
        if change.status in _UNSURE and not (is_of_subject and is_settled):
            links.append(change)
    definitions = [each for each in assessment.definitions if each.change is not Change.LINES]
    rest = assessment._replace(links=tuple(links), definitions=tuple(definitions), broken=())
    return [*lines, *(f"Since indexing: {line}" for line in corrections.sentences(rest))]


def _about_callers(call: GraphCall, completion: Completion) -> list[str]:
    account = completion.account
    if account is None:
        return []
    lacking: dict[str, list[Caller]] = defaultdict(list)  # by what they use
    for caller in completion.lacking:
        path, name, line, _ = caller.link.target
        lacking[symbol_at(name, path, line) if completion.has_namesakes else "it"].append(caller)
    lines = []
    for used, callers in list(lacking.items())[:_MOST_NAMED]:
        lines.append(f"  + {used} is also used by {_some(_callers(callers))}")
    if len(lacking) > _MOST_NAMED:
        lines.append(f"  + and {count(len(lacking) - _MOST_NAMED, 'other')} of that name by more")
    if completion.behind:
        named = [symbol_at(node.name, node.path) for node in completion.behind]
        lines.append(f"  + and through those by {_some(named)}")
    if account.refuted:
        named = [symbol_at(link.source.name, link.source.path) for link in account.refuted]
        lines.append(
            f"  - a type checker finds no use of it in {_some(list(dict.fromkeys(named)))}"
        )
    lines += _doubts(account, _not_corrected(possible_callers(completion), completion.assessment))
    if not lines:
        return []
    return [f"The graph is not the whole truth about {name_in_code(call.targets[-1])}:", *lines]


def _callers(callers: list[Caller]) -> list[str]:
    return [symbol_at(link.source.name, link.source.path, line) for link, line, _ in callers]


def _doubts(account: Account, possible: list[PossibleCaller]) -> list[str]:
    lines = []
    if possible:
        named = [symbol_at("", path, line) for path, line in possible]
        lines.append(f"  ? nothing tells where that name leads at {_some(named)}")
    if account.gap and account.has_subject:
        lines.append(f"  ? {_gap(account.gap)}")
    return lines


def _not_corrected(
    possible: list[PossibleCaller], assessment: Assessment | None
) -> list[PossibleCaller]:
    told = set()
    for status, link, line in assessment.links if assessment else ():
        if status is Status.POSSIBLE:
            told.add(PossibleCaller(link.source.path, line))
    return [caller for caller in possible if caller not in told]


def _gap(cause: str) -> str:
    return f"Callers may be missing: {cause}."


def _some(named: list[str]) -> str:
    listed = ", ".join(named[:_MOST_NAMED])
    if len(named) <= _MOST_NAMED:
        return listed
    return f"{listed} and {count(len(named) - _MOST_NAMED, 'other')}"
