"""One call, with the checkout and the settings that it is judged by."""

import time
from typing import TYPE_CHECKING, NamedTuple

from gitnexus_kit import engines
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import ToolCall, Verdict
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import events, seen_calls
from gitnexus_kit.state.files import short_key

if TYPE_CHECKING:
    from gitnexus_kit.state.conversation import Conversation


class HookContext(NamedTuple):
    call: ToolCall
    repo: Repo  # as a rule, where the agent works
    settings: Settings
    route: str  # the host whose wiring ran the hook, or the proxy
    started: float  # on the monotonic clock
    is_visit: bool = False  # the agent works outside `repo`, whose graph will answer

    @property
    def conversation(self) -> "Conversation":
        from gitnexus_kit.state.conversation import Conversation  # a silent pass does without it

        return Conversation(self.repo, self.call)

    def record(
        self, verdict: Verdict, identity: object, waited: float = 0, **fields: object
    ) -> None:
        """Logs a verdict, once per call. `identity` tells the call from others and is not kept."""
        call, passed = self.call, verdict.action != "block"
        route = self.route
        if call.is_repeat and route == call.host:
            route += "-again"
        if not seen_calls.is_first(self.repo, short_key(identity), call.host, route, passed):
            return
        events.record(
            self.repo,
            "verdict",
            host=call.host,
            conversation=call.session[:100],
            action=verdict.action,
            rule=verdict.rule,
            counters=verdict.counters,
            ms=round((time.monotonic() - self.started - waited) * 1000, 1),
            waited=round(waited, 2),
            **fields,
        )


def home_of(call: ToolCall) -> Repo | None:
    """The agent's checkout. In another repository that has no index, it is the project's."""
    here = git_repo.find(call.cwd)
    project = git_repo.find(call.project_dir) if call.project_dir else None
    if here is None or project is None:
        return here or project
    if here.common_dir == project.common_dir:
        return here
    return here if any(engines.get(name).has_index(here) for name in engines.MODULES) else project
