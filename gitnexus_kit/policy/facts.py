"""Everything that the policy needs to know about a call, gathered beforehand."""

from typing import TYPE_CHECKING, NamedTuple

from gitnexus_kit.model import Activity, Freshness

if TYPE_CHECKING:
    from gitnexus_kit.analysis.assessment import Assessment
else:
    Assessment = object  # a call without drift has none, and is spared the import


class Facts(NamedTuple):
    freshness: Freshness
    assessment: Assessment | None = None  # None if nothing drifts, or the question is not known
    # The freshness as it would be if only the files drifted that the assessment leaves out.
    unexplained: Freshness | None = None
    touched: tuple[str, ...] = ()  # those of them that hold a word of the question
    is_repaired: bool = False  # the assessment is told after the call, as a rule in the answer
    has_waited: bool = False  # for a refresh, and the graph is whole
    redirect: str = ""  # the argument to pass, when another checkout would answer
    unchecked: str = ""  # why a fresh index would not vouch for the answer
    elsewhere: bool = False  # the index is that of another checkout than the agent's
    is_visit: bool = False  # the agent has no checkout with an index
    refresh: Activity = "idle"
    running_seconds: float = 0.0
    search_gap: str = ""  # why keyword search finds nothing, with the fix
    unregistered: bool = False  # no server knows this checkout until it is refreshed
    last_refresh_seconds: float | None = None
    direct_callers: tuple[str, ...] = ()  # lines for the block of a question that has no graph
    way_out: bool = True  # whether a refresh or a fallback could be recorded
    program: str = "gitnexus-kit"  # how the agent's shell reaches the kit
