import shlex
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitnexus_kit.guard.gates.search_patterns import wanted_by
from gitnexus_kit.shell import parser
from gitnexus_kit.shell.reads import files_read
from gitnexus_kit.shell.searches import searches


def words(line):
    return [command.words for command in parser.parse(line, "/r")]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a 1 && b || c; d & e\nf", [["a", "1"], ["b"], ["c"], ["d"], ["e"], ["f"]]),
        ("X=1 env Y=2 timeout -k 1 5 nice -n 3 a", [["a"]]),
        ("a 2>&1 >out 1 # b; c", [["a", "1"]]),
        ("a \\\n 1", [["a", "1"]]),
        ("if a; then b; fi", [["a"], ["b"], ["fi"]]),
        ("a <<'E' && b\nc; 'd\nE\ne", [["a"], ["b"], ["e"]]),
        ('a "$(b "1 2")" `c`', [["b", "1 2"], ["c"], ["a", '$(b "1 2")', "c"]]),
        ("bash -lc 'a | b'", [["a"], ["b"]]),
        ("a 'open", []),
        ("a $(b", []),
        ("(" * 100 + "a" + ")" * 100, []),
    ],
)
def test_commands(line, expected):
    assert words(line) == expected


@pytest.mark.parametrize(
    "text", [r"""a\ b "c\"d" 'e\f' "g\h" "\$i" j\(k "" l'm'"n" a#b""", r"""'\bx\b' "\(y\|z\)" """]
)
def test_quoting_agrees_with_the_real_shell(text):
    line = f"printf '%s\\0' {text}"
    printed = subprocess.run(["sh", "-c", line], capture_output=True, text=True, check=True).stdout
    assert words(line)[0][2:] == printed.split("\0")[:-1]


@given(st.lists(st.text(), max_size=5))
def test_quoted_words_come_back_as_they_were(arguments):
    assert words(shlex.join(["program", *arguments])) == [["program", *arguments]]


PIECES = [*"'\"`\\$(){}<>|&;#*? \n\0-", "rg ", "git ", "grep ", "find ", "cat ", "sed ", "cd ", "~"]
PIECES += ["-e", "-C ", "-exec ", "xargs ", "<<E", "a_b", "sh -c ", "-- "]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_line_or_pattern_raises(line):
    assert all(command.words for command in parser.parse(line, "/r"))
    assert all(path.startswith("/") for path, _ in files_read(line, "/r"))
    assert all(search.paths for search in searches(line, "/r"))
    assert all(one.name for one in wanted_by((line,)))


@pytest.mark.parametrize(
    ("line", "folder"),
    [
        ("cd a && cd ../b; x", "/r/b"),
        ("(cd a); x", "/r"),
        ("cd $A; (x)", None),
        ("cd a; cd -; x", None),
        ("cd $A; cd /b; x", "/b"),
    ],
)
def test_the_folder_follows_cd_or_is_known_to_be_lost(line, folder):
    last = parser.parse(line, "/r")[-1]
    assert (None if last.lost else last.cwd) == folder


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("rg x | sort | sed -n 1,9p", True),
        ("(rg x) 2>/dev/null", True),
        ("(rg x) | xargs rm", False),
        ("{ rg x; } > out", False),
        ("sh -c 'rg x' > out", False),
        ("ls | sh -c 'rg x'", False),
        ("grep x", False),
        ("if rg x; then exit 1; fi", False),
        ("! rg x", False),
        ("ls | wc -l; git status; sed -n 1p a; find . -name a; rg x", True),
        ("sed -i s/x/y/ a && rg x", False),
        ("git checkout other && rg x", False),
        ("cat > a <<E\nx\nE\nrg x", False),
        ("rg x; sed -i s/x/y/ a", True),
    ],
)
def test_a_search_counts_only_if_it_reads_files_and_is_shown(line, shown):
    assert bool(searches(line, "/r")) == shown


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cat -n a 'b c' - /d", [("/r/a", False), ("/r/b c", False), ("/d", False)]),
        ("cd s && head -n 5 a; tail -20 b", [("/r/s/a", True), ("/r/s/b", True)]),
        ("sed -n '1,80p' a; sed -n -e '1,$p' b", [("/r/a", True), ("/r/b", False)]),
        ("nl -ba a | sed -n 3,9p", [("/r/a", True)]),
        ("bat -r 1:9 a; awk -F : 'NR<9' b", [("/r/a", True), ("/r/b", True)]),
        ("cat a; head a", [("/r/a", False)]),
        ("sed -i s/x/y/ a; cat $F; echo cat b; cat > c <<E\ncat d\nE", []),
    ],
)
def test_files_read(line, expected):
    assert files_read(line, "/r") == expected


def test_a_star_is_expanded(tmp_path):
    for name in ("a.py", "b.txt", ".c.py"):
        (tmp_path / name).touch()
    assert files_read("cat *.py none/*.py", str(tmp_path)) == [(str(tmp_path / "a.py"), False)]
