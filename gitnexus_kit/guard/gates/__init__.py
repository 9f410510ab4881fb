"""The graph-first gates. Each rules a call out cheaply before it looks at the working tree."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.guard.context import HookContext
    from gitnexus_kit.model import Verdict
    from gitnexus_kit.policy.gates import Objection

# By the key in the settings: the module, the kind of tool, and what a shell line must hold.
_GATES = {
    "search": ("search", "search", ("grep", "rg")),
    "read": ("read", "read", ("cat", "less", "more", "nl", "bat", "tac", "sed")),
    "impactBeforeEdit": ("edit", "edit", ()),
    "detectChangesBeforeCommit": ("commit", "", ("commit",)),
}


def handle(context: HookContext) -> list[Verdict]:
    call = context.call
    if call.event == "after_tool":
        from gitnexus_kit.guard.gates import answered

        answered.remember(context)
        return []
    objections: list[Objection] = []
    for gate, (module, kind, marks) in _GATES.items():
        concerned = call.kind == kind or any(mark in call.command for mark in marks)
        if concerned and context.settings.gates[gate] != "off":
            objections += __import__(f"{__name__}.{module}", fromlist=["*"]).objections(context)
    if not objections:
        return []

    from gitnexus_kit.guard.gates import repeats

    return repeats.verdicts(context, objections)
