"""A checker answers for the version that is asked about: not the disk's, and not an earlier one."""

import threading

import pytest

from gitnexus_kit.checkers import Pool, disk
from tests.checkers.helpers import LIBRARY, Checkout, is_running, marks_in, servers, standin_log
from tests.support.sandbox import wait_until


class Python:
    ending, settings = "py", "pyproject.toml"
    kinds = "class A:\n    def run(self): ...\nclass B:\n    def run(self): ...\n"
    use = "from factory import make\nmake().‸run()\n"
    settings_texts = ("[project]\nversion = '1'", "[project]\nversion = '2'", "[tool.ty.src]")

    def factory(self, kind, module="kinds"):
        return f"from {module.replace('/', '.')} import {kind}\ndef make() -> {kind}: ...\n"


class TypeScript:
    ending, settings = "ts", "package.json"
    kinds = "export class A {\n  run() {} }\nexport class B {\n  run() {} }\n"
    use = "import { make } from './factory'\nmake().‸run()\n"
    settings_texts = ('{"version": "1"}', '{"version": "2"}', '{"imports": {}}')

    def factory(self, kind, module="kinds"):
        return f"import {{ {kind} }} from './{module}'\nexport const make = () => new {kind}()\n"


@pytest.fixture(params=[Python, pytest.param(TypeScript, marks=pytest.mark.real)])
def code(request):
    return request.param()


@pytest.fixture
def checkout(tmp_path, code):
    files = {"kinds": code.kinds, "factory": code.factory("A"), "use": code.use}
    named = {f"{name}.{code.ending}": source for name, source in files.items()}
    return Checkout.holding(tmp_path, {**named, "tsconfig.json": "{}"})


@pytest.fixture
def pool():
    pool = Pool()
    yield pool
    pool.close()
    assert servers() == []


def test_another_version_than_the_disks(checkout, code, pool):
    kinds, factory, use, old = (f"{x}.{code.ending}" for x in ("kinds", "factory", "use", "old"))
    assert checkout.leads(pool=pool) == [f"{kinds}:2"]
    assert checkout.leads(pool=pool, versions={factory: code.factory("B")}) == [f"{kinds}:4"]
    assert checkout.leads(pool=pool, versions={kinds: f"\n{code.kinds}"}) == [f"{kinds}:3"]
    assert checkout.leads(pool=pool, versions={factory: None}) == [None]
    renamed = {kinds: None, old: code.kinds, factory: code.factory("B", "old")}
    # ty imports no module that the disk lacks.
    assert checkout.leads(pool=pool, versions=renamed) == [{"ts": f"{old}:4"}.get(code.ending)]
    caller = {old: code.use.replace("‸", ""), use: None}
    assert checkout.leads(marks_in(old, code.use), pool=pool, versions=caller) == [f"{kinds}:2"]


def test_other_project_settings_settle_nothing(checkout, code):
    present, harmless, steering = code.settings_texts
    checkout.put({code.settings: present})
    assert checkout.leads(versions={code.settings: harmless}) == [f"kinds.{code.ending}:2"]
    assert checkout.leads(versions={code.settings: steering}) == [None]


def test_a_kept_server_never_answers_from_old_text(checkout, code, pool):
    kinds, factory, use = (f"{name}.{code.ending}" for name in ("kinds", "factory", "use"))
    new = f"new/deep/kinds.{code.ending}"
    steps = [
        ({}, f"{kinds}:2"),
        ({factory: code.factory("B")}, f"{kinds}:4"),
        ({use: f"\n\n{code.use}"}, f"{kinds}:4"),
        ({kinds: f"\n{code.kinds}".encode("utf-16")}, f"{kinds}:5"),
        ({kinds: code.kinds}, f"{kinds}:4"),
        ({factory: code.factory("A", "new/deep/kinds")}, None),
        ({new: code.kinds}, f"{new}:2"),
        ({new: None}, None),
        ({new: f"\n{code.kinds}"}, f"{new}:3"),
        ({".gitignore": factory, factory: None}, None),
        ({factory: code.factory("A")}, f"{kinds}:2"),
    ]
    started = set()
    for files, expected in steps:
        checkout.put(files)
        assert checkout.leads(pool=pool) == [expected], files
        started.update(servers())
    assert len(started) == 1
    checkout.put({code.settings: code.settings_texts[0]})
    assert checkout.leads(pool=pool) == [f"{kinds}:2"]
    assert len(servers()) == 1 and started.isdisjoint(servers())


