"""What checkers have said, and how their starts went. Both are in the clone's cache."""

from __future__ import annotations

import hashlib
import marshal
import time
from typing import Any

from gitnexus_kit.analysis.checker import Position
from gitnexus_kit.checkers.question import Answers, Location, Question
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state.clone_cache import CloneCache, slot_of

# After this many starts in a row without one answer, hooks do without the checker for a while.
MOST_FRUITLESS_STARTS = 3
PAUSE_SECONDS = 300
_FORMAT = 4
_PLAIN_MARSHAL = 2  # later formats write equal values differently, depending on their sharing


class SavedAnswers:
    """For one version of the project. They are void once any file that the checker reads moves."""

    def __init__(self, cache: CloneCache, repo: Repo, question: Question) -> None:
        program = question.program
        self._cache = cache
        self._slot = slot_of(repo, "checker answers", _digest(program.argv, question.overlays))
        self._key = None
        if question.disk.is_settled:
            # Files that are not the project's are not recoded for the server.
            others = sorted(question.disk.sources.keys() - question.project_paths)
            self._key = _digest(_FORMAT, question.root, program.options, *question.disk, others)
        self._saved = (self._key and cache.load(self._slot, self._key)) or {}

    def among(self, positions: list[Position]) -> Answers:
        answers = {}
        for position in positions:
            saved = self._saved.get((position.path, *position.spot))
            if saved is not None:
                answers[position] = tuple(map(Location._make, saved))
        return answers

    def add(self, answers: Answers) -> None:
        if not (self._key and answers):
            return
        for position, locations in answers.items():
            self._saved[(position.path, *position.spot)] = [tuple(each) for each in locations]
        self._cache.save(self._slot, self._key, self._saved)


class Starts:
    """A checker that never answers in time would only make each question wait in vain."""

    def __init__(self, cache: CloneCache, repo: Repo, question: Question, seconds: float) -> None:
        program = question.program
        self._cache = cache
        # One that is too slow to check a file may still find a definition in time.
        subject = "checker starts for errors" if question.is_for_errors else "checker starts"
        self._slot = slot_of(repo, subject, program.family)
        self._key = (program.argv, seconds)  # so a change to the settings ends a pause
        saved: tuple[int, float] = cache.load(self._slot, self._key) or (0, 0.0)
        self._fruitless, self._latest = saved

    @property
    def is_paused(self) -> bool:
        is_recent = 0 <= time.time() - self._latest < PAUSE_SECONDS
        return self._fruitless >= MOST_FRUITLESS_STARTS and is_recent

    def count_fruitless(self) -> None:
        self._cache.save(self._slot, self._key, (self._fruitless + 1, time.time()))

    def reset(self) -> None:
        if self._fruitless:
            self._cache.forget(self._slot)


def _digest(*values: Any) -> str:
    return hashlib.sha256(marshal.dumps(values, _PLAIN_MARSHAL)).hexdigest()
