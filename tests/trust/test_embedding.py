"""Where source is sent for embedding, and which vectors may share an index."""

import json
import sys
from pathlib import Path

import pytest

from tests.install.helpers import ALL_HOSTS, document, visible
from tests.support.embedding_endpoint import EmbeddingEndpoint
from tests.support.terminal import at_terminal

# The stand-in calls neither.
OWN = {"GITNEXUS_EMBEDDING_URL": "http://127.0.0.1:1/v1", "GITNEXUS_EMBEDDING_MODEL": "mine"}
THEIRS = "http://127.0.0.1:2/v1"


def name_endpoint(box, url):
    box.write(".gitnexusrc", json.dumps({"embeddingBaseUrl": url, "embeddingModel": "mock"}))
    box.commit()


def unattended_run(box):
    box.kit("refresh", "--background")
    box.settle()
    return json.dumps(box.standin_runs()[-1])


def models_asked(endpoint):
    models = {request["model"] for request in endpoint.requests}
    endpoint.requests.clear()
    return models


@pytest.mark.real
@pytest.mark.posix
def test_a_branchs_endpoint_gets_source_only_after_approval(box, real_gitnexus):
    with EmbeddingEndpoint() as theirs:
        rc = {"embeddings": True, "embeddingBaseUrl": theirs.url, "embeddingModel": "mock"}
        box.write(".gitnexusrc", json.dumps(rc))
        box.commit()
        said = box.kit("init", "--host", "claude", "--yes").stdout
        assert theirs.requests == []
        assert ".gitnexusrc sets embeddingBaseUrl" in said and "gitnexus-kit trust" in said
        assert box.status()["state"] == "fresh"
        assert theirs.url in at_terminal(box, "trust", answers="y\n")
        box.kit("refresh")
        assert "login" in json.dumps(theirs.requests)


@pytest.mark.posix
def test_an_approved_endpoint_gets_no_other_key_and_ends_with_its_branch(indexed):
    name_endpoint(indexed, THEIRS)
    with_key = {**OWN, "GITNEXUS_EMBEDDING_API_KEY": "dummy"}
    indexed.kit("refresh", "--yes", env=with_key)
    assert THEIRS not in json.dumps(indexed.standin_runs())
    assert THEIRS in indexed.status()["warnings"][0]
    at_terminal(indexed, "trust", answers="y\n")
    indexed.kit("refresh", "--vectors", "replace", env=with_key)
    run = indexed.standin_runs()[-1]
    assert THEIRS in run["argv"] and "GITNEXUS_EMBEDDING_API_KEY" not in run["env"]
    assert THEIRS in unattended_run(indexed)
    (indexed.root / ".gitnexusrc").unlink()
    assert THEIRS not in unattended_run(indexed)


def test_an_endpoint_that_an_earlier_release_took_from_a_branch_is_not_approved(indexed):
    name_endpoint(indexed, THEIRS)
    record = {"GITNEXUS_EMBEDDING_URL": THEIRS, "GITNEXUS_EMBEDDING_MODEL": "mock"}
    record.update(key=False, fromRc=True)
    indexed.write(indexed.state / "gitnexus/embedding.json", json.dumps(record))
    assert THEIRS not in unattended_run(indexed)


def test_the_vectors_and_endpoint_of_an_earlier_release_go_on(indexed):
    record = {**OWN, "key": False, "fromRc": False}
    indexed.write(indexed.state / "gitnexus/embedding.json", json.dumps(record))
    indexed.kit("refresh")
    metadata = json.loads((indexed.root / ".gitnexus/gitnexus.json").read_text())
    metadata.pop("gitnexusKit", None)
    file = indexed.write(".gitnexus/gitnexus.json", json.dumps(metadata))
    history = indexed.state / "gitnexus/history.json"
    past = {**json.loads(history.read_text()), "finished_at": file.stat().st_mtime}
    history.write_text(json.dumps(past))
    assert '"--embeddings", "0"' in unattended_run(indexed)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".env", f"export GITNEXUS_EMBEDDING_URL='{THEIRS}'\r\n"),
        (".claude/settings.json", json.dumps({"env": {"GITNEXUS_EMBEDDING_URL": THEIRS}})),
    ],
    ids=["shell", "json"],  # pytest puts the id into the environment
)
def test_a_variable_from_a_tracked_file_is_the_branchs(indexed, name, content):
    loaded = {**OWN, "GITNEXUS_EMBEDDING_URL": THEIRS}
    indexed.git("add", indexed.write(name, content))
    said = indexed.kit("refresh", env=loaded).stdout
    assert THEIRS not in json.dumps(indexed.standin_runs())
    assert f"{name} sets GITNEXUS_EMBEDDING_URL" in said
    indexed.git("rm", "--cached", name)
    indexed.kit("refresh", env=loaded)
    assert THEIRS in json.dumps(indexed.standin_runs())


