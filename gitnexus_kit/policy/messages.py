"""What the agent is told: which files, what is running, and the way out."""

from gitnexus_kit.analysis.assessment import Assessment, Effect
from gitnexus_kit.model import Freshness, GraphCall, Verdict
from gitnexus_kit.policy import corrections
from gitnexus_kit.policy.facts import Facts
from gitnexus_kit.policy.notices import EDIT_BY_HAND, signed
from gitnexus_kit.text import count, duration, name_some, quote

_MOST_NAMES_SOUGHT = 3
_MOVED = "Only lines have moved since indexing:"
_LACKS = "This answer lacks these changes since indexing:"


def describe(freshness: Freshness) -> str:
    if freshness.state == "unknown":
        return f"Whether the code graph is current could not be checked: {freshness.cause}."
    if freshness.state in ("missing", "incomplete"):
        return f"The code graph of this checkout is {freshness.state}: {freshness.cause}."
    if freshness.state == "fresh":
        scope = "the files that git tracks" if freshness.unseen else "the working tree"
        return f"The code graph matches {scope}."
    drifting = freshness.drifting
    behind = f"The code graph is behind {count(len(drifting), 'file')}: {name_some(drifting)}."
    return " ".join(
        [behind, *(f"{quote(path)} {why}." for path, why in freshness.unverified_files[:1])]
    )


def activity(facts: Facts) -> str:
    """Of a refresh that is not idle."""
    usual = duration(facts.last_refresh_seconds) if facts.last_refresh_seconds else ""
    if facts.refresh == "running":
        about = f" of about {usual}" if usual else ""
        return f"A refresh is still running, for {duration(facts.running_seconds)}{about}."
    doing = {"started": "has started", "queued": "is queued", "git": "is waiting for git to end"}
    return f"A refresh {doing[facts.refresh]}{f' ({usual} last time)' if usual else ''}."


def block(rule: str, call: GraphCall, facts: Facts) -> str:
    way_out = f'To go on without the graph: {facts.program} fallback "<why>"'
    if call.writes:
        way_out = EDIT_BY_HAND
    if rule == "wrong-checkout":
        return signed(rule, _redirect(call, facts), way_out)
    if rule == "stale-write":
        harm = (_harm_of_write(call, facts), _whose(facts))
        return signed(rule, *harm, _refresh_for_write(facts), _redirect(call, facts), way_out)
    limit = f"{facts.assessment.limit}." if facts.assessment and facts.assessment.limit else ""
    harm = (_harm(call, facts), _whose(facts))
    steps = (_refresh(facts), _redirect(call, facts), way_out)
    meanwhile = _correction(call, facts.assessment, "Meanwhile, since indexing:")
    return signed(rule, *harm, limit, *meanwhile, *facts.direct_callers, *steps)


def live(rule: str, call: GraphCall, facts: Facts) -> str:
    title = _MOVED if rule == "live-moved" else _LACKS
    correction = [] if facts.is_repaired else _correction(call, facts.assessment, title)
    lines = [*correction, _gaps(facts), _whose(facts)]
    return signed(rule, *lines) if any(lines) else ""


def correction(call: GraphCall, assessment: Assessment) -> Verdict | None:
    """After a call whose answer was to be repaired, in case that it cannot be."""
    has_moved = assessment.effect is Effect.MOVED
    rule = "live-moved" if has_moved else "live-corrected"
    lines = _correction(call, assessment, _MOVED if has_moved else _LACKS)
    return Verdict(action="warn", rule=rule, message=signed(rule, *lines)) if lines else None


def warning(rule: str, call: GraphCall, facts: Facts) -> str:
    freshness = facts.freshness
    lines = [describe(freshness)]
    if freshness.drifting and call.tool_class == "other":
        lines[0] += f" `{quote(call.tool)}` may miss or misplace what changed in them."
    elif freshness.drifting and facts.is_repaired:
        lines[0] += " This answer is corrected for those that could be compared; others are not."
    elif freshness.drifting:
        lines[0] += " Answers do not include those changes; read the files where it matters."
    elif freshness.state != "fresh":
        lines[0] += " Confirm its answers against the files."
    if not facts.is_repaired:
        lines += _correction(call, facts.assessment, _LACKS)
    lines += [_gaps(facts), _whose(facts)]
    if facts.unchecked and freshness.state != "unknown":
        lines.append(f"The answer may be out of date in other ways too: {facts.unchecked}.")
    if freshness.unseen:
        lines.append(
            f"This engine skips untracked files, so answers lack {name_some(freshness.unseen)}. "
            "Read them where it matters; a refresh includes them once git tracks them."
        )
    if freshness.fallback:
        lines.append(f"Queries are not blocked, because {freshness.fallback}.")
    elif not facts.way_out:
        lines.append("Queries are not blocked, because the kit cannot write to its folder in .git.")
    return signed(rule, *lines, _redirect(call, facts))


