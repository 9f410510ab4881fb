"""Counts a call once when it reaches the kit by two routes.

Cursor and Copilot run Claude Code's hooks beside their own, and a call that passed a hook
may go on to the proxy. Each route judges the call; only the first counts it.
"""

from __future__ import annotations

import os
import time

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import events, files, layout

PROXY = "proxy"
_WINDOW_SECONDS = 120
_MOST_BYTES = 32 * 1024


def is_first(repo: Repo, call_key: str, host: str, route: str, passed: bool) -> bool:
    """Notes that `route` saw a call by `host`, and says whether no other route was ahead of it."""
    path, now = layout.SEEN_CALLS.of(repo), int(time.time())
    own = [str(now), call_key, host, route, str(int(passed)), os.urandom(4).hex()]
    size = files.try_append(path, " ".join(own).encode() + b"\n")
    lines = files.read(path).decode(errors="replace").splitlines()
    if size > _MOST_BYTES:
        files.try_write(path, "\n".join([*lines[-100:], ""]).encode())
    earlier = []
    for seen in (line.split() for line in lines if call_key in line):
        if seen == own:
            break
        if len(seen) == len(own) and seen[0].isdigit() and now - int(seen[0]) <= _WINDOW_SECONDS:
            earlier.append(seen[2:5])
    if route == PROXY:
        return _awaited_by_proxy(earlier) == 0
    routes = [seen_route for seen_host, seen_route, _ in earlier if seen_host == host]
    return all(routes.count(other) <= routes.count(route) for other in routes)


def hook_saw(repo: Repo, client: str, tool: str) -> tuple[object, object] | None:
    """The action and the rule that a hook of this MCP client has just given for this tool.

    The client must name the hook's host: another agent's hook has told this one nothing.
    """
    for event in events.latest(repo):
        host, at = event.get("host"), event.get("at")
        if host == PROXY and event.get("tool") == tool:
            return None  # the proxy logs only the calls that no hook saw
        is_own_hook = isinstance(host, str) and host not in ("", PROXY) and host in client.lower()
        if is_own_hook and event.get("tool") == tool:
            is_recent = isinstance(at, float) and 0 <= time.time() - at <= _WINDOW_SECONDS
            return (event.get("action"), event.get("rule")) if is_recent else None
    return None


def _awaited_by_proxy(earlier: list[list[str]]) -> int:
    """How many calls passed a hook and have not reached the proxy yet."""
    awaited: dict[str, int] = {}
    for _, route, passed in earlier:
        if route == PROXY:
            awaited = {other: max(0, number - 1) for other, number in awaited.items()}
        elif passed == "1":
            awaited[route] = awaited.get(route, 0) + 1
    return max(awaited.values(), default=0)