@pytest.mark.parametrize("url", ["http://me:secret@host/v1?sig=secret", "http://host/#@secret"])
def test_a_refusal_shows_the_real_host_and_no_secret(indexed, url):
    name_endpoint(indexed, url)
    (warning,) = indexed.status()["warnings"]
    assert '"http://host/' in warning and "secret" not in warning


@pytest.mark.real
@pytest.mark.slow
def test_vectors_of_two_models_are_never_mixed(box, real_gitnexus):
    with EmbeddingEndpoint() as endpoint:
        other = {**endpoint.env, "GITNEXUS_EMBEDDING_MODEL": "other"}
        box.kit("refresh", env=endpoint.env)
        vectors = box.status()["embeddings"]["count"]
        assert models_asked(endpoint) == {"mock"}

        box.write("src/more.py", "def added_later():\n    return 1\n")
        said = box.kit("refresh", env=other).stdout
        assert models_asked(endpoint) == set() and "--vectors replace" in said
        assert (box.status()["state"], box.status()["embeddings"]["count"]) == ("fresh", vectors)

        own_run = ("analyze", "--index-only", "--force", "--drop-embeddings", "--embeddings")
        box.run("gitnexus", *own_run, env=other)
        assert models_asked(endpoint) == {"other"}
        box.write("src/last.py", "def added_last():\n    return 1\n")
        assert "does not know which model" in box.kit("refresh").stdout
        assert models_asked(endpoint) == set()

        box.kit("refresh", "--vectors", "replace")
        assert "login" in json.dumps(endpoint.requests) and models_asked(endpoint) == {"mock"}
        assert box.status()["embeddings"]["state"] == "complete"


def test_vectors_of_unknown_origin_are_extended_on_the_users_word(indexed):
    indexed.instruct_standin(metadata={"stats": {"nodes": 5, "embeddings": 5}})
    indexed.index()
    indexed.kit("refresh", env=OWN)
    assert "--embeddings 1" in " ".join(indexed.standin_runs()[-1]["argv"])
    indexed.kit("refresh", "--vectors", "extend", env=OWN)
    run = unattended_run(indexed)
    assert '"--embeddings", "0"' in run and "--drop-embeddings" not in run


SIGNED = {**OWN, "GITNEXUS_EMBEDDING_URL": "http://127.0.0.1:1/v1?sig=dummy-secret"}


def test_no_wired_file_holds_the_endpoint_and_the_server_still_gets_it(indexed):
    indexed.write(".gemini/settings.json", '{"mcpServers": {"gitnexus": {"command": "gitnexus"}}}')
    said = indexed.kit("init", *ALL_HOSTS, env=SIGNED).stdout
    assert "Your server in .gemini/settings.json needs GITNEXUS_EMBEDDING_URL" in said
    for name in visible(indexed):
        assert "dummy-secret" not in (indexed.root / name).read_text(), name
    assert indexed.status()["warnings"] == []

    show = "import os; print(os.environ['GITNEXUS_EMBEDDING_URL'])"
    indexed.configure(engineCommand=[sys.executable, "-c", show])
    entry = document(indexed, ".cursor/mcp.json")["mcpServers"]["gitnexus"]
    started = indexed.run(entry["command"], *entry["args"], cwd=Path.home())
    assert SIGNED["GITNEXUS_EMBEDDING_URL"] in started.stdout + started.stderr


@pytest.mark.posix
def test_a_server_does_not_inherit_the_endpoint_of_a_tracked_file(indexed):
    indexed.kit("init", "--host", "claude", "--no-index")
    indexed.git("add", indexed.write(".env", f"GITNEXUS_EMBEDDING_URL={THEIRS}\n"))
    show = "import os; print(os.environ.get('GITNEXUS_EMBEDDING_URL'))"
    indexed.configure(engineCommand=[sys.executable, "-c", show])
    loaded = {**OWN, "GITNEXUS_EMBEDDING_URL": THEIRS}
    assert indexed.kit("mcp", "--unless-hooked", "claude", env=loaded).stdout == "None\n"
