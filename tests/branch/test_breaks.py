import pytest

from gitnexus_kit import settings
from gitnexus_kit.analysis import search
from gitnexus_kit.branch import breaks as breaks_module
from gitnexus_kit.branch.breaks import Breaks, find_breaks
from gitnexus_kit.branch.outstanding import outstanding_breaks
from gitnexus_kit.git import commands
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.trees import CommitTree, WorkingTree
from tests.support.sandbox import Sandbox

TAX = "def duty(x):\n    return x\n\n\ndef keep():\n    return 1\n"
WITHOUT_DUTY = "def keep():\n    return 1\n"
FILES = {
    "shop/__init__.py": "",
    "shop/tax.py": TAX,
    "shop/port.py": "from shop.tax import duty\n\n\ndef land():\n    return duty(1)\n",
    "shop/other.py": "def elsewhere():\n    return 2\n",
    "web/index.ts": "export * from './mark';\n",
    "web/mark.ts": "export function mark() { return 1; }\n",
    "web/app.ts": "import { mark } from './index';\n",
    "README.md": "A shop.\n",
    "package.json": '{\n"version": "1.0.0"\n}\n',
}
BOTH_LINES = [("shop/port.py", 1), ("shop/port.py", 5)]


@pytest.fixture
def box(tmp_path):
    return Sandbox.create(tmp_path / "repo", FILES)


def since_head(box, seconds=60):
    repo = git_repo.find(str(box.root))
    base = CommitTree(repo.root, git_repo.head_commit(repo))
    return find_breaks(repo, settings.load(repo), base, WorkingTree(repo.root), seconds)


def outstanding(box, *names):
    repo = git_repo.find(str(box.root))
    return places(outstanding_breaks(repo, settings.load(repo), 60, names))


def places(breaks):
    assert not breaks.is_out_of_time
    return [(each.path, each.line) for each in breaks.sure]


def test_a_removed_function_breaks_its_import_and_its_call(box):
    box.write("shop/tax.py", WITHOUT_DUTY)
    assert places(since_head(box)) == BOTH_LINES


def test_two_commits_are_compared_whatever_the_disk_holds(box):
    box.write("shop/tax.py", WITHOUT_DUTY)
    box.commit()
    box.write("shop/tax.py", TAX)
    repo = git_repo.find(str(box.root))
    base, head = CommitTree(repo.root, "HEAD~"), CommitTree(repo.root, "HEAD")
    assert places(find_breaks(repo, settings.load(repo), base, head, 60)) == BOTH_LINES


def test_nothing_is_parsed_when_no_source_differs(box, monkeypatch):
    monkeypatch.delattr(breaks_module, "Outliner")
    box.write("README.md", "Another shop.\n")
    assert since_head(box) == Breaks()


def test_nothing_is_searched_when_only_a_body_changed(box, monkeypatch):
    monkeypatch.delattr(search.Words, "among")
    box.write("shop/tax.py", TAX.replace("return x", "return x + 1"))
    assert since_head(box) == Breaks()


def test_a_pair_of_trees_is_compared_once_and_again_after_any_edit(box, monkeypatch):
    box.write("shop/tax.py", WITHOUT_DUTY)
    box.write("shop/odd.py", b"\xff\xfe\x00")
    first = since_head(box)
    assert first.found and first.unchecked
    with monkeypatch.context() as patched:
        patched.delattr(breaks_module, "Comparison")
        assert since_head(box) == first
    box.write("shop/port.py", "def land():\n    return 1\n")
    assert places(since_head(box)) == []


def test_a_file_in_a_merge_conflict_is_named_and_breaks_nothing(box):
    box.write("shop/tax.py", "<<<<<<< ours\ndef duty(x:\n=======\ndef duty(y:\n>>>>>>> theirs\n")
    breaks = since_head(box)
    assert places(breaks) == []
    assert {file.path for file in breaks.may_hide_more} == {"shop/tax.py"}


