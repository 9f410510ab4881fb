"""Recorded metadata of real GitNexus versions, and the places where an index may be."""

import hashlib
import json
import os
import shutil
import sys
from datetime import datetime, timezone
from pathlib import Path

import pytest

from gitnexus_kit import engines
from gitnexus_kit.engines.gitnexus import metadata
from gitnexus_kit.git import repo as git_repo
from tests.support.sandbox import THREE_FILES

SAMPLES = Path(__file__).parents[1] / "samples/gitnexus"


@pytest.mark.parametrize(
    ("sample", "state", "has_digests", "vectors_pending"),
    [
        ("gitnexus-1.6.12.json", "ready", True, False),
        ("gitnexus-1.6.12-after-kill.json", "incomplete", False, False),
        ("gitnexus-1.6.12-embedding-checkpoint.json", "ready", True, True),
        ("gitnexus-1.6.12-first-run-failed.json", "missing", False, False),
        ("meta-1.6.4.json", "ready", False, False),
    ],
)
def test_samples(tmp_path, sample, state, has_digests, vectors_pending):
    shutil.copy(SAMPLES / sample, tmp_path / f"{sample.partition('-')[0]}.json")
    (tmp_path / "lbug").write_text("graph")
    index, digests = metadata.read_index(str(tmp_path))
    assert (index.state, bool(digests), index.vectors_pending) == (
        state,
        has_digests,
        vectors_pending,
    )


def test_an_index_without_hashes_is_judged_by_commit_and_mtime(box):
    def index():
        now = datetime.now(timezone.utc).isoformat()
        fields = {"lastCommit": box.git("rev-parse", "HEAD"), "indexedAt": now}
        box.write(".gitnexus/meta.json", json.dumps(fields))

    box.configure(autoRefresh=False)
    box.write(".gitnexus/.gitignore", "*\n")
    box.write(".gitnexus/lbug", "graph")
    box.edit("src/util.py")
    index()
    assert (box.status()["state"], box.status()["evidence"]) == ("fresh", "mtime")
    box.edit("src/app.py", "README.md")
    box.write("src/new.py", "x = 1\n")
    box.write("vendor/lib.py", "x = 1\n")
    (box.root / "src/db.py").unlink()
    expected = {"changed": ["src/app.py"], "added": ["src/new.py"], "deleted": ["src/db.py"]}
    assert box.status()["drift"] == expected
    assert box.ask()[0] == "block"
    index()
    assert box.ask()[0] == "pass"
    box.git("checkout", "src/util.py")
    assert box.status()["drift"]["changed"] == ["src/util.py"]
    box.edit("src/auth.py")
    box.commit()
    assert box.status()["state"] == "behind"


@pytest.mark.parametrize("place", ["path", "root", "registry"])
def test_external_storage(indexed, tmp_path, monkeypatch, place):
    slot = f"repo-{hashlib.sha256(os.fsencode(indexed.root)).hexdigest()[:12]}"
    folder = tmp_path / "store" / slot
    shutil.move(indexed.root / ".gitnexus", folder)
    assert indexed.status()["state"] == "missing"
    if place == "registry":
        entry = {"name": "repo", "path": str(indexed.root), "storagePath": str(folder)}
        (Path.home() / ".gitnexus/registry.json").write_text(json.dumps([entry]))
    elif place == "root":
        monkeypatch.setenv("GITNEXUS_STORAGE_ROOT", str(folder.parent))
    else:
        monkeypatch.setenv("GITNEXUS_STORAGE_PATH", str(folder))
    assert indexed.ask()[0] == "pass"
    indexed.edit(*THREE_FILES)
    assert indexed.ask()[0] == "block"


def test_the_builder_of_an_index_is_used_unless_a_branch_committed_the_metadata(box):
    script = str(box.write("tool.js", ""))
    identity = {"runtime": {"executablePath": sys.executable}, "invokedArtifact": {"path": script}}
    box.write(".gitnexus/gitnexus.json", json.dumps({"runnerIdentity": identity}))
    indexer, repo = engines.indexer_of("gitnexus"), git_repo.find(str(box.root))
    assert indexer.find(repo) == [sys.executable, script]
    box.commit()
    assert indexer.find(repo) != [sys.executable, script]


def test_a_supported_node_is_preferred_and_an_older_one_is_warned_of(box, tmp_path, monkeypatch):
    def node(folder, version):
        file = folder / "node"
        folder.mkdir(parents=True)
        file.write_text(f'#!/bin/sh\necho "v{version} {file}"\n')
        file.chmod(0o755)
        return str(file)

    old = node(tmp_path / "old", "20.20.2")
    script = box.write("pkg/index.js", "")
    script.chmod(0o755)
    (tmp_path / "old/gitnexus").symlink_to(script)
    monkeypatch.setenv("PATH", str(tmp_path / "old"))
    indexer, repo = engines.indexer_of("gitnexus"), git_repo.find(str(box.root))
    assert indexer.find(repo) == [old, str(script)]
    assert "Node 20.20.2" in indexer.warnings([old, str(script)])[0]
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "kit"))
    beside_the_kit = node(tmp_path / "kit/node/bin", "22.22.3")
    assert indexer.find(repo) == [beside_the_kit, str(script)]
    new = node(Path.home() / ".nvm/versions/node/v22.18.0/bin", "22.18.0")
    assert indexer.find(repo) == [new, str(script)]
    assert indexer.warnings([new, str(script)]) == []


def test_init_installs_the_pinned_version_quietly_and_warns_of_an_old_node(box, tmp_path):
    programs = tmp_path / "programs"
    programs.mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    entry = "node_modules/gitnexus/dist/cli"
    for name, script in {
        "node": f'echo "v20.1.0 {programs}/node"',
        "npm": f'mkdir -p {entry}; echo "$* $SCARF_ANALYTICS" > {entry}/index.js',
    }.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    env = {"PATH": str(programs), "SCARF_ANALYTICS": "true"}
    assert "Node 20.1.0" in box.kit("init", "--yes", env=env, check=False).stdout
    server = json.loads((box.root / ".cursor/mcp.json").read_text())["mcpServers"]["gitnexus"]
    assert Path(server["args"][0]).read_text().endswith("gitnexus@1.6.12 false\n")
    assert Path(server["args"][0]).is_relative_to(Path.home() / ".cache")


@pytest.mark.parametrize("engine", [(), ("--engine", "gitnexus", "--yes")])
def test_init_downloads_nothing_for_a_node_on_which_gitnexus_fails(box, tmp_path, engine):
    programs = tmp_path / "programs"
    programs.mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    for name, script in {"node": f'echo "v18.20.4 {programs}/node"', "npm": ": > ~/ran"}.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    done = box.kit("init", *engine, env={"PATH": str(programs)}, check=False)
    assert done.returncode == 1 and "GitNexus does not run on Node 18" in done.stderr
    assert "init --engine graphify" in done.stderr
    assert not (Path.home() / "ran").exists()


def test_metadata_past_the_limit_is_named_under_a_memory_cap(indexed):
    os.truncate(indexed.root / ".gitnexus/gitnexus.json", metadata.MOST_BYTES * 8)
    done = indexed.run("sh", "-c", "ulimit -v 400000; gitnexus-kit status")
    assert "incomplete" in done.stdout
    assert "larger than the limit" in done.stdout
