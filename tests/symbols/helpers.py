import hashlib
import time
from pathlib import Path

from gitnexus_kit.symbols.outlines import outlines_of

# By file extension. They end in .txt so that no tool takes them for the project's own code.
SAMPLES = {
    path.name.split(".")[1]: path.read_text(encoding="utf-8")
    for path in sorted(Path(__file__).with_name("samples").glob("sample.*.txt"))
}


def source(path, content):
    data = content.encode() if isinstance(content, str) else content
    return path, hashlib.sha256(data).hexdigest(), lambda: data


def outlined(cache, *sources, seconds=60):
    return outlines_of(str(cache), time.monotonic() + seconds, sources)