def test_running_out_of_time_is_said_and_not_remembered(box):
    box.write("shop/tax.py", WITHOUT_DUTY)
    assert since_head(box, seconds=0).is_out_of_time
    assert places(since_head(box)) == BOTH_LINES


def test_what_a_checker_left_open_for_lack_of_time_is_sought_again(box, monkeypatch):
    box.write("shop/pay.py", "class Card:\n    def charge(self):\n        pass\n")
    box.write(
        "shop/till.py",
        "from shop.pay import Card\n"
        "def ring(cards: dict[str, list[Card]]):\n    cards.copy()['a'].pop().charge()\n",
    )
    box.commit()
    box.write("shop/pay.py", "class Card:\n    pass\n")
    monkeypatch.setattr(breaks_module, "_SECONDS_UNTIL_RETRY", 0)
    with monkeypatch.context() as hurried:
        hurried.setenv("GITNEXUS_KIT_TYPE_CHECK_SECONDS", "0.001")
        assert places(since_head(box)) == []
        assert "ran out of time" in box.kit("impact").stdout
    assert places(since_head(box)) == [("shop/till.py", 3)]


def test_a_break_is_outstanding_after_its_commit_until_it_is_mended(box):
    box.git("switch", "-c", "work")
    box.write("shop/tax.py", WITHOUT_DUTY)
    assert outstanding(box, "duty") == BOTH_LINES
    box.commit()
    assert outstanding(box, "duty") == BOTH_LINES
    assert outstanding(box, "keep") == []
    box.write("shop/port.py", "def land():\n    return 1\n")
    assert outstanding(box, "duty") == []


def test_an_edit_can_break_what_the_branch_itself_added(box):
    box.git("switch", "-c", "work")
    box.write("shop/fee.py", "def fee():\n    return 1\n\n\ndef stay():\n    pass\n")
    box.write("shop/bill.py", "from shop.fee import fee\n")
    box.commit()
    box.write("shop/fee.py", "def stay():\n    pass\n")
    assert outstanding(box, "fee") == [("shop/bill.py", 1)]


def test_without_a_default_branch_the_base_is_head(box):
    box.git("branch", "-m", "odd")
    box.write("shop/tax.py", WITHOUT_DUTY)
    assert outstanding(box, "duty") == BOTH_LINES


def test_a_dropped_wildcard_breaks_a_name_that_no_changed_file_held(box):
    box.write("web/index.ts", "export const other = 1;\n")
    assert outstanding(box, "mark") == [("web/app.ts", 1)]


def test_a_dropped_base_breaks_a_name_that_no_changed_file_held(box):
    box.write("shop/base.py", "class Base:\n    def pay(self):\n        pass\n")
    box.write("shop/card.py", "from shop.base import Base\nclass Card(Base):\n    pass\n")
    box.write("shop/till.py", "from shop.card import Card\nCard().pay()\n")
    box.commit()
    box.write("shop/card.py", "class Card:\n    pass\n")
    assert outstanding(box, "pay") == [("shop/till.py", 2)]


def test_an_edit_that_git_was_told_not_to_list_counts(box):
    box.git("update-index", "--assume-unchanged", "shop/tax.py")
    box.write("shop/tax.py", WITHOUT_DUTY)
    assert outstanding(box, "duty") == BOTH_LINES


def test_a_name_that_no_changed_file_held_costs_two_git_calls(box, monkeypatch):
    box.git("switch", "-c", "work")
    box.write("shop/tax.py", WITHOUT_DUTY)
    box.write("package.json", FILES["package.json"].replace("1.0.0", "1.1.0"))
    box.commit()
    box.edit("shop/port.py")
    assert outstanding(box, "elsewhere") == []
    asked, run = [], commands.run
    monkeypatch.setattr(
        commands, "run", lambda *words, **more: asked.append(words[1]) or run(*words, **more)
    )
    assert outstanding(box, "elsewhere") == []
    assert asked == ["for-each-ref", "diff-index"]
