"""The state of each index, as a JSON document and as text."""

from __future__ import annotations

import math
import os
import re
import time
from datetime import datetime, timezone
from typing import Any

from rich.text import Text

from gitnexus_kit import engines
from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.engines.indexer import how_to_allow
from gitnexus_kit.freshness.index import GuardedIndex, indexes_in_use
from gitnexus_kit.git import history
from gitnexus_kit.git.repo import Repo, is_commit_id
from gitnexus_kit.model import Freshness, GraphCall
from gitnexus_kit.policy.decide import decide
from gitnexus_kit.policy.facts import Facts
from gitnexus_kit.policy.modes import MODES, mode_of
from gitnexus_kit.refresh import proof, requests, schedule
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import download_answer, fallback, files, layout
from gitnexus_kit.text import count, duration, name_some, printable, quote

SCHEMA_VERSION = 1
_MOST_FILES_SHOWN = 15
_COLOURS = {"fresh": "green", "drifting": "yellow", "unknown": "yellow"}
_STAGES = {"queued": "queued", "git": "waiting for git to end"}
_QUERIES = {
    "pass": "pass",
    "warn": "pass with a warning",
    "block": "are blocked until a refresh",
}


def document(repo: Repo, settings: Settings, warnings: list[str]) -> dict[str, Any]:
    """The first engine's fields, and all engines under `engines`."""
    described = [_describe(index) for index in indexes_in_use(repo, settings)]
    refused = []
    for engine in engines.in_use(repo, settings):
        refused += [refusal.explain() for refusal in engines.indexer_of(engine.name).refusals(repo)]
    return {
        "schemaVersion": SCHEMA_VERSION,
        **described[0],
        "warnings": [*settings.problems, *settings.unknown, *settings.notices, *refused, *warnings],
        "engines": described,
    }


def ignore_file_problems(repo: Repo) -> list[str]:
    """Git and the engines read UTF-8 only. The kit follows them, so it must say why."""
    problems = []
    for name in files.names_in(repo.root):
        path = repo.path(name)
        if not (re.fullmatch(r"\..*ignore", name) and os.path.isfile(path)):
            continue
        if b"\0" in files.read(path)[:4]:
            problems.append(
                f"{quote(name)} is saved as UTF-16, so its rules have no effect; save it as UTF-8"
            )
    return problems


def _describe(index: GuardedIndex) -> dict[str, Any]:
    repo, engine, settings = index.repo, index.engine, index.settings
    # This is asked first: once a refresh is over, the check sees its result.
    stage, seconds = requests.activity(repo, engine.name)
    running = stage != "idle"
    inspection = index.inspect()
    freshness, past = inspection.freshness, index.history()
    info = (
        inspection.stat_cache.info
        if inspection.stat_cache
        else IndexInfo(state="missing", vectors=0)
    )
    vectors, download = _embeddings(index, info)
    is_written = stage == "running" and freshness.state in ("missing", "incomplete")
    grant = fallback.current(repo)
    is_history_known = not index.has_unknown_history(inspection)
    can_embed = vectors in proof.LACKING_VECTORS and not download
    can_improve = can_embed or inspection.flows_lag or not is_history_known
    put_off = 0.0
    if not running and requests.hooks_may_refresh(repo, engine.name, settings):
        put_off = schedule.seconds_put_off(index, inspection)
    return {
        "engine": engine.name,
        "state": freshness.state,
        "phase": freshness.phase,
        "cause": "a refresh is writing it" if is_written else freshness.cause or None,
        "evidence": freshness.evidence,
        "indexedCommit": freshness.indexed_commit,
        "headCommit": freshness.head_commit,
        "commitsBehind": _commits_behind(repo, freshness),
        "indexedAt": freshness.indexed_at,
        "driftingFiles": len(freshness.drifting),
        "drift": {
            "changed": freshness.changed,
            "added": freshness.added,
            "deleted": freshness.deleted,
        },
        "unseen": freshness.unseen,
        "doubts": [{"path": path, "reason": why} for path, why in freshness.unverified_files],
        "historyKnown": is_history_known,
        "flowsLag": inspection.flows_lag,
        "outdatedExtractions": info.outdated_extractions,
        "keywordSearchGap": info.search_gap or None,
        "needsPerson": engine.needs_person(repo) or None,
        "driftRefreshThreshold": settings.drift_refresh_threshold,
        "queries": _action_on_queries(index, freshness),
        "mode": settings.mode,
        "embeddings": {
            "state": vectors,
            "count": info.vectors or 0,
            "lastError": past.embeddings_error or None,
            "download": download or None,
        },
        "refresh": {
            "running": running,
            "stage": stage,
            "runningSeconds": round(seconds, 1),
            "putOffSeconds": math.ceil(put_off),
            "lastDurationSeconds": past.seconds or None,
            "lastError": past.error or None,
            "log": layout.REFRESH_LOG.of(repo, engine.name),
        },
        "fallback": grant and {"reason": grant.reason, "until": _iso(grant.until)},
        "next": None if put_off else _next_step(freshness, running, can_improve),
    }


