"""Starting, a dead server, and leaving nothing behind."""

import os
import signal
import time

import psutil
import pytest

from gitnexus_kit.refresh.processes import is_alive
from tests.proxy.wire import request, server_lines, texts, tool_call
from tests.support.sandbox import BIN, wait_until

SLOW_TO_EXIT = """
import os, time
from gitnexus_kit.cli.main import main
leave = os._exit
os._exit = lambda code: (time.sleep(0.5), leave(code))
main()
"""


@pytest.mark.posix
@pytest.mark.parametrize("ending", ["input", "SIGTERM", "SIGKILL", "group"])
def test_no_process_outlives_the_proxy(start, ending):
    proxy = start(start_new_session=True)
    grandchild = int(texts(proxy.call(child=True, deaf=True))[0])
    children = psutil.Process(proxy.process.pid).children()
    family = [grandchild, *(child.pid for child in children)]
    assert proxy.ask("ping")["result"]["pid"] in family
    assert all(map(is_alive, family))
    if ending == "input":
        assert proxy.finish() == ([], 0)
    elif ending == "group":
        os.killpg(proxy.process.pid, signal.SIGKILL)
    else:
        proxy.process.send_signal(getattr(signal, ending))
    proxy.process.wait(120)
    wait_until(lambda: not any(map(is_alive, family)), "the server and its child to end")
    assert proxy.stderr == ""


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGINT", "output"])
@pytest.mark.parametrize("busy", [False, True])
def test_a_server_that_the_proxy_ends_is_no_failure(start, tmp_path, ending, busy):
    # On a loaded machine the proxy's threads can see the server end before the proxy has gone.
    proxy = start(program=[BIN / "python", "-c", SLOW_TO_EXIT], reads=ending != "output")
    if busy:
        proxy.send(tool_call(1, hold=str(tmp_path / "never")))
    if ending == "output":
        proxy.process.stdout.close()
        proxy.send(request(2, "ping"))
    else:
        proxy.ask("ping")
        proxy.process.send_signal(getattr(signal, ending))
    assert (proxy.process.wait(120), proxy.stderr) == (0, "")


def test_a_second_signal_does_not_cut_the_ending_short(proxy):
    server = proxy.ask("ping")["result"]["pid"]
    proxy.call(deaf=True)
    while proxy.process.poll() is None:
        proxy.process.terminate()
        time.sleep(0.2)
    assert (proxy.process.returncode, proxy.stderr, is_alive(server)) == (0, "", False)


def test_every_open_call_hears_why_the_server_died(proxy, tmp_path):
    grandchild = int(texts(proxy.call(child=True))[0])  # it holds the server's output open
    proxy.send(tool_call(1, hold=str(tmp_path / "never")))
    wait_until(lambda: len(server_lines()) == 2)
    proxy.send(tool_call(2, die="database is locked"))
    errors = {
        reply["id"]: reply["error"]["message"] for reply in (proxy.receive(), proxy.receive())
    }
    assert errors[1] == errors[2]
    assert "GitNexus MCP server ended with exit code 3" in errors[1]
    assert "database is locked" in errors[1]
    assert proxy.process.wait(120) == 1
    wait_until(lambda: not is_alive(grandchild))


def test_a_server_that_dies_at_its_start_is_explained_in_the_first_reply(indexed, start):
    indexed.configure(engineCommand=["sh", "-c", "echo no such module >&2; exit 9"])
    proxy = start()
    wait_until(lambda: "exit code 9" in proxy.stderr)
    assert "no such module" in proxy.ask("initialize")["error"]["message"]
    assert proxy.process.wait(120) == 1


def test_it_serves_the_named_repository_from_anywhere(indexed, start, tmp_path):
    proxy = start("--repo", str(indexed.root / "src"), "--engine", "gitnexus", cwd=tmp_path)
    assert proxy.ask("ping")["result"]["cwd"] == str(indexed.root)


def test_a_start_that_cannot_work_names_its_cause(box, tmp_path):
    def failure(*arguments, **options):
        done = box.kit("mcp", *arguments, check=False, **options)
        assert (done.returncode, done.stdout, "Traceback" in done.stderr) == (1, "", False)
        return done.stderr

    assert "name one with --repo" in failure(cwd=tmp_path)
    assert "no folder in a git repository" in failure("--repo", "mistyped")
    box.configure(engineCommand=[str(tmp_path / "gone")])
    assert "gone) could not start" in failure()
