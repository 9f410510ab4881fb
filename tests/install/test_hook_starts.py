"""The installed commands under each real shell, and what `doctor` and `status` say of them."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from gitnexus_kit.git import repo
from gitnexus_kit.install import fragments, programs
from gitnexus_kit.install.hook_entries import GUARD
from gitnexus_kit.install.programs import Programs
from tests.hosts.routes import ROUTES
from tests.install.helpers import (
    HOOK_FILES,
    LOCAL,
    change_json,
    doctor,
    document,
    guard_commands,
    having,
    init,
    kit,
    script,
    second_install,
    uninstall,
)
from tests.released import kept
from tests.support.sandbox import THREE_FILES
from tests.support.shells import shell_program, start_hook

BOTH = ("--host", "claude", "--host", "cursor")
IN_CURSOR = {"cursor": ROUTES["cursor"], "claude": ROUTES["cursor-through-claude"]}
TRANSPORTS = {
    "sh": ("stdin", "here-document"),
    "bash": ("stdin", "here-document"),
    "zsh": ("stdin", "here-document"),
    "fish": ("stdin",),
    "pwsh": ("stdin", "pipe"),
}
SHELLS = ["sh", "bash", *(pytest.param(s, marks=pytest.mark.real) for s in ("zsh", "fish", "pwsh"))]
each_shell = pytest.mark.parametrize("shell", SHELLS)


@pytest.fixture(autouse=True)
def profile(clean_environment):
    """The system's profile may reset PATH in a login shell, so the user's own sets it again."""
    file = Path.home() / ".profile"
    file.write_text(f"export PATH='{os.environ['PATH']}'\n")
    (Path.home() / ".zprofile").symlink_to(file)
    # Without this folder fish starts a job that reads every manual page.
    for base in (".cache", ".local/share"):
        (Path.home() / base / "fish/generated_completions").mkdir(parents=True)
    return file


def ask(box, host, shell="sh", transport="stdin", **options):
    """Cursor's reply from the command in this host's file."""
    route = IN_CURSOR[host]
    payload = route.payload(box, route.query[0], {"target": "helper", "note": 'it\'s "$x" `y` é'})
    return start_hook(box, guard_commands(box, host)[0], payload, shell, transport, **options)


@each_shell
@pytest.mark.parametrize("wiring", ["per clone", "shared", "odd folder"])
def test_a_stale_query_is_blocked_however_the_hook_is_started(indexed, tmp_path, shell, wiring):
    if wiring == "odd folder":
        program = second_install(tmp_path / "kit@1.0 it's $here (é)" / "bin")
        indexed.run(program, "init", "--no-index", *BOTH)
    else:
        init(indexed, *BOTH, *(["--shared"] if wiring == "shared" else []))
    indexed.index()
    assert ask(indexed, "cursor", shell) is None
    indexed.edit(*THREE_FILES)
    for transport in TRANSPORTS[shell]:
        for host, route in IN_CURSOR.items():
            assert "behind 3 files" in route.blocked(ask(indexed, host, shell, transport))
    assert indexed.count("guardErrors") == 0


@each_shell
@pytest.mark.parametrize("wiring", ["per clone", "shared"])
def test_a_missing_or_broken_kit_looks_like_a_pass(indexed, tmp_path, profile, shell, wiring):
    folder = second_install(tmp_path / "env" / "bin").parent
    shared = ["--shared"] if wiring == "shared" else []
    indexed.run(folder / "gitnexus-kit", "init", "--no-index", *BOTH, *shared)
    indexed.edit(*THREE_FILES)
    (folder / "git").symlink_to(shutil.which("git"))
    env = {"PATH": f"{folder}:/usr/bin:/bin"}
    profile.write_text(f"export PATH='{env['PATH']}'\n")
    assert ask(indexed, "cursor", shell, env=env)["permission"] == "deny"

    script(indexed, folder / GUARD, "#!/bin/sh\necho broken >&2\nexit 2\n")
    assert ask(indexed, "cursor", shell, env=env) is None
    (folder / GUARD).unlink()
    for transport in TRANSPORTS[shell]:
        assert ask(indexed, "cursor", shell, transport, env=env) is None


@pytest.mark.parametrize("shell", [s for s in SHELLS if "fish" not in getattr(s, "values", ())])
def test_the_other_hosts_command_runs_in_all_but_fish(indexed, shell):
    init(indexed, "--host", "codex")
    indexed.edit(*THREE_FILES)
    route = ROUTES["codex"]
    payload = route.payload(indexed, route.query[0])
    route.blocked(start_hook(indexed, guard_commands(indexed, "codex")[0], payload, shell))
    missing = indexed.run(shell_program(shell), "-c", Programs("/gone").guard_command("codex"))
    assert missing.stdout == ""  # with status 0; PowerShell alone complains, on stderr


def test_the_shared_command_keeps_its_folder_and_heeds_no_alias_or_namesake(indexed, tmp_path):
    init(indexed, *BOTH, "--shared")
    indexed.git("config", "alias.gitnexus-kit", "!false")
    script(indexed, tmp_path / "bin" / "git-guard", "#!/bin/sh\nexit 2\n")
    script(indexed, tmp_path / "bin" / GUARD, '#!/bin/sh\necho "[\\"$PWD\\", \\"$GIT_DIR\\"]"\n')
    env, below = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}, indexed.root / "src"
    command = guard_commands(indexed, "cursor")[0]
    assert indexed.hook("cursor", {}, command, env=env, cwd=below) == [str(below), ""]


def test_cursor_finds_an_mcp_call_in_claude_codes_matcher(indexed):
    init(indexed)
    for event in ("PreToolUse", "PostToolUse"):
        (group,) = document(indexed, LOCAL)["hooks"][event]
        # Cursor splits the matcher, and translates the pieces of the form mcp__SERVER__TOOL.
        pieces = group["matcher"].split("|")
        tools = [piece.split("__")[2] for piece in pieces if piece.startswith("mcp__")]
        assert any(re.fullmatch(tool, "impact") for tool in tools)
        assert "Bash" in pieces
        for name in ("mcp__plugin_gitnexus_gitnexus__impact", "gitnexus-impact"):
            assert re.fullmatch(group["matcher"], name)
        assert not any(re.search(group["matcher"], name) for name in ("Read", "Edit", "Grep"))


@each_shell
def test_doctor_starts_the_hooks_in_the_users_shell(indexed, monkeypatch, shell):
    monkeypatch.setenv("SHELL", shell_program(shell))
    init(indexed, *BOTH)
    checks = doctor(indexed)
    hooks = {"cursor hooks", "claude hooks", "claude hooks in Cursor", "claude hooks in VS Code"}
    assert hooks < having("ok", checks)
    assert ("cursor shell" in having("warn", checks)) == (shell == "fish")


def test_doctor_names_a_login_shell_that_spoils_the_hook(indexed, monkeypatch, profile):
    monkeypatch.setenv("SHELL", shell_program("bash"))
    init(indexed, *BOTH, "--shared")
    indexed.edit(profile, text="echo Welcome\n")
    checks = doctor(indexed)
    assert "the output starts with: Welcome (under bash" in checks["cursor hooks"]["detail"]
    statuses = [checks[n]["status"] for n in ("cursor hooks", "claude hooks in Cursor")]
    assert (statuses, checks["claude hooks"]["status"]) == (["fail", "warn"], "ok")

    profile.write_text("export PATH=/usr/bin:/bin\n")
    assert "PATH that your shell's start-up files set" in doctor(indexed)["cursor hooks"]["fix"]


def test_the_probe_blocks_only_what_the_guard_takes_for_a_graph_call(indexed):
    env = {"GITNEXUS_PROBE": "1"}
    assert indexed.claude("mcp__gitnexus__impact", {}, env=env)[0] == "block"
    assert indexed.claude("mcp__tickets__list", {}, env=env) == ("pass", "")
    assert indexed.events() == []


def wire_as_released(box, shared=False):
    """The install record's form is unchanged, so only the hook files are put back."""
    init(box, *(f"--host={host}" for host in HOOK_FILES), *(["--shared"] if shared else []))
    for host, name in HOOK_FILES.items():
        hooks = kept.hooks(name, shared)
        for file in [name, *([".claude/settings.json"] if shared and host == "claude" else [])]:
            change_json(box, file, lambda content, hooks=hooks: content.update(hooks=hooks))


