"""The truth about a Python project: pyrefly at each site, and the calls that its tests make."""

import json
import os
import shutil
import subprocess
import tempfile
import tokenize
from collections import defaultdict
from pathlib import Path

from benchmarks.callers.pyrefly import Pyrefly
from benchmarks.callers.python_source import Source
from benchmarks.callers.truth import Function, Kind, Site

CHECKER = "pyrefly==1.5.3"


def run_tests(python, root):
    """The calls that happened, and pytest's last line. A test that fails has still made calls."""
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(Path(__file__).with_name("record_calls.py"), scratch)
        recorded = Path(scratch, "calls.json")
        done = subprocess.run(
            [python, "-m", "pytest", "-q", "--tb=no", "-p", "record_calls"],
            cwd=root,
            env={**os.environ, "PYTHONPATH": scratch, "RECORDED_CALLS": str(recorded)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode not in (0, 1) or not recorded.exists():
            output = done.stdout[-3000:] + done.stderr[-3000:]
            raise SystemExit(f"{output}\nThe tests did not run. Name what they need in --install.")
        return json.loads(recorded.read_text()), done.stdout.splitlines()[-1]


def functions(program, root, paths, calls):
    sources = []
    for path in paths:
        with tokenize.open(root / path) as file:
            sources.append(Source(path, file.read()))
    definitions = [definition for source in sources for definition in source.definitions]
    by_key = defaultdict(list)
    for definition in definitions:
        is_special = definition.name.startswith("__") and definition.name.endswith("__")
        if not definition.is_class and not is_special:
            by_key[definition.key].append(definition)
    with Pyrefly(program, root) as checker:
        judge = _Judge(checker, definitions, calls)
        mentions = _resolved_mentions(checker, sources, {same[0].name for same in by_key.values()})
    return [judge.function(same, mentions[same[0].name]) for same in by_key.values()]


def _resolved_mentions(checker, sources, names):
    """By a function's name: each mention of it or of an alias, with the places that it leads to."""
    defined_as = defaultdict(set, {name: {name} for name in names})
    for source in sources:
        for alias, name in source.aliases.items():
            defined_as[alias].update({name} & names)
    mentions = defaultdict(list)
    for source in sources:
        for mention in source.mentions:
            places = []
            if defined_as[mention.name] and mention.kind is not Kind.UNKNOWN:
                places = checker.definitions(mention.path, mention.line, mention.column)
            for name in defined_as[mention.name]:
                mentions[name].append((mention, places))
    return mentions


def _is_call(function, mention):
    return mention.kind is Kind.CALL or (function.is_property and mention.kind is Kind.VALUE)


class _Judge:
    def __init__(self, checker, definitions, calls):
        self._at = {(d.path, d.line, d.column): d for d in definitions}
        self._bases = defaultdict(list)
        for definition in definitions:
            for base in definition.bases:
                for place in checker.definitions(base.path, base.line, base.column):
                    if place in self._at:
                        self._bases[definition.key].append(self._at[place].key)
        self._entered_from = defaultdict(set)
        for callee_path, callee_line, caller_path, caller_line in calls:
            self._entered_from[callee_path, callee_line].add((caller_path, caller_line))

    def function(self, definitions, mentions):
        first, entered_from, sites = definitions[0], set(), []
        for definition in definitions:
            entered_from |= self._entered_from[definition.path, definition.first_line]
        for mention, places in mentions:
            kinds = {self._kind(first, mention, place) for place in places} or {Kind.UNKNOWN}
            # On a union of types, the nearest relation counts.
            nearest = next(kind for kind in Kind if kind in kinds)
            # A variable that is named after the generator in it does not name the function.
            may_run_it = _is_call(first, mention) or nearest is not Kind.OTHER
            ran = may_run_it and (mention.path, mention.line) in entered_from
            sites.append(Site(mention.path, mention.first_line, mention.line, nearest, ran))
        spans = [(definition.first_line, definition.last_line) for definition in definitions]
        return Function(first.path, first.name, first.qualified_name, spans, sites)

    def _kind(self, function, mention, place):
        is_call = _is_call(function, mention)
        target = self._at.get(place)
        if target is None:
            # A variable or parameter of the project's may hold the function.
            path, _, _ = place
            return Kind.UNKNOWN if path and mention.kind is not Kind.VALUE else Kind.OTHER
        if target.key == function.key:
            return Kind.CALL if is_call else mention.kind
        if not (function.owner and target.owner) or mention.on_super:
            return Kind.OTHER
        if target.owner.key in self._ancestors(function.owner.key):
            return Kind.BASE if is_call else Kind.RELATED
        if function.owner.key in self._ancestors(target.owner.key):
            return Kind.RELATED
        is_protocol = any(base.name == "Protocol" for base in target.owner.bases)
        return Kind.UNKNOWN if is_protocol else Kind.OTHER

    def _ancestors(self, key):
        ancestors, waiting = set(), [key]
        while waiting:
            bases = set(self._bases[waiting.pop()]) - ancestors
            ancestors |= bases
            waiting.extend(bases)
        return ancestors
