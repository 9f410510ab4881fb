"""The answers of GitNexus's `impact` and `context`, read so that they can be repaired."""

from __future__ import annotations

from typing import Any

from gitnexus_kit.engines.answers import Answer
from gitnexus_kit.engines.gitnexus.answers.context import ContextAnswer
from gitnexus_kit.engines.gitnexus.answers.document import Document
from gitnexus_kit.engines.gitnexus.answers.impact import ImpactAnswer


def read(tool: str, arguments: dict[str, Any], text: str) -> Answer | None:
    """None for one that is cut off, ambiguous or of a shape that is not known."""
    try:
        document = Document(text, arguments)
        return (ImpactAnswer if tool == "impact" else ContextAnswer)(document, arguments)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None
