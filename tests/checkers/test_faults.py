"""A checker that fails leaves its sites open, and nothing outlives its use."""

import subprocess
import sys
import time
from pathlib import Path

import pytest

from gitnexus_kit.checkers import Pool, connection, remembered, server
from tests.checkers.helpers import Checkout, is_running, standin_log
from tests.support.sandbox import wait_until
from tests.support.wheel import CHECKOUT

OPEN, SETTLED = [None, None], ["lib.py:1", "lib.py:1"]
NO_PROTOCOL = "does not speak the Language Server Protocol"


@pytest.fixture
def checkout(tmp_path):
    return Checkout.holding(tmp_path, {"lib.py": "def run(): ...\n", "use.py": "a.‸run(b.‸run)\n"})


def wait_for_all_to_end():
    started = [*standin_log("start"), *standin_log("child")]
    assert started
    wait_until(lambda: not any(map(is_running, started)), "the checker to end", 30)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("crash", "ended by itself"),
        ("refuse", 'refused to start: "no licence"'),
        ("flood", "wrote more than 1 MiB"),
        ("flood of requests", "wrote more than 1 MiB"),
        ("huge", "wrote more than 1 MiB"),
        ("endless line", NO_PROTOCOL),
        ("garbage", NO_PROTOCOL),
        ("no object", NO_PROTOCOL),
        ("deep", NO_PROTOCOL),
        ("memory", "used more than 0.25 GiB of memory"),
    ],
)
def test_a_failure_is_named(checkout, monkeypatch, fault, reason):
    monkeypatch.setattr(connection, "MOST_MEMORY_BYTES", 1024**3 // 4)
    monkeypatch.setattr(connection, "MOST_OUTPUT_BYTES", 1024**2)
    checkout.use_standin_checker(fault)
    assert checkout.leads() == OPEN
    assert checkout.failures["python"].endswith(reason)
    wait_for_all_to_end()


@pytest.mark.parametrize("fault", ["hang", "deaf"])
def test_a_checker_that_hangs_is_left_behind(checkout, fault):
    """The stand-in sleeps for ten minutes. The file is more than a pipe holds."""
    checkout.put({"use.py": "a.‸run(b.‸run)\n" + "#" * 500_000})
    checkout.use_standin_checker(fault)
    began = time.monotonic()
    assert checkout.leads(seconds=1.5) == OPEN
    assert time.monotonic() - began < 15
    wait_for_all_to_end()


@pytest.mark.posix
def test_a_program_that_is_missing_or_cannot_run(checkout, tmp_path):
    program = tmp_path / "checker"
    checkout.configure(typeCheckers={"python": [str(program)]})
    assert checkout.leads() == OPEN and "was not found" in checkout.failures["python"]
    program.write_bytes(b"\0")
    program.chmod(0o755)
    assert checkout.leads() == OPEN and "could not be started" in checkout.failures["python"]


def test_without_typescript_its_sites_stay_open_and_pythons_do_not(checkout, monkeypatch):
    monkeypatch.delenv("GITNEXUS_TYPESCRIPT")
    checkout.put({"use.py": "import lib\nlib.‸run()\n", "use.ts": "''.‸trim()\n"})
    assert checkout.leads() == ["lib.py:1", None]
    assert "run `gitnexus-kit init`" in checkout.failures["typescript"]


def test_a_kept_server_that_stays_silent_is_replaced(checkout, monkeypatch):
    monkeypatch.setattr(server, "_HUNG_SECONDS", 0.1)
    checkout.use_standin_checker("deaf")
    pool = Pool()
    for starts in (1, 2):
        assert checkout.leads(pool=pool, seconds=0.5) == OPEN
        wait_until(lambda: len(standin_log("start")) == starts, "a start", 30)  # noqa: B023
    assert not is_running(standin_log("start")[0])
    pool.close()


def test_a_checker_that_hangs_takes_no_time_from_another(checkout):
    checkout.put(
        {"use.py": "", "a.go": "package a\nvar b = ‸c\n", "z.py": "import lib\nlib.‸run\n"}
    )
    checkout.use_standin_checker("deaf", language="go")
    assert checkout.leads(seconds=4) == [None, "lib.py:1"]


@pytest.mark.parametrize("off", ["off", {"python": "off"}, {"Python": False, "go": "on"}])
def test_a_checker_can_be_switched_off(checkout, off):
    checkout.put({"use.py": "import lib\nlib.‸run()\n"})
    checkout.configure(typeCheckers=off)
    assert checkout.leads() == [None]
    checkout.configure(typeCheckers="on")
    assert checkout.leads() == ["lib.py:1"]


def test_an_answer_that_cannot_be_read_whole_settles_nothing(checkout):
    checkout.use_standin_checker("odd answer")
    assert checkout.leads() == OPEN and len(standin_log("asked")) == 2


def test_a_server_that_was_still_loading_is_asked_again(checkout):
    checkout.use_standin_checker("loading")
    assert checkout.leads() == SETTLED


def test_a_request_that_was_overtaken_is_not_remembered(checkout):
    checkout.use_standin_checker("overtaken")
    assert checkout.leads() == checkout.leads() == OPEN
    assert len(standin_log("asked")) == 4


def test_the_next_question_goes_on_where_time_ran_out(checkout):
    checkout.use_standin_checker("one answer")
    assert checkout.leads(seconds=2) == ["lib.py:1", None]
    assert checkout.leads() == SETTLED


def test_all_calls_share_the_seconds(checkout, monkeypatch):
    monkeypatch.setenv("GITNEXUS_KIT_TYPE_CHECK_SECONDS", "1")
    checkout.use_standin_checker("slow")
    with checkout.checkers(seconds=600) as checkers:
        assert checkers.definitions(checkout.positions) == {}
        (Path.home() / "go on").touch()
        assert checkers.definitions(checkout.positions) == {}


def test_hooks_pause_a_checker_that_never_answers_and_the_proxy_does_not(checkout, monkeypatch):
    monkeypatch.setenv("GITNEXUS_KIT_TYPE_CHECK_SECONDS", "0.2")
    checkout.use_standin_checker("slow")
    for _ in range(remembered.MOST_FRUITLESS_STARTS):
        assert checkout.leads() == OPEN and not checkout.failures
    assert checkout.leads() == OPEN and "gave no answer" in checkout.failures["python"]
    with monkeypatch.context() as later:
        later.setattr(remembered, "PAUSE_SECONDS", 0)
        assert checkout.leads() == OPEN and not checkout.failures

    pool = Pool()
    assert checkout.leads(pool=pool) == OPEN and not checkout.failures
    (Path.home() / "go on").touch()
    wait_until(lambda: checkout.leads(pool=pool) == SETTLED, "the kept server's answer", 60)
    pool.close()
    assert checkout.leads() == SETTLED  # from what the proxy has saved
    wait_for_all_to_end()


ASK = """
import signal, sys
from gitnexus_kit import deadline
sys.path.append(sys.argv[1])
from tests.checkers.helpers import Checkout, marks_in
deadline.use_alarm()
try:
    Checkout(sys.argv[2]).leads(marks_in("use.py", "a.‸run"), seconds=600)
except deadline.OutOfTime:
    sys.stdin.read()
"""


@pytest.mark.posix
@pytest.mark.parametrize("signal", [14, 9], ids=["alarm", "kill"])
def test_a_hook_that_is_interrupted_leaves_nothing(checkout, signal):
    checkout.use_standin_checker("hang")
    argv = [sys.executable, "-c", ASK, str(CHECKOUT), str(checkout.root)]
    with subprocess.Popen(argv, stdin=subprocess.PIPE) as hook:
        wait_until(lambda: standin_log("child"), "the checker to hang", 60)
        hook.send_signal(signal)
        wait_for_all_to_end()
        assert signal == 9 or hook.poll() is None
