"""Which errors a version of a file has that it had not before. The compiler's answers are kept."""

import json
import re
from typing import NamedTuple

from benchmarks.breaks.compilers import Error

_HUNK = re.compile(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_WHOLE_PROJECT = ""  # in the place of a path


class Version(NamedTuple):
    """A commit, perhaps with one file as its parent has it."""

    commit: str
    undone: str = ""


class Truth:
    def __init__(self, clone, compiler, file):
        self._clone, self._compiler, self._file = clone, compiler, file
        self._endings = (*compiler.endings, *compiler.other_endings)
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

    def is_safe(self, candidate):
        """Whether the commit leaves no use newly broken, in any file of the project."""
        key = (candidate.commit, "", _WHOLE_PROJECT)
        if key not in self._known:
            self._keep(key, list(self._newly_broken(candidate)))
        return not self._known[key]

    def _newly_broken(self, candidate):
        """An error in a line that the commit wrote counts only if it is about a name or a call."""
        before, after = self._all_errors(candidate.parent), self._all_errors(candidate.commit)
        known_anywhere = {error[1:] for errors in before.values() for error in errors}
        for path, errors in after.items():
            known_here = {error[1:] for error in before.get(path, ())}
            new = [error for error in errors if error[1:] not in known_here]
            written = self._written_lines(candidate, path) if new else ()
            for error in new:
                is_news = error[1:] not in known_anywhere and self._compiler.is_of_use(error)
                if is_news or error.line not in written:
                    yield error._replace(message=f"{path}: {error.message}")

    def _all_errors(self, commit):
        self.check_out(Version(commit))
        listed = self._clone.git("ls-files", "-z").split("\0")
        return self._compiler.errors([p for p in listed if p.endswith(self._endings)])

    def _written_lines(self, candidate, path):
        patch = self._clone.git("diff", "-U0", candidate.parent, candidate.commit, "--", path)
        lines = set()
        for first, count in _HUNK.findall(patch):
            lines.update(range(int(first), int(first) + int(count or 1)))
        return lines

    def _errors(self, version, path):
        key = (*version, path)
        if key not in self._known:
            self.check_out(version)
            exists = (self._clone.root / path).is_file() and path.endswith(self._endings)
            self._keep(key, self._compiler.errors([path])[path] if exists else [])
        return self._known[key]

    def _keep(self, key, errors):
        self._known[key] = errors
        with self._file.open("a") as file:
            print(json.dumps([key, errors]), file=file)
