"""Where Graphify keeps its graph."""

from __future__ import annotations

import os

from gitnexus_kit.engines.base import Variables

GRAPH = "graph.json"
MANIFEST = "manifest.json"


def output_folder(root: str, variables: Variables = os.environ) -> str:
    chosen = os.path.normpath(variables.get("GRAPHIFY_OUT", "").strip())
    is_root_or_above = not chosen.replace(os.sep, "").strip(".")
    return os.path.join(root, "graphify-out" if is_root_or_above else chosen)
