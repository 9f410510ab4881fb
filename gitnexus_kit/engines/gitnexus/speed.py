"""Variables that shorten GitNexus's start. Some are undocumented, so they go by its version."""

from __future__ import annotations

import os

from gitnexus_kit.engines.gitnexus import install
from gitnexus_kit.state import user

_VERSIONS_RUN = (install.VERSION,)
# Nodes and edges. A graph of 126,000 took under 800 MB of heap, and Node allows 2 GB or more.
_MOST_ELEMENTS_ON_USUAL_HEAP = 150_000


def variables(command: list[str], elements: int) -> dict[str, str]:
    """None that the user has set. `elements` is the size of the graph, or 0 if it is not known."""
    chosen = {
        # Under load, the default of 5 s for a parse worker to start fails whole runs.
        "GITNEXUS_WORKER_READY_TIMEOUT_MS": "120000",
        "NODE_COMPILE_CACHE": user.cache_path("node"),  # from Node 22 on
    }
    if install.version_of(command) in _VERSIONS_RUN:
        chosen["GITNEXUS_ANALYZER_IDENTITY_IN_PROCESS_GUARDS"] = "1"
        chosen["GITNEXUS_RESPAWN_PROGRESS_TTY"] = "1"  # its stages, although no terminal reads them
        chosen["GITNEXUS_INVOCATION"] = "gitnexus"  # or it starts npm twice, to word a hint
        if 0 < elements <= _MOST_ELEMENTS_ON_USUAL_HEAP:
            chosen["GITNEXUS_MEMORY"] = "off"  # no second Node process with a larger heap
            chosen["NODE_OPTIONS"] = "--max-semi-space-size=64"  # fewer collections, as that has
    return {name: value for name, value in chosen.items() if name not in os.environ}
