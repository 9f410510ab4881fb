"""Which errors a version of a file has that it had not before. The compiler's answers are kept."""

import json
from typing import NamedTuple

from benchmarks.breaks.compilers import Error


class Version(NamedTuple):
    """A commit, perhaps with one file as its parent has it."""

    commit: str
    undone: str = ""


class Truth:
    def __init__(self, clone, compiler, file):
        self._clone, self._compiler, self._file = clone, compiler, file
        self._known = {}
        for row in file.read_text().splitlines() if file.exists() else ():
            key, errors = json.loads(row)
            self._known[tuple(key)] = [Error(*error) for error in errors]

    def check_out(self, version):
        self._clone.check_out(version.commit)
        if version.undone:
            self._clone.git("checkout", "-q", f"{version.commit}~", "--", version.undone)

    def errors_of_undone(self, candidate, path):
        """Those that it has neither in the parent, where it is the same, nor in the commit."""
        errors = self._errors(Version(candidate.commit, path), path)
        if errors:
            old = {error[:2] for error in self._errors(Version(candidate.parent), path)}
            errors = [error for error in errors if error[:2] not in old]
        if errors:
            kept = {error[1:] for error in self._errors(Version(candidate.commit), path)}
            errors = [error for error in errors if error[1:] not in kept]
        return errors

    def new_errors(self, candidate, version, path):
        """Of any file. Its lines may have moved, so they are told apart by their words."""
        old = {error[1:] for error in self._errors(Version(candidate.parent), path)}
        return [error for error in self._errors(version, path) if error[1:] not in old]

    def _errors(self, version, path):
        key = (*version, path)
        if key not in self._known:
            self.check_out(version)
            exists = (self._clone.root / path).is_file() and path.endswith(self._compiler.endings)
            self._known[key] = self._compiler.errors(path) if exists else []
            with self._file.open("a") as file:
                print(json.dumps([key, self._known[key]]), file=file)
        return self._known[key]
