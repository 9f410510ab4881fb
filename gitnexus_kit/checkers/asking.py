"""Answers the analysis from the cache, or else from each language's server."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from gitnexus_kit.analysis.checker import Checked, Error, Position, Settled
from gitnexus_kit.analysis.project import Project
from gitnexus_kit.checkers import disk, programs, shown_tsconfigs, version
from gitnexus_kit.checkers.disk import DiskState
from gitnexus_kit.checkers.pool import Pool
from gitnexus_kit.checkers.programs import Program
from gitnexus_kit.checkers.question import WHOLE_FILE, Answers, Question
from gitnexus_kit.checkers.remembered import SavedAnswers, Starts
from gitnexus_kit.checkers.targets import TargetReader
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import Settings
from gitnexus_kit.state import why
from gitnexus_kit.state.clone_cache import CloneCache

_HANDOVER_SECONDS = 0.03  # for a thread to hand over what has come when time is up
_FAIR_CHANCE = 0.75  # of `typeCheckSeconds`: with less, a start without an answer proves nothing


class _Setup(NamedTuple):
    program: Program
    disk: DiskState
    differing: version.Contents


class _Inquiry(threading.Thread):
    """Each language is asked in a thread, so that a slow server takes no time from another."""

    def __init__(self, pool: Pool, question: Question, saved: SavedAnswers, until: float) -> None:
        super().__init__(daemon=True)
        self.question, self.saved = question, saved
        self.answers: Answers = {}
        self.failure = ""
        self._pool, self._until = pool, until

    def run(self) -> None:
        self.failure = self._pool.answer(self.question, self.answers, self._until)


class Checkers:
    """Use it in a `with` block. Entering starts nothing, and leaving ends what was started."""

    def __init__(
        self,
        repo: Repo,
        settings: Settings,
        project: Project,
        until: float,
        *,
        differing: Iterable[str] = (),
        pool: Pool | None = None,
    ) -> None:
        """All calls together take at most `typeCheckSeconds`, and none goes past `until`.

        `until` is by `time.monotonic`. `differing` are the paths at which `project` and the disk
        may differ, or that only one of them has. With a `pool`, servers are kept in it.
        """
        self._repo, self._settings, self._project = repo, settings, project
        self._until, self._seconds_left = until, settings.type_check_seconds
        self._differing = differing
        self._pool, self._owns_pool = pool or Pool(), pool is None
        self._reader = TargetReader(repo.root, project)
        self._setups: dict[str, _Setup] = {}
        self._disk_states: dict[str, DiskState] = {}  # by language
        self.failures: dict[str, str] = {}  # by language: why its checker is not asked
        self.is_cut_short = False  # whether time ran out while something was unanswered
        self.checked: dict[str, Checked] = {}  # by path: all that `errors` has given
        self.unchecked: dict[str, str] = {}  # by path: why it could not give the errors

    def __enter__(self) -> Checkers:
        return self

    def __exit__(self, *_: object) -> None:
        if self._owns_pool:
            self._pool.close()

    def of_version(self, project: Project, differing: Iterable[str]) -> Checkers:
        """For another version, with time of its own. It shares the servers and the look at the
        disk, so it needs no `with` block and must not outlive this one's.
        """
        other = Checkers(self._repo, self._settings, project, self._until, differing=differing)
        other._pool, other._owns_pool = self._pool, self._owns_pool
        other._disk_states = self._disk_states
        return other

    def definitions(self, positions: Sequence[Position]) -> dict[Position, Settled]:
        """`targets.py` says what a target can be."""
        settled = {}
        for question, answers in self._ask(positions):
            for position, locations in answers.items():
                if targets := self._reader.targets(position, locations):
                    settled[position] = Settled(question.program.name, targets)
        return settled

    def errors(self, paths: Sequence[str]) -> dict[str, Checked]:
        languages = {}
        for path in paths:
            if language := programs.for_errors(path, self._settings):
                languages[path] = language
        checked = {}
        for question, answers in self._ask([Position(path, WHOLE_FILE) for path in languages]):
            unseen = version.unseen_modules(question)
            for file, places in answers.items():
                errors = [
                    Error(x.line, x.last_line, x.character, x.code, x.message) for x in places
                ]
                checked[file.path] = Checked(question.program.name, tuple(errors), unseen)
        self.checked.update(checked)
        otherwise = "time ran out" if self.is_cut_short else "it refused the request"
        for path in languages.keys() - checked.keys():
            why_not = self._repo.distrust or self.failures.get(languages[path], otherwise)
            self.unchecked[path] = why_not
        return checked

    def gives_errors(self, path: str) -> bool:
        return programs.for_errors(path, self._settings) is not None

    def _ask(self, positions: Sequence[Position]) -> list[tuple[Question, Answers]]:
        began = time.monotonic()
        until = min(self._until, began + self._seconds_left)
        if until <= began or self._repo.distrust:
            self.is_cut_short |= bool(self._by_language(positions))
            return []
        answered = []
        inquiries = {}
        for language, asked in self._by_language(positions).items():
            question = self._question(language, asked, until)
            if question is None:
                continue
            saved = SavedAnswers(self._cache, self._repo, question)
            known = saved.among(asked)
            answered.append((question, known))
            rest = [position for position in asked if position not in known]
            if rest and self._may_ask(language, question):
                question = question._replace(positions=rest)
                inquiries[language] = _Inquiry(
                    self._pool, question, saved, until - _HANDOVER_SECONDS
                )
                inquiries[language].start()
        had_fair_chance = until - began >= _FAIR_CHANCE * self._settings.type_check_seconds
        for language, inquiry in inquiries.items():
            inquiry.join(max(until - time.monotonic(), 0))
            answers = inquiry.answers.copy()
            inquiry.saved.add(answers)
            is_late = time.monotonic() >= until - _HANDOVER_SECONDS
            self.is_cut_short |= is_late and len(answers) < len(inquiry.question.positions)
            answered.append((inquiry.question, answers))
            # go/types refuses a file that no build takes, and may still check any other.
            has_refused = inquiry.question.is_for_errors and not is_late
            self._note_outcome(language, inquiry, had_fair_chance and not has_refused)
        self._seconds_left -= time.monotonic() - began
        return answered

    def _by_language(self, positions: Sequence[Position]) -> dict[str, list[Position]]:
        by_language = defaultdict(list)
        for position in dict.fromkeys(positions):
            is_for_errors = position.spot == WHOLE_FILE
            checker_of = programs.for_errors if is_for_errors else programs.for_definitions
            language = checker_of(position.path, self._settings)
            if language and position.path in self._project.paths:
                by_language[language].append(position)
        return by_language

    def _question(self, language: str, positions: list[Position], until: float) -> Question | None:
        root, project = self._repo.root, self._project
        setup = self._setup_for(language, until)
        if setup is None:
            return None
        texts = {position.path: self._reader.text_of(position.path) for position in positions}
        # Any file may have been edited since the project read it.
        contents = {**setup.differing, **{path: project.content(path) for path in texts}}
        overlays = version.overlays(root, setup.program.family, contents)
        if overlays is None:
            self._give_up(language, "this version's project settings differ from those on disk")
            return None
        program = setup.program
        question = Question(root, program, setup.disk, project.paths, overlays, positions, texts)
        if program.is_own and program.family == "javascript":
            return question._replace(shown_settings=shown_tsconfigs.for_files(root, project, texts))
        return question

    def _setup_for(self, language: str, until: float) -> _Setup | None:
        if language not in self._setups and language not in self.failures:
            root, project = self._repo.root, self._project
            try:
                program = programs.find(language, root, self._settings, project)
                if language not in self._disk_states:
                    self._disk_states[language] = disk.look(root, program, project, until)
            except KitError as error:
                self._give_up(language, str(error))
                return None
            differing = version.contents_of(project, program, self._listed)
            self._setups[language] = _Setup(program, self._disk_states[language], differing)
        return self._setups.get(language)

    def _may_ask(self, language: str, question: Question) -> bool:
        if self._owns_pool and self._starts(question).is_paused:
            self._give_up(language, f"{question.program.name} gave no answer at its last starts")
        return language not in self.failures

    def _note_outcome(self, language: str, inquiry: _Inquiry, had_fair_chance: bool) -> None:
        program, asked = inquiry.question.program, inquiry.question.positions
        why.note("checker", f"{program.name} answered {len(inquiry.answers)} of {len(asked)}")
        if inquiry.failure:
            self._give_up(language, f"{program.name} {inquiry.failure}")
        if not self._owns_pool:  # a server that is kept goes on loading for the next question
            return
        if inquiry.answers:
            self._starts(inquiry.question).reset()
        elif inquiry.failure or had_fair_chance:
            self._starts(inquiry.question).count_fruitless()

    def _give_up(self, language: str, reason: str) -> None:
        self.failures[language] = reason
        why.note("checker", reason)

    def _starts(self, question: Question) -> Starts:
        return Starts(self._cache, self._repo, question, self._settings.type_check_seconds)

    @cached_property
    def _listed(self) -> frozenset[str]:
        return frozenset(self._differing)

    @cached_property
    def _cache(self) -> CloneCache:
        return CloneCache(self._repo)
