"""What a background run may and may not do about embeddings."""

import json

ENDPOINT = {"GITNEXUS_EMBEDDING_URL": "http://127.0.0.1:1/v1", "GITNEXUS_EMBEDDING_MODEL": "m"}
OTHER_URL = "http://127.0.0.1:2/v1"  # the stand-in calls neither


def background_run(box, env=None):
    box.edit("src/db.py")
    box.claude("", {}, event="Stop", env=env)
    box.settle()
    return box.standin_runs()[-1]


def test_it_downloads_nothing(auto):
    run = background_run(auto, env={"HF_ENDPOINT": OTHER_URL, "npm_config_offline": "false"})
    assert "--embeddings" not in run["argv"]
    assert (run["env"]["HF_ENDPOINT"], run["env"]["npm_config_offline"]) == ("offline:", "true")


def test_an_endpoint_in_the_hooks_environment_is_not_used(auto):
    run = background_run(auto, env=ENDPOINT)
    assert "--embeddings" not in run["argv"]
    assert "GITNEXUS_EMBEDDING_URL" not in run["env"]


def test_the_endpoint_of_the_last_foreground_refresh_is_kept(auto):
    auto.kit("refresh", env=ENDPOINT)
    auto.write(".gitnexusrc", json.dumps({"analyze": {"embeddingBaseUrl": OTHER_URL}}))
    run = background_run(
        auto, {"GITNEXUS_EMBEDDING_URL": OTHER_URL, "GITNEXUS_EMBEDDING_API_KEY": "k"}
    )
    assert "--embeddings 0 --embedding-base-url http://127.0.0.1:1/v1" in " ".join(run["argv"])
    assert OTHER_URL not in json.dumps(run)
    assert "GITNEXUS_EMBEDDING_API_KEY" not in run["env"]


def test_a_run_that_embeds_is_a_full_one_unless_the_engine_has_nothing_to_do(auto):
    """Or GitNexus embeds functions without their bodies, as `benchmarks embeddings` would show."""
    auto.kit("refresh", env=ENDPOINT)
    auto.kit("refresh")
    background_run(auto)
    assert ["--force" in run["argv"] for run in auto.standin_runs()] == [True, False, True]


def test_a_key_is_never_stored_and_without_it_the_vectors_are_only_kept(auto):
    auto.kit("refresh", env={**ENDPOINT, "GITNEXUS_EMBEDDING_API_KEY": "dummy-key"})
    assert not any(b"dummy-key" in f.read_bytes() for f in auto.state.rglob("*") if f.is_file())
    assert background_run(auto)["argv"][-3:] == ["--embeddings", "1", "--force"]


def test_a_committed_file_cannot_name_the_program(box):
    box.write(".gitnexus-kit.yaml", "engineCommand: [touch, ran]\n")
    done = box.kit("refresh", check=False)
    assert "a committed file cannot set it" in done.stderr
    assert not (box.root / "ran").exists()


def test_a_run_is_stopped_when_a_checkout_changes_the_rc_file(auto, gate):
    auto.edit("src/db.py")
    auto.instruct_standin(hold=str(gate))
    auto.kit("refresh", "--background")
    auto.wait_for_runs(1)
    auto.write(".gitnexusrc", json.dumps({"embeddingBaseUrl": OTHER_URL}))
    auto.settle()
    assert ".gitnexusrc changed" in auto.status()["refresh"]["lastError"]


def test_a_branch_cannot_have_the_vectors_dropped(auto):
    auto.kit("refresh", env=ENDPOINT)
    auto.write(".gitnexusrc", '{"dropEmbeddings": true}')
    background_run(auto)
    assert len(auto.standin_runs()) == 1
    assert "dropEmbeddings" in auto.status()["refresh"]["lastError"]
