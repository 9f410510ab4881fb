"""The public Python API. Everything else in the package is private and may change."""

from __future__ import annotations

import os
import time
from typing import Any

from gitnexus_kit import engines, settings
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.guard import completing
from gitnexus_kit.guard.act import with_activity
from gitnexus_kit.guard.answers import is_about_symbol
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.guard.gather import Findings, gather, with_way_out
from gitnexus_kit.model import Freshness, KitError, ToolCall, Verdict
from gitnexus_kit.policy.questions import graph_call

__all__ = ["Freshness", "KitError", "Verdict", "check_freshness", "decide_call"]


def check_freshness(path: str | os.PathLike[str] = ".", *, engine: str | None = None) -> Freshness:
    """How the index of the checkout that holds `path` compares with its files."""
    repo, current, name = _open(path, engine)
    return GuardedIndex(repo, engines.get(name), current).inspect().freshness


def decide_call(
    tool: str,
    arguments: dict[str, Any] | None = None,
    path: str | os.PathLike[str] = ".",
    *,
    engine: str | None = None,
) -> Verdict:
    """The guard's verdict on a graph tool call. It counts nothing, and starts no refresh."""
    repo, current, name = _open(path, engine)
    call = ToolCall(host="api", cwd=os.path.abspath(path), arguments=arguments or {})
    context = HookContext(
        call=call, repo=repo, settings=current, route="api", started=time.monotonic()
    )
    findings = gather(context, graph_call(name, tool, call.arguments, current))
    if findings.verdict().action == "block":
        return with_activity(with_way_out(context, findings)).verdict()
    return _with_completion(findings)


def _with_completion(findings: Findings) -> Verdict:
    """Adds what hooks say after the call: the callers that the graph lacks, and broken uses."""
    verdict, facts = findings.verdict(), findings.facts
    if not is_about_symbol(findings.call) or facts.unchecked:
        return verdict
    known = (findings.call, findings.guarded, findings.inspection, facts.assessment)
    completion, _ = completing.complete(*known)
    if completion is None or verdict.action == "pass":
        return completion or verdict
    return verdict._replace(message=f"{verdict.message}\n{completion.message}")


def _open(
    path: str | os.PathLike[str], engine: str | None
) -> tuple[git_repo.Repo, settings.Settings, str]:
    repo = git_repo.find(os.fspath(path))
    if repo is None:
        raise KitError(f"{os.fspath(path)} is not inside a git repository")
    if engine is not None and engine not in engines.MODULES:
        raise KitError(f"unknown engine {engine!r}; the engines are {', '.join(engines.MODULES)}")
    current = settings.load(repo)
    return repo, current, engine or engines.in_use(repo, current)[0].name
