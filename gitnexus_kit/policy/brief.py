"""What an agent is told when it starts."""

from __future__ import annotations

from gitnexus_kit.policy import messages, notices
from gitnexus_kit.policy.facts import Facts
from gitnexus_kit.policy.modes import mode_of
from gitnexus_kit.settings import Settings
from gitnexus_kit.text import duration

MOST_LINES = 10
_MOST_TOOL_LINES = 5


def brief(indexes: dict[str, Facts], settings: Settings, gates: dict[str, str]) -> str:
    """`indexes` is by title; `gates` has what each is about, by the wording that it needs."""
    # The state comes first, so that it is never cut.
    lines = [f"{title}: {_state(facts, settings)}" for title, facts in indexes.items()]
    lines += [
        f"{title}: {facts.search_gap}." for title, facts in indexes.items() if facts.search_gap
    ]
    usable = [
        (title, settings.catalog[facts.freshness.engine])
        for title, facts in indexes.items()
        if facts.freshness.state != "missing"
    ]
    worded = {key for _, entry in usable for key in entry.get("suggest", ())}
    gated = [about for key, about in gates.items() if key in worded]
    if gated:
        lines.append(
            f"While the graph can answer, it is asked first for: {'; '.join(gated)}. "
            "Repeating such a call lets it through."
        )
    for title, entry in usable[:1]:
        searching = [name for name, tool in entry["tools"].items() if tool.get("shape") == "search"]
        useless = tuple(f"`{name}`." for name in searching) if indexes[title].search_gap else ()
        advised = [line for line in entry.get("brief", []) if not line.endswith(useless)]
        if tools := advised[:_MOST_TOOL_LINES]:
            lines += [f"Which {title} tool answers what:", *tools]
    return notices.signed("brief", *lines[:MOST_LINES])


def _state(facts: Facts, settings: Settings) -> str:
    freshness = facts.freshness
    parts = [messages.describe(freshness)]
    seconds = facts.last_refresh_seconds
    took = f" ({duration(seconds)} last time)" if seconds else ""
    if freshness.state == "fresh":
        return parts[0]
    is_corrected = mode_of(settings).corrects and freshness.drifting
    if facts.refresh != "idle":
        parts.append(messages.activity(facts))
    elif not (is_corrected and settings.auto_refresh):  # the agent would undo a pause
        parts.append(f"No refresh is running; `{facts.program} refresh` starts one{took}.")
    if freshness.fallback:
        parts.append(f"Queries are not blocked, because {freshness.fallback}.")
    elif is_corrected:
        parts.append("Graph calls work now, and come with a correction where they need one.")
    elif mode_of(settings).blocks and freshness.phase == "must_refresh":
        parts.append("Graph calls need that refresh; reading and searching work now.")
    return " ".join(parts)