def stale_answer(changed: list[str], gone: list[str], holders: dict[str, list[str]]) -> str:
    """Marks what is out of date in an answer that went through."""
    return signed(
        "stale-answer",
        f"In this answer, changed since indexing: {name_some(changed, 10)}." if changed else "",
        f"In this answer, but no longer there: {name_some(gone, 10)}." if gone else "",
        *(
            f"{quote(name)} is not in the graph yet; it now occurs in {name_some(paths)}."
            for name, paths in list(holders.items())[:_MOST_NAMES_SOUGHT]
        ),
    )


def stale_documents(paths: list[str]) -> str:
    return signed(
        "stale-answer",
        f"The graph is behind these documents, so read them as they are: {name_some(paths, 10)}.",
    )


def changed_within_line(freshness: Freshness) -> str:
    return signed(
        "stale-answer",
        f"{describe(freshness)} This answer lacks any change that an earlier command of the line "
        "made.",
    )


def same_content(title: str) -> str:
    return signed(
        "same-content",
        f"{title} may call its index stale, because it counts commits. The source files and "
        "documents match the index, so no indexing is needed.",
    )


def _harm_of_write(call: GraphCall, facts: Facts) -> str:
    harm = f"{describe(facts.freshness)} `{quote(call.tool)}` would rewrite files"
    if not facts.touched:
        return f"{harm} from a graph that may lack some uses."
    harm += f" without knowing of the changes in {name_some(facts.touched)}."
    harm += " Preview it again on a fresh graph."
    if set(facts.touched) & set(facts.freshness.unseen):
        harm += " A refresh takes in untracked files only after `git add -N`."
    return harm


def _refresh_for_write(facts: Facts) -> str:
    if facts.freshness.state == "unknown" and facts.unchecked:
        return ""  # no refresh would let the kit check that graph
    if not facts.freshness.fallback:
        return _refresh(facts)
    return f"Queries pass, because {facts.freshness.fallback}, but this does not. {_refresh(facts)}"


def _harm(call: GraphCall, facts: Facts) -> str:
    summary = describe(facts.freshness)
    if facts.touched and call.subject_unknown:
        return (
            f"{summary} The line does not spell out what `{quote(call.tool)}` asks about, "
            "so those changes may bear on it."
        )
    if facts.touched and set(facts.touched) <= dict(facts.freshness.unverified_files).keys():
        return f"{summary} So `{quote(call.tool)}` may be answered wrongly."
    if facts.freshness.state in ("missing", "incomplete") and facts.refresh == "running":
        return "The code graph of this checkout is being written."
    if facts.touched:
        return f"{summary} The changes in {name_some(facts.touched)} bear on this question."
    if facts.freshness.drifting:
        return f"{summary} `{quote(call.tool)}` would ignore those changes."
    return summary


def _correction(call: GraphCall, assessment: Assessment | None, title: str) -> list[str]:
    if assessment is None or not assessment.compared:
        return []
    is_news = assessment.effect in (Effect.CORRECTED, Effect.AFFECTED)
    if is_news or (assessment.effect is Effect.MOVED and title == _MOVED):
        return corrections.lines(call, assessment, title)
    return []


def _gaps(facts: Facts) -> str:
    """The files that the assessment could not speak for."""
    assessment = facts.assessment
    gaps = dict((*assessment.not_compared, *assessment.partly_compared)) if assessment else {}
    if not gaps:
        return ""
    first = next(iter(gaps))
    cause = f"{quote(first)} {gaps[first]}"
    return f"Not compared, so read where it matters: {name_some(list(gaps))} ({cause})."


def _whose(facts: Facts) -> str:
    return (
        f"It is the graph of {quote(facts.freshness.root)}."
        if facts.elsewhere or facts.is_visit
        else ""
    )


def _refresh(facts: Facts) -> str:
    took = (
        f" ({duration(facts.last_refresh_seconds)} last time)" if facts.last_refresh_seconds else ""
    )
    if facts.refresh == "idle":
        command = f"`{facts.program} refresh`{' in that folder' if facts.elsewhere else ''}"
        return f"Run {command}{took} and retry; reading and searching work now."
    return (
        f"{activity(facts)} Retry the call and it will wait for it; reading and searching work now."
    )


def _redirect(call: GraphCall, facts: Facts) -> str:
    if not facts.redirect:
        return ""
    first = f"run `{facts.program} refresh`, which registers it, and " * facts.unregistered
    how = "use a graph tool and pass" if call.tool == "resource" else "pass"
    return (
        f"`{quote(call.tool)}` would be answered from another checkout. "
        f"To ask about this one, {first}{how} {facts.redirect}."
    )
