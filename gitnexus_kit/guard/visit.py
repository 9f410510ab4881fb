"""One call, with the checkout and the settings that it is judged by."""

from __future__ import annotations

import os
import time

from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.model import Record
from gitnexus_kit.state import events, sightings
from gitnexus_kit.state.conversation import Conversation
from gitnexus_kit.state.files import short_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.git.repo import Repo
    from gitnexus_kit.model import ToolCall, Verdict
    from gitnexus_kit.settings import Settings


class Visit(Record):
    call: ToolCall
    repo: Repo  # where the agent works
    settings: Settings
    route: str  # the host whose wiring ran the hook, or the proxy
    started: float  # on the monotonic clock

    @property
    def conversation(self) -> Conversation:
        return Conversation(self.repo, self.call)

    def record(
        self, verdict: Verdict, identity: object, waited: float = 0, **fields: object
    ) -> None:
        """Logs a verdict, once per call. `identity` tells the call from others and is not kept."""
        call, passed = self.call, verdict.action != "block"
        if not sightings.is_first(self.repo, short_key(identity), call.host, self.route, passed):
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
    """The agent's checkout. A visit to an unrelated repository leaves it with the project."""
    here = git_repo.find(call.cwd)
    if not call.project_dir or (here and os.path.isdir(here.clone_state())):
        return here
    project = git_repo.find(call.project_dir)
    return here if not project or (here and here.common_dir == project.common_dir) else project
