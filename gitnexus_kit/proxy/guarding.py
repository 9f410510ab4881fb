"""Puts the proxy's calls before the same judge as the hooks' calls."""

from __future__ import annotations

import os
import threading
from dataclasses import dataclass
from typing import NamedTuple

from gitnexus_kit import engines
from gitnexus_kit import settings as settings_module
from gitnexus_kit.checkers import Pool
from gitnexus_kit.documents import table_at
from gitnexus_kit.engines import outputs
from gitnexus_kit.engines.base import Engine
from gitnexus_kit.freshness.index import LONGEST_SECONDS, GuardedIndex
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.git.tracked_links import TrackedLink
from gitnexus_kit.guard import answers, judge, unjudged
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.model import GraphCall, ToolCall, Verdict
from gitnexus_kit.policy.notices import GUARD_FAILED, signed
from gitnexus_kit.policy.questions import graph_call
from gitnexus_kit.proxy.jsonrpc import Message
from gitnexus_kit.state import events, files, layout, seen_calls

TOOL_CALL = "tools/call"
RESOURCE_READ = "resources/read"

_CHECKS_AT_ONCE = 4


class Blocked(Exception):
    """Its text is the message for the agent."""


@dataclass(frozen=True)
class Caveat:
    """A call goes through, but its answer needs a second look."""

    messages: list[str]
    context: HookContext | None = None
    question: GraphCall | None = None
    is_fresh: bool = False


class Remarks(NamedTuple):
    message: str
    answer: str  # in place of the server's, if it is not empty


class Guard:
    def __init__(self, repo: Repo, engine: Engine) -> None:
        self.repo, self.client_name = repo, ""
        self._engine, self._session = engine, os.urandom(6).hex()
        self._free_entries = threading.Semaphore(_CHECKS_AT_ONCE)
        self._turnstile = threading.Lock()
        self._checkers = Pool()
        # The server outlives checkouts, and some of its tools write the index.
        self._refuse_links = outputs.Watch(repo, lambda: outputs.refuse_links(repo, engine))

    def admit(self, method: str, params: Message, started: float) -> Caveat | None:
        """Raises Blocked. It may wait for a refresh."""
        try:
            self._refuse_links()
            return self._judge(method, params, started)
        except TrackedLink as error:
            raise Blocked(signed("tracked-link", f"{error}.")) from None
        except Blocked:
            raise
        except Exception as error:
            self.log(error)
            call = ToolCall(
                host=seen_calls.PROXY,
                cwd=self.repo.root,
                server=self._engine.name,
                tool=str(params.get("name")),
                arguments=table_at(params, "arguments"),
            )
            if (verdict := unjudged.verdict(call)) and verdict.action == "block":
                raise Blocked(verdict.message) from None
            return Caveat([GUARD_FAILED])

    def remarks(self, caveat: Caveat, answer: str, failed: bool, is_plain: bool) -> Remarks:
        """The warning, if it is news, and what is out of date or missing in this answer.

        Only an answer that `is_plain` can be replaced.
        """
        messages, repaired = list(caveat.messages), ""
        try:
            for verdict in self._marks(caveat, answer, failed):
                if verdict.answer and is_plain:
                    repaired = verdict.answer
                elif verdict.message:
                    messages.append(verdict.message)
        except Exception as error:
            self.log(error)
            messages.append(GUARD_FAILED)
        return Remarks("\n".join(messages), repaired)

    def close(self) -> None:
        self._checkers.close()

    def _marks(self, caveat: Caveat, answer: str, failed: bool) -> list[Verdict]:
        context, question = caveat.context, caveat.question
        if context is None or question is None:
            return []
        if caveat.is_fresh and not answers.may_need_mark(context.settings, question, answer):
            return []
        call = context.call._replace(event="after_tool", result=answer, failed=failed)
        return answers.mark(context._replace(call=call), question, self._checkers)

    def not_delivered(self, caveat: Caveat | None) -> None:
        """A warning is said once, so one that never reached the agent must be said again."""
        if caveat and caveat.messages and caveat.context:
            caveat.context.conversation.forget()

    def log(self, error: Exception) -> None:
        events.record_error(self.repo, seen_calls.PROXY, error)

    def _judge(self, method: str, params: Message, started: float) -> Caveat | None:
        engine, repo = self._engine, self.repo
        arguments: Message | None
        if method == TOOL_CALL:
            tool, arguments = str(params.get("name")), table_at(params, "arguments")
        else:
            tool, uri = "resource", str(params.get("uri"))
            arguments = engines.calls_of(engine.name).resource_query(uri)
        if arguments is None:
            return None
        call = ToolCall(
            host=seen_calls.PROXY,
            cwd=repo.root,
            project_dir=repo.root,
            session=self._session,
            kind="mcp" if method == TOOL_CALL else "resource",
            server=engine.name,
            tool=tool,
            arguments=arguments,
            is_replaceable=method == TOOL_CALL,
        )
        files.touch(layout.FIRED.of(repo, seen_calls.PROXY))
        settings = settings_module.load(repo)  # for each call, since the proxy runs for days
        context = HookContext(
            call=call, repo=repo, settings=settings, route=seen_calls.PROXY, started=started
        )
        question = graph_call(engine.name, tool, arguments, settings)
        verdicts = self._paced_verdicts(context, question)
        verdict = verdicts[0]
        if verdict.action == "block":
            raise Blocked(verdict.message)
        messages = [verdict.message for verdict in verdicts if verdict.message]
        if verdict.action == "pass":
            is_hooked = seen_calls.hook_saw(repo, self.client_name, tool)
            if question.tool_class != "housekeeping" and not is_hooked:
                return Caveat(messages, context, question, is_fresh=True)
            return Caveat(messages, context) if messages else None
        caveat = Caveat(messages, context, question)
        if seen_calls.hook_saw(repo, self.client_name, tool) == ("warn", verdict.rule):
            self.not_delivered(caveat)
            return None
        return caveat

    def _paced_verdicts(self, context: HookContext, question: GraphCall) -> list[Verdict]:
        """Many checks at once would slow each other past their deadline, and pass as `unknown`.

        A lock around the judge would be held while a call waits. So in a burst each call first
        takes its turn at a check of its own, which spaces the calls and leaves the stat cache warm.
        """
        is_free = self._free_entries.acquire(blocking=False)
        try:
            if not is_free and question.tool_class != "housekeeping":
                with self._turnstile:
                    GuardedIndex(self.repo, self._engine, context.settings).inspect(LONGEST_SECONDS)
            return judge.judge_all(context, [question])
        finally:
            if is_free:
                self._free_entries.release()
