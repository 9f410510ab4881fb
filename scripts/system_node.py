"""Whether the system's Node will do, and what to install where it will not."""

import shutil
import subprocess

NODE_PACKAGE = "nodejs=22"
_OLDEST = 20  # GitNexus fails on Debian 12's Node 18


def usable_node() -> str | None:
    """The real executable, which a version manager's shim hides."""
    node = shutil.which("node")
    if node is None:
        return None
    question = f"parseInt(process.versions.node) >= {_OLDEST} ? process.execPath : ''"
    answer = subprocess.run([node, "-p", question], capture_output=True, encoding="utf-8")
    return answer.stdout.strip() or None
