"""Projects in which `‸` marks each name that is asked about."""

import json
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from gitnexus_kit import settings
from gitnexus_kit.analysis.checker import Position
from gitnexus_kit.analysis.project import Files, Project
from gitnexus_kit.checkers import Checkers
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.trees import WorkingTree
from gitnexus_kit.state.stats import TICK_NS
from gitnexus_kit.symbols.outline import Spot
from gitnexus_kit.symbols.outlines import Outliner
from tests.support.sandbox import Sandbox

MARK = "‸"
STANDIN = Path(__file__).with_name("standin_checker.py")
LIBRARY = "library"


def marks_in(path, source):
    positions = []
    for number, line in enumerate(source.split("\n"), 1):
        before, *rest = line.split(MARK)
        for part in rest:
            positions.append(Position(path, Spot(number, len(before.encode()))))
            before += part
    return positions


class Checkout(Sandbox):
    def __init__(self, root):
        super().__init__(root)
        self.marks = {}

    @classmethod
    def holding(cls, folder, files):
        checkout = cls.create(folder / "a repo #é%41", {})
        checkout.put(files)
        return checkout

    def put(self, files):
        for path, source in files.items():
            self.marks.pop(path, None)
            if source is None:
                (self.root / path).unlink()
            elif isinstance(source, bytes):
                self.write(path, source)
            else:
                self.marks[path] = marks_in(path, source)
                self.write(path, source.replace(MARK, ""))

    @property
    def positions(self):
        return [position for marks in self.marks.values() for position in marks]

    @contextmanager
    def checkers(self, versions=None, seconds=60, pool=None):
        time.sleep(2 * TICK_NS / 1e9)  # nothing is cached about files that are newer
        repo, tree = git_repo.find(str(self.root)), WorkingTree(str(self.root))
        versions = {path: text and text.encode() for path, text in (versions or {}).items()}
        with Outliner(repo, time.monotonic() + 600) as outliner:
            project = Project(tree.paths, Files(tree.read, outliner)).with_versions(versions)
            loaded, until = settings.load(repo), time.monotonic() + seconds
            with Checkers(repo, loaded, project, until, differing=versions, pool=pool) as checkers:
                yield checkers

    def leads(self, positions=None, **options):
        """For each position its targets, as "path:line path:line", or None if it stays open."""
        positions = positions or self.positions
        with self.checkers(**options) as checkers:
            settled = checkers.definitions(positions)
        self.failures = checkers.failures
        return [_shown(settled.get(position)) for position in positions]

    def use_standin_checker(self, fault="none", language="python"):
        command = [sys.executable, "-IS", str(STANDIN), fault]
        self.configure(typeCheckers={language: command})


def _shown(settled):
    if settled is None:
        return None
    places = {f"{each.path}:{each.line}" if each.path else LIBRARY for each in settled.targets}
    return " ".join(sorted(places))


def standin_log(event):
    log = Path.home() / "checker.log"
    entries = map(json.loads, log.read_text().splitlines()) if log.exists() else ()
    return [entry["pid"] for entry in entries if entry["event"] == event]


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def servers():
    """The ids of the real checkers that this process runs."""
    children = psutil.Process().children()
    return [child.pid for child in children if child.name() in ("ty", "tsc", "gopls", "gotypes")]
