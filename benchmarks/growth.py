"""How the work on a large checkout grows when the checkout is ten times as large."""

import json

from benchmarks import large, measure
from benchmarks.cases import Row
from benchmarks.trees import FILES_PER_FOLDER, Tree
from gitnexus_kit import engines
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.symbols import table
from gitnexus_kit.symbols.table import Defined, Linked, Symbols

SIZES = (3_000, 30_000)
_FILES_PER_CHANGED_FILE = 25  # as in a pull of 30 commits
_LIMIT = 11  # ten times, with room for noise
_FUNCTION_LINE = 4


def growth(folder, rounds):
    small, big = (dict(_costs(folder / f"growth{size}", size)) for size in SIZES)
    for what in small:
        yield Row(
            f"{what}, at {SIZES[1]:,} files", big[what], small[what], f"at {SIZES[0]:,}", _LIMIT
        )


def _costs(root, size):
    tree = Tree.create(root, {_path(number): _source(number) for number in range(size)})
    tree.guard("gitnexus").configure(mode="live", typeCheckers="off")
    _write_table(tree, size)
    base, payload = tree.git("rev-parse", "HEAD"), tree.query_payload(f"function_{size // 8}")
    yield "Reading ahead", large.read_ahead_ms(tree)
    for number in range(0, size, _FILES_PER_CHANGED_FILE):
        tree.edit(
            _path(number), text=f"\n\ndef new_{number}():\n    return function_{number // 2}(1)\n"
        )
    tree.commit()
    first = measure.ms_and_peak(tree.hook_argv(), tree.root, payload)
    assert tree.events()[-1]["rule"].startswith("live-"), tree.events()[-1]
    yield "The first call after the pull", first.ms
    yield "Its peak memory (in MB)", first.megabytes
    yield (
        "`impact`",
        measure.ms(lambda: json.loads(tree.kit("impact", "--base", base, "--json").stdout)),
    )
    large.read_ahead_ms(tree)
    yield "A later call", measure.medians(9, call=tree.call(payload))["call"]


def _path(number):
    return f"src/part{number // FILES_PER_FOLDER}/module{number}.py"


def _source(number):
    """Each function calls the one with half its number, so the calls form a tree."""
    module = _path(number // 2).removesuffix(".py").replace("/", ".")
    imports = f"from {module} import function_{number // 2}" if number else ""
    body = "".join(f"    value += {line}\n" for line in range(20))
    call = f"    return function_{number // 2}(value)\n"
    return f"{imports}\n\n\ndef function_{number}(value):\n{body}{call}"


def _write_table(tree, size):
    """As the engine would give it."""
    definitions, links = [], []
    for number in range(size):
        name, callee = f"function_{number}", f"function_{number // 2}"
        lines = (_FUNCTION_LINE, _source(number).count("\n"))
        definitions.append(Defined(name, "function", _path(number), *lines))
        paths = _path(number), _path(number // 2)
        links.append(Linked(*paths, "calls", callee, name, _FUNCTION_LINE, _FUNCTION_LINE))
    repo = git_repo.find(str(tree.root))
    info, _ = engines.get("gitnexus").read_index(repo)
    table.write_table(repo, "gitnexus", info.stamp, Symbols(definitions, links))
