"""Says in a verdict what the committed settings file had to do with it."""

from __future__ import annotations

from gitnexus_kit.model import Verdict
from gitnexus_kit.policy import notices
from gitnexus_kit.settings import Settings
from gitnexus_kit.text import quote


def name_in(verdict: Verdict, settings: Settings) -> Verdict:
    lines = []
    if verdict.action == "block" and settings.refusals:
        lines = [f"{refusal.explain()}." for refusal in settings.refused()]
    elif verdict.action == "warn" and settings.loosened and verdict.rule != "classical-fallback":
        keys = ", ".join(settings.loosened)
        file = quote(settings.committed_file)
        lines = [f"The committed {file} loosens {keys}, so more stale answers pass."]
    if not lines:
        return verdict
    unsigned = verdict.message.removesuffix(notices.signed(verdict.rule))
    message = f"{unsigned}\n{notices.signed(verdict.rule, *lines)}"
    return verdict._replace(message=message.removeprefix("\n"))
