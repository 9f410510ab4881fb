"""The user's files, on which the samples were recorded. A change here needs a new recording."""

from pathlib import Path

from tests.support.sandbox import SOURCES, Sandbox

HOSTS = ("claude", "cursor", "codex", "gemini", "copilot", "opencode", "zed", "windsurf")
SETTINGS_FILES = {"committed": ".gitnexus-kit.yaml", "clone": ".git/gitnexus-kit/config.yaml"}
SUSPECT, DECLINED = "src/auth.py", "src/odd.py"
REEXPORT = "from src.db import connect as login\n"
ENDPOINT = {"GITNEXUS_EMBEDDING_URL": "http://embedder.invalid/v1", "GITNEXUS_EMBEDDING_MODEL": "m"}
USERS_CLAUDE_SETTINGS = '{"model": "opus"}\n'
OWN_FILES = {
    ".mcp.json": '{"mcpServers":{ }}\n',
    ".claude/settings.local.json": '{\r\n\t"model": "opus"\r\n}\r\n',
    ".codex/config.toml": "# mine\nmodel = 'o3'\n",
    ".zed/settings.json": '// mine\n{"tab_size": 2,}\n',
    ".git/hooks/post-commit": "#!/bin/sh\necho mine >>.git/mine.log\n",
    ".git/hooks/post-merge": "#!/usr/bin/env perl\nexit 0;\n",
}
# A symbol and its file. The symbol holds 111, and 222 lies outside it.
SYMBOLS = {
    "a.py": ("Cart.total", "class Cart:\n    @cached\n    def total(self):\n        return 111\n"
             "\n    def other(self):\n        return 222\n"),
    "a.js": ("total", "export function total() {\n  return 111;\n}\n\nconst other = 222;\n"),
    "a.ts": ("Cart.total", "class Cart {\n  @Memo()\n  total(): number {\n    return 111;\n  }\n"
             "  other = 222;\n}\n"),
    "a.tsx": ("Total", "export const Total = () => {\n  return <b>111</b>;\n};\n"
              "const other = 222;\n"),
    "a.vue": ("total", "<script>\nfunction total() {\n  return 111\n}\nconst other = 222\n"
              "</script>\n"),
    "a.svelte": ("total", "<script>\n  function total() {\n    return 111;\n  }\n"
                 "  let other = 222;\n</script>\n"),
    "a.c": ("total", "static int total(void)\n{\n    return 111;\n}\n\nint other = 222;\n"),
    "a.cpp": ("Cart.total", "int Cart::total() const {\n  return 111;\n}\n\nint other = 222;\n"),
    "A.java": ("Cart.total", "class Cart {\n  @Override\n  public int total() {\n    return 111;\n"
               "  }\n  int other = 222;\n}\n"),
    "a.cs": ("Cart.Total", "class Cart\n{\n    [Pure]\n    public int Total()\n    {\n"
             "        return 111;\n    }\n    int other = 222;\n}\n"),
    "a.dart": ("total", "int total() {\n  return 111;\n}\n\nint other = 222;\n"),
    "a.groovy": ("total", "int total() {\n  return 111\n}\n\nint other = 222\n"),
    "a.go": ("Cart.Total", "package a\n\nfunc (c *Cart) Total() int {\n\treturn 111\n}\n\n"
             "var other = 222\n"),
    "a.rs": ("Cart.total", "impl Cart {\n    #[inline]\n    pub fn total(&self) -> u8 {\n"
             "        111\n    }\n}\n\nconst OTHER: u8 = 222;\n"),
    "a.kt": ("total", "fun total(): Int {\n    return 111\n}\n\nval other = 222\n"),
    "a.scala": ("Cart.total", "object Cart {\n  def total(): Int = {\n    111\n  }\n"
                "  val other = 222\n}\n"),
    "a.swift": ("total", "func total() -> Int {\n    return 111\n}\n\nlet other = 222\n"),
    "a.php": ("total", "<?php\nfunction total() {\n    return 111;\n}\n\nconst OTHER = 222;\n"),
    "a.rb": ("Cart.total", "class Cart\n  def total\n    111\n  end\n\n  OTHER = 222\nend\n"),
    "a.cr": ("total", "def total\n  111\nend\n\nOTHER = 222\n"),
    "a.ex": ("Cart.total", "defmodule Cart do\n  @spec total() :: integer\n  def total do\n"
             "    111\n  end\n\n  def other, do: 222\nend\n"),
    "a.lua": ("total", "local function total()\n  return 111\nend\n\nlocal other = 222\n"),
}  # fmt: skip


def create(root):
    box = Sandbox.create(root, {**SOURCES, DECLINED: "odd = 1\n"})
    for name, text in OWN_FILES.items():
        box.write(name, text).chmod(0o755 if text.startswith("#!") else 0o644)
    return box


def create_at_fixed_commit(root):
    """The cache and the team's store know a project by its commits."""
    box = Sandbox.create(root, {})
    for name, text in SOURCES.items():
        box.write(name, text)
    box.git("add", "-A")
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2020-01-01T00:00:00Z")
    box.git("commit", "-qm", "first", env=dates)
    box.configure(engines=["graphify"], autoRefresh=False)
    return box


def write_symbols(box, old="", new=""):
    for name, (_, source) in SYMBOLS.items():
        box.write(f"lib/{name}", source.replace(old, new))


def settings_1():
    return (Path(__file__).parents[1] / "settings/settings-1.yaml").read_text()
