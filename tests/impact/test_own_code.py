"""A branch can break what only it has added, and the base then shows nothing."""

import pytest

from tests.impact.helpers import broken, report

FORGOTTEN = {("duty", "src/port.py")}


@pytest.fixture
def branch(box):
    box.git("checkout", "-qb", "work")
    box.write("src/tax.py", "def duty():\n    return 1\n")
    box.write("src/port.py", "from src.tax import duty\n\nduty()\n")
    box.commit()
    box.write("src/tax.py", "def levy():\n    return 1\n")
    return box


def test_it_is_broken_before_and_after_it_is_committed_and_until_it_is_mended(branch):
    assert broken(report(branch)) == FORGOTTEN
    branch.commit()
    branch.write("src/port.py", "import os\nfrom src.tax import duty\n")
    branch.commit()
    assert [each["line"] for each in report(branch)["broken"]] == [2]
    assert branch.kit("impact", "--fail-on", "broken", check=False).returncode == 1
    branch.write("src/port.py", "from src.tax import levy\n")
    assert broken(report(branch)) == set()
    assert broken(report(branch, "--head", "HEAD")) == FORGOTTEN


def test_what_the_default_branch_broke_is_not_the_branchs_after_a_merge(branch):
    branch.commit()
    branch.git("checkout", "-q", "main")
    branch.write("src/auth.py", "def logout():\n    return None\n")
    branch.commit()
    branch.git("checkout", "-q", "work")
    branch.git("merge", "-q", "main")
    assert broken(report(branch)) == FORGOTTEN


def test_a_history_that_is_too_long_is_named(branch):
    branch.run("sh", "-c", "for n in $(seq 100); do git commit -q --allow-empty -m more; done")
    assert any("too many commits" in line for line in report(branch)["leftOut"])


def test_a_data_file_of_the_base_that_only_the_branch_imports(box):
    box.write("rates.json", "{}")
    box.commit()
    box.git("checkout", "-qb", "work")
    box.write("app.js", 'require("./rates.json")\n')
    box.commit()
    box.git("rm", "-q", "rates.json")
    box.commit()
    assert [each["path"] for each in report(box)["broken"]] == ["app.js"]


@pytest.mark.real
def test_a_checker_knows_the_global_that_takes_over(box):
    box.git("checkout", "-qb", "work")
    use = "export const wide = matchMedia('x')\n"
    box.write("media.ts", "export function matchMedia(query: string) {}\n")
    box.write("app.ts", f"import {{ matchMedia }} from './media'\n{use}")
    box.commit()
    box.git("rm", "-q", "media.ts")
    box.write("app.ts", use)
    box.commit()
    assert broken(report(box)) == set()
