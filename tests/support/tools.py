"""Finds the pinned programs that scripts/install-test-tools puts in place."""

import os
from pathlib import Path

import pytest

# Resolved on import, before a test swaps HOME for a scratch folder.
TOOLS = Path(
    os.environ.get("GITNEXUS_TEST_TOOLS")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gitnexus-kit-test-tools"
).absolute()

_NPM = "node_modules/.bin/{}.cmd" if os.name == "nt" else "node_modules/.bin/{}"
_VENV = "Scripts/{}.exe" if os.name == "nt" else "bin/{}"
_LOCATIONS = {
    "gitnexus": ("gitnexus", _NPM),
    "claude": ("claude", _NPM),
    "codex": ("codex", _NPM),
    "gemini": ("gemini", _NPM),
    "copilot": ("copilot", _NPM),
    "opencode": ("opencode", _NPM),
    "codegraph": ("codegraph", _NPM),
    "typescript": ("typescript", ""),
    "strace": ("strace", "bin/{}"),
    "go": ("go", "bin/{}"),
    "gopls": ("gopls", "bin/{}"),
    "husky": ("husky", _NPM),
    "lefthook": ("lefthook", _NPM),
    "graphify": ("graphify", _VENV),
    "graphify-mcp": ("graphify", _VENV),
    "code-review-graph": ("code-review-graph", _VENV),
    "zsh": ("zsh", "bin/{}"),
    "fish": ("fish", "bin/{}"),
    "pwsh": ("pwsh", "bin/{}"),
    "python3.10": ("python3.10", "bin/{}"),
    "minio": ("minio", "bin/{}"),
    "actionlint": ("actionlint", "bin/{}"),
    "embedding-model": ("embedding-model", "model"),
}


def tool(name: str) -> Path:
    """The executable or folder of a tool. A missing tool fails the test; it is never a skip."""
    folder, layout = _LOCATIONS[name]
    executable = TOOLS / folder / layout.format(name)
    if not (TOOLS / folder / ".installed").exists() or not executable.exists():
        pytest.fail(
            f"{name} is not installed in {TOOLS}. "
            f"Run: .venv/bin/python scripts/install-test-tools {folder}",
            pytrace=False,
        )
    return executable
