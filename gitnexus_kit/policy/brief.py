"""What an agent is told when it starts."""

from __future__ import annotations

from gitnexus_kit.policy import messages
from gitnexus_kit.text import duration

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.model import Facts
    from gitnexus_kit.settings import Settings

MOST_LINES = 10
_MOST_TOOL_LINES = 5
# By gate: the catalog's wording that it needs, and what it is about.
_GATES = {
    "search": ("definition", "a search for a symbol"),
    "read": ("outline", "reading a long file whole"),
    "impactBeforeEdit": ("impact", "the first edit to a file that others use"),
    "detectChangesBeforeCommit": ("changes", "a commit of source"),
}


def brief(indexes: dict[str, Facts], settings: Settings) -> str:
    """`indexes` is by the engine's title. The state comes first, so that it is never cut."""
    lines = [f"{title}: {_state(facts, settings)}" for title, facts in indexes.items()]
    usable = [
        (title, settings.catalog[facts.freshness.engine])
        for title, facts in indexes.items()
        if facts.freshness.state != "missing"
    ]
    gated = [
        what
        for gate, (key, what) in _GATES.items()
        if settings.gates[gate] == "block" and any(key in e.get("suggest", ()) for _, e in usable)
    ]
    if gated:
        lines.append(
            f"While the graph can answer, it is asked first for: {'; '.join(gated)}. "
            "Repeating such a call lets it through."
        )
    for title, entry in usable[:1]:
        if tools := entry.get("brief", [])[:_MOST_TOOL_LINES]:
            lines += [f"Which {title} tool answers what:", *tools]
    return messages.signed("brief", *lines[:MOST_LINES])


def _state(facts: Facts, settings: Settings) -> str:
    freshness = facts.freshness
    parts = [messages.describe(freshness)]
    seconds = facts.last_refresh_seconds
    took = f" ({duration(seconds)} last time)" if seconds else ""
    if freshness.state == "fresh":
        return parts[0]
    if facts.refresh != "idle":
        parts.append(f"A refresh is running{took}.")
    else:
        parts.append(f"No refresh is running; `{facts.program} refresh` starts one{took}.")
    if freshness.fallback:
        parts.append(f"Nothing is blocked, because {freshness.fallback}.")
    elif settings.mode != "warn" and freshness.phase == "must_refresh":
        parts.append("Graph calls need that refresh; reading and searching work now.")
    return " ".join(parts)
