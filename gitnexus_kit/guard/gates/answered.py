"""After a graph call has really completed: remembers what it settles for this agent."""

from __future__ import annotations

from gitnexus_kit.guard import recognise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.guard.context import HookContext
    from gitnexus_kit.model import GraphCall

_MOST_WORDS = 20


def remember(context: HookContext) -> None:
    calls = recognise.graph_calls(context) or _without_server(context)
    if not calls:
        return

    from gitnexus_kit.guard.gates import commit, edit
    from gitnexus_kit.policy import gates as policy

    gates, conversation = context.settings.gates, context.conversation
    for call in calls:
        entry = context.settings.catalog[call.engine]
        if gates["search"] != "off":  # answered or not, a search for the name is the next step
            for name in call.symbols:
                conversation.first_time("asked", name)
        if context.call.failed or not policy.is_answer(
            context.call.result, entry.get("noAnswer", [])
        ):
            continue
        tools = {key: policy.tool_of(words) for key, words in entry.get("suggest", {}).items()}
        if gates[edit.GATE] != "off" and call.tool == tools.get("impact"):
            for path in _files_asked_about(context, call):
                conversation.first_time("settled", edit.GATE, path)
        if gates[commit.GATE] != "off" and call.tool == tools.get("changes"):
            commit.mark_checked(context, call.engine)


def _without_server(context: HookContext) -> list[GraphCall]:
    """After a call, Cursor names no server. A tool that a gate asks for is known by its name."""
    call = context.call
    if call.kind != "mcp" or call.server:
        return []

    from gitnexus_kit.guard.gates.graphs import with_wording
    from gitnexus_kit.policy.gates import tool_of
    from gitnexus_kit.policy.questions import graph_call

    return [
        graph_call(engine, call.tool, call.arguments, context.settings)
        for engine in with_wording(context)
        if call.tool in map(tool_of, context.settings.catalog[engine].get("suggest", {}).values())
    ]


def _files_asked_about(context: HookContext, call: GraphCall) -> set[str]:
    from gitnexus_kit.freshness import symbol_table
    from gitnexus_kit.guard.gates.graphs import relative

    named = {
        relative(context, context.repo.path(name.replace("\\", "/"))) or "" for name in call.files
    }
    table = symbol_table.open_latest(context.repo, call.engine)
    homes = {found.path for name in call.symbols if table for found in table.defined(name)}
    # A file argument may be the tail of a path, and picks one of several definitions.
    picked = {home for home in homes for name in named if f"/{home}".endswith(f"/{name}")}
    return picked or {*homes, *filter(None, named)} or _id_starts(call.symbols)


def _id_starts(names: tuple[str, ...]) -> set[str]:
    """A node id such as src_auth_login starts with its file's path, but does not show its end."""
    split = [name.split("_") for name in names[:1]]
    return {"_".join(words[:end]) for words in split for end in range(1, len(words[:_MOST_WORDS]))}
