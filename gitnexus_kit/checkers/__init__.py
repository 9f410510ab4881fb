"""Real type checkers, asked as language servers. docs/type-checkers.md is their manual.

with Checkers(repo, settings, project, until) as checker:
    settled = checker.definitions(positions)
"""

from gitnexus_kit.checkers.asking import Checkers
from gitnexus_kit.checkers.pool import Pool

__all__ = ["Checkers", "Pool"]
