import subprocess
import sys

import pytest

from gitnexus_kit.process_tree import ProcessTree
from gitnexus_kit.refresh.processes import is_alive
from tests.support.sandbox import wait_until

STUBBORN = ["sh", "-c", "trap '' TERM; sleep 600 & echo $$ $!; wait"]
OWNER = """
import ast, sys
from gitnexus_kit.process_tree import ProcessTree
ProcessTree(*ast.literal_eval(sys.argv[1]))
print(flush=True)
input()
"""


def test_end_takes_the_children_too_and_may_be_repeated():
    with ProcessTree(STUBBORN, stdout=subprocess.PIPE) as tree:
        _, child = map(int, tree.stdout.readline().split())
        tree.end()
        tree.end()
    assert tree.returncode == -9
    wait_until(lambda: not is_alive(child), "the child to end")


@pytest.mark.parametrize("grace", [False, True])
def test_the_tree_ends_when_its_owner_is_killed(grace):
    argv = [sys.executable, "-c", OWNER, repr((STUBBORN, grace))]
    pipe = subprocess.PIPE
    with subprocess.Popen(argv, stdin=pipe, stdout=pipe) as owner:
        pids = list(map(int, (owner.stdout.readline() + owner.stdout.readline()).split()))
        assert len(pids) == 2 and all(map(is_alive, pids))
        owner.kill()
    wait_until(lambda: not any(map(is_alive, pids)), "the tree to end")


def test_a_missing_program_is_an_os_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        ProcessTree([str(tmp_path / "absent")])
