"""The Claude Code plugin's generated files. `python -m gitnexus_kit.install.plugin` writes them."""

from __future__ import annotations

import json
from pathlib import Path

from gitnexus_kit import __version__
from gitnexus_kit.install import fragments, host_files
from gitnexus_kit.install.programs import PORTABLE

_ABOUT = "Keeps stale code-graph answers away from Claude. Needs the gitnexus-kit command."
_AUTHOR = {"name": "The gitnexus-kit developers"}


def generated() -> dict[str, str]:
    """By path from the repository's root."""
    hooks = fragments.hooks("claude", ["always"], PORTABLE)
    for event, groups in hooks.items():
        command = f'sh "${{CLAUDE_PLUGIN_ROOT}}/hooks/guard.sh" {event}'
        for group in groups:
            group["hooks"] = [{**handler, "command": command} for handler in group["hooks"]]
    # Of two plugins with one name only the first loads, and GitNexus's own is `gitnexus`.
    manifest = {"name": "gitnexus-kit", "version": __version__, "description": _ABOUT}
    documents = {
        ".claude-plugin/marketplace.json": {
            "name": "gitnexus-kit",
            "owner": _AUTHOR,
            "metadata": {"description": _ABOUT},
            "plugins": [{**manifest, "source": "./plugin"}],
        },
        "plugin/.claude-plugin/plugin.json": {**manifest, "author": _AUTHOR},
        "plugin/hooks/hooks.json": {"hooks": hooks},
    }
    texts = {path: json.dumps(document, indent=2) + "\n" for path, document in documents.items()}
    status = host_files.render("claude-status.md", [], PORTABLE).decode()
    return {**texts, "plugin/commands/status.md": status}


if __name__ == "__main__":
    for name, content in generated().items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content, encoding="utf-8", newline="\n")
