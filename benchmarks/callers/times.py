"""The time that the kit adds to a question that it has not been asked before."""

import json
import statistics
import time

from benchmarks.callers import answers

PROXY_LIMIT_MS, HOOK_LIMIT_MS = 100, 500
_WARM_UP, _TIMED = 5, 40
_TOOL = "mcp__gitnexus__impact"


def report(project, questions):
    """Prints the table, and says whether both rows hold."""
    # What a checker settled is cached by site, and questions about one name share their sites.
    distinct = list({question.function.name: question for question in questions}.values())
    distinct = distinct[: _WARM_UP + _TIMED]
    project.forget_cache()
    with project.engine() as engine, project.proxy() as proxy:
        own, proxied = [], []
        for question in distinct:
            own.append(_timed(engine.call, "impact", **question.arguments))
            proxied.append(_timed(proxy.call, "impact", **question.arguments))
    project.forget_cache()
    hooks = json.loads((project.clone.root / ".claude/settings.local.json").read_text())["hooks"]
    hooked = [_timed(_through_hooks, project.clone, hooks, question) for question in distinct]

    own, proxied, hooked = own[_WARM_UP:], proxied[_WARM_UP:], hooked[_WARM_UP:]
    engine_ms = statistics.median(ms for ms, _ in own)
    by_proxy = [(ms - bare_ms, text) for (ms, text), (bare_ms, _) in zip(proxied, own, strict=True)]
    print(f"The engine's own answer takes {engine_ms:.0f} ms, over {len(own)} questions.\n")
    print(
        "| Time added | Median | To the engine's own | Slowest tenth from | Repaired | Complete |"
    )
    print("|---|---|---|---|---|---|")
    within = [
        _show("Through the proxy", by_proxy, engine_ms, PROXY_LIMIT_MS),
        _show("Through the hooks", hooked, engine_ms, HOOK_LIMIT_MS),
    ]
    return all(within)


def _timed(action, *arguments, **keywords):
    started = time.perf_counter()
    result = action(*arguments, **keywords)
    return (time.perf_counter() - started) * 1000, result


def _through_hooks(clone, hooks, question):
    """The text that the model gets. Claude Code runs one hook before the call and one after."""

    def run(event, **fields):
        payload = clone.claude_payload(_TOOL, question.arguments, event, **fields)
        payload["tool_use_id"] = question.arguments["target_uid"]
        command = hooks[event][0]["hooks"][0]["command"]
        return (clone.hook("claude", payload, command) or {}).get("hookSpecificOutput", {})

    assert "permissionDecision" not in run("PreToolUse")
    blocks = [{"type": "text", "text": question.bare_answer}]
    reply = run("PostToolUse", tool_response=blocks)
    output = reply.get("updatedMCPToolOutput") or reply.get("updatedToolOutput") or blocks
    return "\n".join(block["text"] for block in output)


def _show(what, results, engine_ms, limit_ms):
    """A kit that gives up is quick too, so the row says how many answers it finished."""
    times = [ms for ms, _ in results]
    findings = [answers.json_in(text).get("gitnexusKit") for _, text in results]
    repaired = [finding for finding in findings if finding]
    median = statistics.median(times)
    within = median <= limit_ms and bool(repaired)
    cells = [
        f"{median:.0f} ms{'' if within else ' (missed)'}",
        f"{median / engine_ms:.2f} x",
        f"{statistics.quantiles(times, n=10)[-1]:.0f} ms",
        f"{len(repaired)} of {len(results)}",
        f"{sum(finding['complete'] for finding in repaired)} of {len(results)}",
    ]
    print(f"| {what} | {' | '.join(cells)} |")
    return within