def _embeddings(index: GuardedIndex, info: IndexInfo) -> tuple[str, str]:
    """Their state, and the download that waits for the user's answer."""
    past = index.history()
    state = proof.embeddings_state(info, past) if index.settings.embeddings else "off"
    if state not in proof.LACKING_VECTORS:
        return state, ""
    if past.embeddings_declined:
        return "off", ""
    answer = download_answer.load()
    download = "" if answer else proof.embedding_download(index)
    return ("off", "") if download and answer is False else (state, download)


def _action_on_queries(index: GuardedIndex, freshness: Freshness) -> str:
    settings = index.settings
    if mode_of(settings).corrects and freshness.drifting and freshness.evidence == "content":
        return "warn"
    any_query = GraphCall(engine=index.name, tool="query", tool_class="query", arguments={})
    return decide(any_query, settings, Facts(freshness=freshness)).action


def _commits_behind(repo: Repo, freshness: Freshness) -> int | None:
    indexed, head = freshness.indexed_commit or "", freshness.head_commit
    return history.commits_between(repo, indexed, head) if head and is_commit_id(indexed) else None


def _next_step(freshness: Freshness, running: bool, can_improve: bool) -> str | None:
    if freshness.state == "unknown":
        return "gitnexus-kit doctor"
    if freshness.state != "fresh" and running:
        return "wait for the running refresh, or follow it with gitnexus-kit refresh"
    if freshness.state != "fresh" or can_improve:
        return "gitnexus-kit refresh"
    return None


def _iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, timezone.utc).isoformat(timespec="seconds")


def render(status: dict[str, Any]) -> Text:
    return Text("\n\n").join(_render_engine(described) for described in status["engines"])


def render_all(documents: list[dict[str, Any]]) -> Text:
    lines = []
    for document in documents:
        for status in document["engines"]:
            state, number = status["state"], status["driftingFiles"]
            drifting = count(number, "file") if number else ""
            line = Text.assemble(
                (f"{state:<11}", _COLOURS.get(state, "red")),
                f"{drifting:<11}",
                f"{status['engine']} in {quote(document['repository'])}",
            )
            lines.append(line)
    if not lines:
        return Text("No checkout is known yet; run `gitnexus-kit init` in one.")
    return Text("\n").join(lines)


def _render_engine(status: dict[str, Any]) -> Text:
    state, number = status["state"], status["driftingFiles"]
    text = Text.assemble(
        f"{engines.get(status['engine']).title} index: ",
        (state, f"bold {_COLOURS.get(state, 'red')}"),
    )
    if number:
        text.append(f", {count(number, 'file')} to refresh")
    if status["cause"]:
        text.append(f": {status['cause']}")
    drift = []
    for kind, paths in status["drift"].items():
        drift += [(kind, path) for path in paths]
    rows = [(f"  {kind}", quote(path)) for kind, path in drift[:_MOST_FILES_SHOWN]]
    if len(drift) > _MOST_FILES_SHOWN:
        rows.append(("", f"and {len(drift) - _MOST_FILES_SHOWN} more; --json lists them all"))
    for label, value in (*rows, *_details(status)):
        text.append(f"\n{label:<12}", "dim")
        text.append(value)
    return text


