import time
from pathlib import Path

from gitnexus_kit.symbols.outlines import Outliner

# By file extension. They end in .txt so that no tool takes them for the project's own code.
SAMPLES = {
    path.name.split(".")[1]: path.read_text(encoding="utf-8")
    for path in sorted(Path(__file__).with_name("samples").glob("sample.*.txt"))
}


def outlined(*files, seconds=60, repo=None):
    """Each file is a path and its text."""
    with Outliner(repo, time.monotonic() + seconds) as outliner:
        return [outliner.outline(path, text.encode()) for path, text in files]