def earlier_forms(box):
    status = " ".join(kit(box, "status").split())
    return re.findall(r"in (\S+) are (?:incomplete or )?out of date", status)


@pytest.mark.parametrize("shared", [False, True], ids=["per clone", "shared"])
def test_released_wiring_keeps_working_and_init_mends_it(indexed, shared):
    wire_as_released(indexed, shared)
    indexed.index()
    indexed.edit(*THREE_FILES)
    for host in HOOK_FILES:
        route, command = ROUTES[host], guard_commands(indexed, host)[0]
        route.blocked(indexed.hook(host, route.payload(indexed, route.query[0]), command))
    assert ask(indexed, "cursor", transport="here-document") is None

    assert (
        earlier_forms(indexed) == [LOCAL, HOOK_FILES["cursor"]] + [".claude/settings.json"] * shared
    )
    checks = doctor(indexed)
    assert having("fail", checks) == {"claude hooks", "cursor hooks", "MCP server"}
    assert checks["cursor hooks"]["fix"] == "run `gitnexus-kit init`"

    approved = document(indexed, HOOK_FILES["codex"])
    init(indexed)
    assert document(indexed, HOOK_FILES["codex"]) == approved
    assert len(document(indexed, LOCAL)["hooks"]["PreToolUse"]) == 1
    assert earlier_forms(indexed) == []
    assert having("fail", doctor(indexed)) == {"MCP server"}
    assert ask(indexed, "cursor", transport="here-document")["permission"] == "deny"


