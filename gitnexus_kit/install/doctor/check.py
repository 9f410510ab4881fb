"""The result of one check."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "warn", "fail", "skipped"]


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    detail: str
    fix: str | None = None

    @classmethod
    def of_problem(cls, name: str, problem: str, status: Status = "fail") -> Check:
        """From a sentence that ends in a semicolon and its fix."""
        detail, separator, fix = problem.rpartition("; ")
        if not separator:
            return cls(name, status, problem, "run `gitnexus-kit init`")
        return cls(name, status, detail, fix)


def passed(name: str, detail: str) -> Check:
    return Check(name, "ok", detail)


def warned(name: str, detail: str, fix: str) -> Check:
    return Check(name, "warn", detail, fix)


def failed(name: str, detail: str, fix: str) -> Check:
    return Check(name, "fail", detail, fix)


def skipped(name: str, why: str) -> Check:
    return Check(name, "skipped", why)
