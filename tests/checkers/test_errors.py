import pytest

from tests.checkers.helpers import Checkout, servers


@pytest.fixture
def checkout(tmp_path):
    return Checkout.holding(tmp_path, {"bad.py": "\nlen(1)\n", "good.py": "len('')\n"})


@pytest.mark.real
def test_errors_are_saved_and_so_is_their_absence(checkout):
    with checkout.checkers() as checkers:
        checked = checkers.errors(["bad.py", "good.py"])
        assert servers()
    assert [(each.line, each.code) for each in checked["bad.py"].errors] == [
        (2, "invalid-argument-type")
    ]
    assert checked["good.py"].errors == ()
    with checkout.checkers() as checkers:
        assert checkers.errors(["bad.py", "good.py"]) == checked
        assert not (servers() or checkers.unchecked)


def test_a_file_that_was_not_reached_is_named(checkout):
    with checkout.checkers(seconds=0) as checkers:
        assert checkers.errors(["bad.py"]) == {}
    assert checkers.unchecked == {"bad.py": "time ran out"}


def test_a_users_own_server_is_not_asked(checkout):
    checkout.use_standin_checker("crash")
    with checkout.checkers() as checkers:
        assert checkers.errors(["bad.py"]) == {}
    assert not (checkers.failures or checkers.unchecked)
