"""Starts a checker on the real project, to learn whether it answers and how soon."""

from __future__ import annotations

import time

from gitnexus_kit.analysis.checker import Position
from gitnexus_kit.analysis.project import Project
from gitnexus_kit.checkers import disk, go_checker
from gitnexus_kit.checkers.pool import Pool
from gitnexus_kit.checkers.programs import Program
from gitnexus_kit.checkers.question import WHOLE_FILE, Answers, Question
from gitnexus_kit.checkers.texts import Text
from gitnexus_kit.model import KitError
from gitnexus_kit.symbols.outline import Spot

MOST_SECONDS = 30


def seconds_to_answer(root: str, program: Program, project: Project, path: str) -> float:
    """From its start to its answer about this file. Raises KitError if none comes."""
    began = time.monotonic()
    content = project.content(path)
    texts = {path: Text(content if isinstance(content, bytes) else b"")}
    state = disk.look(root, program, project, began + MOST_SECONDS)
    asked = Position(path, WHOLE_FILE) if program.name == go_checker.NAME else _a_use(project, path)
    question = Question(root, program, state, project.paths, {}, [asked], texts)
    answers: Answers = {}
    pool = Pool()
    try:
        failure = pool.answer(question, answers, began + MOST_SECONDS)
        seconds = time.monotonic() - began
    finally:
        pool.close()
    if not answers:
        raise KitError(failure or f"gave no answer in {MOST_SECONDS} seconds")
    return seconds


def _a_use(project: Project, path: str) -> Position:
    file = project.source(path)
    spots = [spot for each in file.outline.spots for spot in each] if file else []
    return Position(path, spots[-1] if spots else Spot(1, 0))
