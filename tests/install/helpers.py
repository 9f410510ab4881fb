"""What the installer's tests share."""

import json
import os
import stat
import sys
from pathlib import Path

from click.testing import CliRunner

from gitnexus_kit.cli.main import main
from gitnexus_kit.install import hook_entries
from gitnexus_kit.install.editors import encoding, json_file
from gitnexus_kit.install.fragments import HOSTS
from gitnexus_kit.install.workspace import Workspace
from gitnexus_kit.state import user

ALL_HOSTS = [word for host in HOSTS for word in ("--host", host)]
LOCAL = ".claude/settings.local.json"
STATUS_COMMAND = ".claude/commands/gitnexus/status.md"
CLAUDE_FILES = [STATUS_COMMAND, LOCAL]
HOOK_FILES = {
    "claude": LOCAL,
    "cursor": ".cursor/hooks.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".github/hooks/gitnexus-kit.json",
}


def kit(box, *arguments, status=0, input=None):
    """The command's output. It runs in this process, which saves starting one."""
    previous = os.getcwd()
    os.chdir(box.root)
    try:
        result = CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)
    finally:
        os.chdir(previous)
    assert result.exit_code == status, result.output
    return result.output


def init(box, *arguments, **options):
    hosts = () if "--host" in arguments else ("--host", "claude")
    return kit(box, "init", "--no-index", *hosts, *arguments, **options)


def uninstall(box, **options):
    return kit(box, "uninstall", "--yes", **options)


def doctor(box, status=1):
    """The checks by name. The stand-in has no MCP server, so with it that check always fails."""
    report = json.loads(kit(box, "doctor", "--json", status=status))
    assert (report["schemaVersion"], report["ok"]) == (1, status == 0)
    assert all(check["fix"] for check in report["checks"] if check["status"] == "fail")
    return {check["name"]: check for check in report["checks"]}


def having(status, checks):
    return {name for name, check in checks.items() if check["status"] == status}


def snapshot(*folders):
    """Every file, link and folder, apart from git's own data and the kit's state."""
    found, known = {}, Path(user.state_path("checkouts"))
    for path in (path for folder in folders for path in Path(folder).rglob("*")):
        if known.is_relative_to(path) or path.parent == known:
            continue
        inner = path.parts[path.parts.index(".git") + 1 :] if ".git" in path.parts else ()
        if inner and not inner[0].startswith(("hooks", "info", "config")):
            continue
        if path.is_symlink():
            found[path] = os.readlink(path)
        else:
            content = path.read_bytes() if path.is_file() else None
            found[path] = (content, stat.S_IMODE(path.stat().st_mode))
    return found


def document(box, name):
    return json_file.load(encoding.decode((box.root / name).read_bytes()))


def claude_servers(box):
    """The servers that Claude Code lists for this clone in the user's file."""
    file = Path.home() / ".claude.json"
    projects = document(box, file).get("projects", {}) if file.exists() else {}
    return projects.get(box.root.as_posix(), {}).get("mcpServers", {})


def write_before_the_plan_is_applied(monkeypatch, file, text):
    """As a running host does, once."""
    apply = Workspace.apply

    def host_writes_first(space, *arguments):
        monkeypatch.setattr(Workspace, "apply", apply)
        file.write_text(text)
        return apply(space, *arguments)

    monkeypatch.setattr(Workspace, "apply", host_writes_first)


def visible(box):
    """The files that `git status` shows."""
    lines = box.git("status", "--porcelain", "-uall").splitlines()
    return sorted(line.split(maxsplit=1)[1] for line in lines)


def change_json(box, name, change):
    content = document(box, name)
    change(content)
    box.write(name, json.dumps(content, indent=2) + "\n")


def guard_commands(box, host, name=None):
    hooks = hook_entries.ours(document(box, name or HOOK_FILES[host]))
    return [c for event in hooks for entry in hooks[event] for c in hook_entries.commands(entry)]


def script(box, name, text):
    file = box.write(name, text)
    file.chmod(0o755)
    return file


def second_install(folder):
    """Console scripts of the kit in another folder, as a second environment would have them."""
    folder.mkdir(parents=True)
    entries = {"": "cli.main", "-guard": "guard.entry", "-githook": "githook"}
    for suffix, module in entries.items():
        file = folder / f"gitnexus-kit{suffix}"
        run = f"from gitnexus_kit.{module} import main\nraise SystemExit(main())\n"
        file.write_text(f"#!{sys.executable}\n{run}")
        file.chmod(0o755)
    return folder / "gitnexus-kit"


def fired(box, hook):
    """Whether the kit's git hook has run since this was last asked."""
    mark = box.state / "fired" / hook
    found = mark.exists()
    mark.unlink(missing_ok=True)
    return found