def test_a_library_that_is_installed_later_is_seen(tmp_path, pool):
    packages = ".venv/lib/python3.11/site-packages"
    checkout = Checkout.holding(
        tmp_path,
        {
            "use.py": "import late\nlate.‸run()\n",
            ".venv/.gitignore": "*",
            ".venv/pyvenv.cfg": f"home = {tmp_path}\nversion = 3.11.0\n",
            f"{packages}/early.py": "",
        },
    )
    assert checkout.leads(pool=pool) == [None]
    checkout.put({f"{packages}/late/__init__.py": "def run(): ...\n"})
    assert checkout.leads(pool=pool) == [LIBRARY]


@pytest.fixture
def standin(tmp_path):
    files = {"lib.py": "def run(): ...\n", "use.py": "a.‸run()\nb.‸run()\n", ".gitignore": "built"}
    checkout = Checkout.holding(tmp_path, files)
    checkout.use_standin_checker()
    return checkout


@pytest.mark.parametrize(("fault", "answer"), [("none", "lib.py:1"), ("knows nothing", None)])
def test_answers_are_kept_until_a_file_that_matters_changes(standin, fault, answer):
    standin.use_standin_checker(fault)
    standin.put({"built/deep/made.py": ""})
    steps = [
        ({}, 1),
        ({}, 0),
        ({"README.md": "", "web/app.ts": ""}, 0),
        ({"other.py": "x = 1"}, 1),
        ({"other.py": "x = 2"}, 1),
        ({"other.py": None}, 1),
        ({"built/deep/made.py": "ignored = True"}, 1),
        ({"ty.toml": ""}, 1),
        ({}, 0),
    ]
    for files, starts in steps:
        before = len(standin_log("start"))
        standin.put(files)
        assert standin.leads() == [answer, answer]
        assert len(standin_log("start")) - before == starts, files


def test_with_too_many_other_files_answers_are_kept_only_for_a_while(standin, monkeypatch):
    monkeypatch.setattr(disk, "MOST_OTHER_ENTRIES", 0)
    monkeypatch.setattr(disk, "_WHILE_SECONDS", 0.01)
    standin.put({"built/deep/made.py": ""})
    assert standin.leads() == standin.leads() == ["lib.py:1"] * 2
    assert len(standin_log("start")) == 2


def test_an_answer_about_text_that_was_edited_meanwhile_is_not_kept_for_the_new_text(tmp_path):
    use = "import kinds\nkinds.{}().‸run()\n"
    checkout = Checkout.holding(tmp_path, {"kinds.py": Python.kinds, "use.py": use.format("A")})
    with checkout.checkers() as checkers:
        checkers._project.content("use.py")
        checkout.put({"use.py": use.format("B")})
        with checkout.checkers():  # which lets the edit grow old enough to be cached
            (settled,) = checkers.definitions(checkout.positions).values()
    assert [target.line for target in settled.targets] == [2]
    assert checkout.leads() == ["kinds.py:4"]


def test_a_server_that_watches_no_files_is_started_again_after_an_edit(standin, pool):
    first, second = standin.positions
    assert standin.leads([first], pool=pool) == standin.leads([second], pool=pool) == ["lib.py:1"]
    assert len(standin_log("start")) == 1
    standin.put({"other.py": ""})
    assert standin.leads([first], pool=pool) == ["lib.py:1"]
    assert [is_running(pid) for pid in standin_log("start")] == [False, True]


def test_an_idle_server_is_ended_and_a_closed_pool_starts_none(standin):
    first, second = standin.positions
    pool = Pool(idle_seconds=0.2)
    assert standin.leads([first], pool=pool) == ["lib.py:1"]
    wait_until(lambda: not is_running(standin_log("start")[0]), "the idle server to end", 30)
    pool.close()
    assert standin.leads([second], pool=pool) == [None]
    assert len(standin_log("start")) == 1


def test_threads_share_one_server(tmp_path, pool):
    uses = {f"use{n}.py": f"import kinds\nkinds.{'AB'[n % 2]}().‸run()\n" for n in range(6)}
    checkout = Checkout.holding(tmp_path, {"kinds.py": Python.kinds, **uses})
    assert checkout.leads(checkout.positions[:1], pool=pool) == ["kinds.py:2"]
    first, results = servers(), {}

    def ask(position):
        results[position] = checkout.leads([position], pool=pool)[0]

    threads = [threading.Thread(target=ask, args=[each]) for each in checkout.positions]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert [results[each] for each in checkout.positions] == ["kinds.py:2", "kinds.py:4"] * 3
    assert servers() == first
