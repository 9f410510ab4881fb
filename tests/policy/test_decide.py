import pytest

from gitnexus_kit import settings as settings_module
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import Freshness
from gitnexus_kit.policy.decide import decide
from gitnexus_kit.policy.facts import Facts
from gitnexus_kit.policy.questions import graph_call

QUERIES = ["query", "context", "cypher", "impact", "pdg_query", "trace", "explain", "api_impact"]
QUERIES += ["route_map", "shape_check", "resource", "overview", "a_tool_of_next_year"]
OTHERS = ["detect_changes", "rename", "check", "tool_map"]
HOUSEKEEPING = ["list_repos", "group_list", "group_sync"]
PASS = ("pass", ("graphCalls",))
WARN = ("warn", ("graphCalls", "staleAnswersWarned"))
DRIFT = ("block", ("driftRefreshBlocks",))
MUST = ("block", ("mustRefreshBlocks",))


@pytest.fixture
def defaults(tmp_path):
    return settings_module.load(Repo(root=str(tmp_path), git_dir="git", common_dir="git"))


def facts(state="drifting", phase="fresh", drifting=0, **fields):
    changed = tuple(f"{number}.py" for number in range(drifting))
    freshness = Freshness(engine="gitnexus", root="/r", state=state, phase=phase, changed=changed)
    return Facts(freshness=freshness, **fields)


def verdict(tool, settings, known):
    return decide(graph_call("gitnexus", tool, {}, settings), settings, known)


def outcomes(tools, settings, known):
    return {(v.action, v.counters) for v in (verdict(tool, settings, known) for tool in tools)}


@pytest.mark.parametrize(
    ("known", "for_queries", "for_others"),
    [
        (facts("behind", "classical_fallback", 9, touched=("0.py",)), WARN, WARN),
        (facts("unknown", "classical_fallback"), WARN, WARN),
        (facts("behind", "must_refresh", 1), MUST, MUST),
        (facts("missing", "must_refresh"), MUST, MUST),
        (facts(drifting=3), DRIFT, WARN),
        (facts(drifting=1, touched=("0.py",)), DRIFT, WARN),
        (facts(drifting=2), WARN, WARN),
        (facts("fresh"), PASS, PASS),
        (facts("fresh", redirect="repo=/r"), MUST, MUST),
        (facts("missing", "must_refresh", way_out=False), WARN, WARN),
    ],
)
def test_the_verdict_table(defaults, known, for_queries, for_others):
    assert outcomes(QUERIES, defaults, known) == {for_queries}
    assert outcomes(OTHERS, defaults, known) == {for_others}
    assert outcomes(HOUSEKEEPING, defaults, known) == {PASS}


@pytest.mark.parametrize(
    ("change", "known", "outcome"),
    [
        ({"drift_refresh_threshold": 0}, facts(drifting=50, touched=("0.py",)), WARN),
        ({"drift_refresh_threshold": 0}, facts("behind", "must_refresh", 1), MUST),
        ({"drift_refresh_threshold": 1}, facts(drifting=1), DRIFT),
        ({"block_when_target_changed": False}, facts(drifting=1, touched=("0.py",)), WARN),
        ({"mode": "warn"}, facts("behind", "must_refresh", 5), WARN),
    ],
)
def test_settings_move_the_line(defaults, change, known, outcome):
    assert outcomes(["impact"], defaults._replace(**change), known) == {outcome}


def test_tools_can_change_class(defaults):
    moved = defaults._replace(tools={"block": ["rename"], "pass": ["impact"]})
    assert outcomes(["rename"], moved, facts(drifting=3)) == {DRIFT}
    assert outcomes(["impact"], moved, facts(drifting=3)) == {WARN}


def test_a_block_states_the_files_what_runs_and_the_way_out(defaults):
    known = facts(drifting=7, refresh="started", last_refresh_seconds=11.2)
    assert verdict("impact", defaults, known).message.splitlines() == [
        "The code graph is behind 7 files: 0.py, 1.py, 2.py, 3.py, 4.py and 2 more. "
        "`impact` would ignore those changes.",
        "A refresh has started (11 s last time). Retry the call and it will wait for it; "
        "reading and searching work now.",
        'To go on without the graph: gitnexus-kit fallback "<why>" [gitnexus-kit: drift-threshold]',
    ]
    assert "Run `gitnexus-kit refresh`" in verdict("impact", defaults, facts(drifting=3)).message
