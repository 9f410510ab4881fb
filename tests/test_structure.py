"""The shape that docs/architecture.md promises."""

import ast
import graphlib
import re
from pathlib import Path

import grimp

import gitnexus_kit
from gitnexus_kit.guard import gates
from gitnexus_kit.state import layout

ROOT = Path(__file__).parent.parent
SOURCE = Path(gitnexus_kit.__file__).parent


def test_no_import_cycle_exists_even_through_late_or_type_only_imports():
    graph = grimp.build_graph("gitnexus_kit", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert sum(map(len, imports.values())) > 500
    graphlib.TopologicalSorter(imports).prepare()  # raises, naming the cycle


def test_the_policy_opens_no_file():
    for path in (SOURCE / "policy").glob("*.py"):
        names = {n.id for n in ast.walk(ast.parse(path.read_text())) if isinstance(n, ast.Name)}
        assert not names & {"open", "print", "read_bytes", "read_source", "symbol_table"}, path


def test_each_gate_has_its_own_key_rule_and_counter():
    found = [gates.get(key) for key in gates.GATES]
    assert [gate.key for gate in found] == list(gates.GATES)
    assert len({gate.rule for gate in found}) == len({gate.counter for gate in found}) == len(found)


def test_the_manual_lists_every_state_file():
    manual = (ROOT / "docs/architecture.md").read_text()
    listed = set(re.findall(r"`([^`]+)`", manual.partition("## State files")[2]))
    assert {place.name.removeprefix("ENGINE/") for place in layout.PLACES} <= listed


def test_a_working_day_leaves_only_files_that_the_layout_names(box):
    box.use_standin()
    box.kit("init", "--yes", "--host", "claude", "--no-index")
    box.edit("src/auth.py", "src/db.py", "src/api.py")
    box.ask()
    box.settle()
    box.kit("fallback", "a test")
    folder = box.root / ".git" / layout.FOLDER
    named = {place.name.replace("ENGINE", "gitnexus") for place in layout.PLACES}
    present = [*folder.iterdir(), *(folder / "gitnexus").iterdir()]
    assert {path.relative_to(folder).as_posix() for path in present} - named == {"gitnexus"}
    assert len(present) > 10
    assert "run-record" in (folder / "README").read_text()