def _local_time(stamp: str) -> str:
    try:
        moment = datetime.fromisoformat(stamp.replace("Z", "+00:00")).astimezone()
    except (ValueError, OverflowError):
        return quote(stamp)
    return moment.strftime("%Y-%m-%d %H:%M:%S")


def _details(status: dict[str, Any]) -> list[tuple[str, str]]:
    """Each row is a label and its text."""
    queries = _QUERIES[status["queries"]]
    if status["driftingFiles"] and status["queries"] == "warn":
        mode = MODES[status["mode"]]
        if mode.corrects:
            queries = "pass, corrected where needed"
        elif mode.blocks and status["phase"] == "fresh":
            queries += ", but one that these changes affect may be blocked"
    rows = [("Queries", queries)]
    if status["unseen"]:
        rows.append(("Untracked", f"not in the graph until git add: {name_some(status['unseen'])}"))
    for file in status["doubts"][:3]:
        rows.append(("Unverified", f"{quote(file['path'])} {file['reason']}"))
    if not status["historyKnown"]:
        rows.append(("History", "unknown, so edges may be wrong; the next refresh is a full one"))
    if status["flowsLag"]:
        rows.append(("Flows", "flows and communities are older than the rest of the graph"))
    if outdated := status["outdatedExtractions"]:
        rows.append(("Extracted", f"by a model, from an earlier version of {name_some(outdated)}"))
    if status["keywordSearchGap"]:
        rows.append(("Search", status["keywordSearchGap"]))
    if status["needsPerson"]:
        rows.append(("Options", status["needsPerson"]))
    if status["indexedAt"]:
        indexed = _local_time(status["indexedAt"])
        if commit := status["indexedCommit"]:
            indexed += f", at {printable(commit[:8])}"
        if behind := status["commitsBehind"]:
            indexed += f" ({count(behind, 'commit')} ago)"
        rows.append(("Indexed", indexed))
    if status["evidence"] == "mtime":
        rows.append(("Evidence", "no file hashes, so a removed untracked file goes unnoticed"))
    if status["embeddings"]["state"] in proof.LACKING_VECTORS:
        state = status["embeddings"]["state"]
        rows.append(("Embeddings", f"{state}; only semantic search needs them"))
    if download := status["embeddings"]["download"]:
        rows.append(("", how_to_allow(download)))
    refresh = status["refresh"]
    if refresh["running"]:
        usual = refresh["lastDurationSeconds"]
        about = f" of about {duration(usual)}" if usual else ""
        running = f"running for {duration(refresh['runningSeconds'])}{about}"
        rows.append(("Refresh", _STAGES.get(refresh["stage"], running)))
    elif refresh["putOffSeconds"]:
        pause, took = duration(refresh["putOffSeconds"]), duration(refresh["lastDurationSeconds"])
        why = f"the last one took {took}, and answers can be corrected meanwhile"
        rows.append(("Refresh", f"put off for {pause}: {why}"))
    elif refresh["lastError"]:
        rows.append(("Refresh", f"failed: {printable(refresh['lastError'])}"))
    elif refresh["lastDurationSeconds"]:
        rows.append(("Refresh", f"took {duration(refresh['lastDurationSeconds'])} last time"))
    if refresh["running"] or refresh["lastError"] or status["embeddings"]["lastError"]:
        rows.append(("Log", refresh["log"]))
    if grant := status["fallback"]:
        left = datetime.fromisoformat(grant["until"]).timestamp() - time.time()
        rows.append(("Fallback", f"{duration(left)} left: {quote(grant['reason'])}"))
    return [*rows, ("Next", status["next"] or "nothing to do")]