def test_released_wiring_is_uninstalled(indexed):
    wire_as_released(indexed)
    uninstall(indexed)
    files = [indexed.root / name for name in HOOK_FILES.values()]
    assert not any(file.exists() and GUARD in file.read_text() for file in files)


def test_the_teams_released_wiring_is_named_with_its_own_fix(indexed):
    hooks = kept.hooks(LOCAL, shared=True)
    indexed.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    indexed.commit()
    init(indexed)
    assert earlier_forms(indexed) == [".claude/settings.json"]
    assert "init --shared" in doctor(indexed)["claude hooks"]["fix"]
    init(indexed, "--shared")
    assert earlier_forms(indexed) == []


def with_stop_hook(command):
    return f'{{"version": 1,\n"hooks": {{"stop": [{{"command": "{command}"}}]}}}}'


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (with_stop_hook("echo a://b"), "inside a string, as in .cursor/hooks.json:2"),
        (with_stop_hook('ls a/*", "matcher": "*/b'), "a comment mark inside a string"),
        ('{"version": 1, "hooks": {},}', "a trailing comma, as in .cursor/hooks.json:"),
        ('{"version": 1, "hooks": {"onSave": []}}', "the unknown event"),
        (".cursor", "through a link, and .cursor is one"),
        (".cursor/hooks.json", "through a link, and .cursor/hooks.json is one"),
    ],
)
def test_a_file_that_cursor_drops_is_named_everywhere(indexed, tmp_path, content, reason):
    if content.startswith(".cursor"):
        indexed.write(tmp_path / "dotfiles/.cursor/hooks.json", "{}")
        (indexed.root / content).parent.mkdir(exist_ok=True)
        (indexed.root / content).symlink_to(tmp_path / "dotfiles" / content)
    else:
        indexed.write(HOOK_FILES["cursor"], content)
    for output in (init(indexed, "--host", "cursor"), kit(indexed, "status")):
        assert reason in " ".join(output.split())
    check = doctor(indexed)["cursor hooks"]
    assert check["status"] == "fail" and reason in check["detail"]


@pytest.mark.parametrize("command", [r"echo a:\/\/b", "ls src/*.py", r"ls /\u002a */"])
def test_comments_and_escaped_marks_do_not_trouble_cursor(indexed, command):
    indexed.write(HOOK_FILES["cursor"], f'// see "a://b"\n{with_stop_hook(command)}')
    assert "not guarded" not in init(indexed, "--host", "cursor")
    assert command in (indexed.root / HOOK_FILES["cursor"]).read_text()
    assert doctor(indexed)["cursor hooks"]["status"] == "ok"


def test_a_committed_program_is_not_taken_for_a_host_the_kit_or_node(indexed, monkeypatch):
    init(indexed, "--host", "opencode", "--shared")
    for name in ("node", "gemini", GUARD):
        script(indexed, f"tools/{name}", "#!/bin/sh\n")
    indexed.commit()
    folder = indexed.root.parent / "bin"
    folder.mkdir()
    for name in ("git", "sh"):
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", f"{indexed.root}/tools:{folder}")
    monkeypatch.chdir(indexed.root)
    assert "gemini" not in fragments.detect(repo.find(str(indexed.root)))
    assert not programs.on_path()
    assert doctor(indexed)["opencode hooks"]["status"] == "skipped"
