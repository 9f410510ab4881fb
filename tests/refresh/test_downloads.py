"""What embeddings need is downloaded only after a yes, and the answer is remembered."""

from pathlib import Path

import pytest

from gitnexus_kit.engines.gitnexus.endpoint import LOCAL_MODEL
from tests.refresh.test_unattended import background_run
from tests.support.sandbox import Sandbox
from tests.support.terminal import at_terminal

QUESTION = "(about 780 MB) and a model from Hugging Face (about 90 MB). Download now? [y/N]"
HOW = "which `gitnexus-kit refresh --embeddings` downloads"


def embedded(box):
    return "--embeddings 0" in " ".join(box.standin_runs()[-1]["argv"])


def test_without_an_answer_nothing_is_downloaded_and_each_place_says_how_to_give_it(auto):
    assert auto.kit("refresh", "--yes").stdout.count(HOW) == 1
    assert not embedded(auto)
    assert auto.standin_runs()[-1]["env"]["HF_ENDPOINT"] == "offline:"
    assert HOW in " ".join(auto.kit("status").stdout.split())
    background_run(auto)
    assert not embedded(auto)
    assert HOW in (auto.state / "gitnexus/refresh.log").read_text()


@pytest.mark.posix
@pytest.mark.parametrize(("answer", "state"), [("y", "complete"), ("n", "off")])
def test_a_person_is_asked_once_for_all_repositories(auto, tmp_path, answer, state):
    assert QUESTION in at_terminal(auto, "refresh", answers=f"{answer}\n")
    assert embedded(auto) == (answer == "y")
    other = Sandbox.create(tmp_path / "other")
    other.use_standin()
    shown = at_terminal(other, "refresh", answers="")
    assert QUESTION not in shown and HOW not in shown
    assert other.status()["embeddings"]["state"] == state


def test_a_no_outlasts_init_yes_and_is_taken_back_by_the_option(auto):
    answers = Path.home() / ".local/state/gitnexus-kit/downloads.json"
    auto.write(answers, '{"embeddings": false}')
    auto.kit("init", "--host", "claude", "--yes")
    assert not embedded(auto)
    assert "will now download" in auto.kit("refresh", "--embeddings").stdout
    auto.kit("refresh")
    assert embedded(auto)
    background_run(auto)  # the stand-in has downloaded nothing, and a hook never does
    assert not embedded(auto)
    auto.write(answers, "damaged")
    assert HOW in auto.kit("refresh").stdout


def test_nobody_is_asked_once_the_whole_model_and_the_runtime_are_there(auto):
    runtime = Path.home() / ".gitnexus/embedding-runtime/node_modules/@huggingface/transformers"
    runtime.mkdir(parents=True)
    weights = Path.home() / ".cache/huggingface" / LOCAL_MODEL / "onnx"
    weights.mkdir(parents=True)
    assert "they need a model from Hugging Face (about 90 MB), which" in auto.kit("refresh").stdout
    (weights / "model.onnx").touch()
    assert "download" not in auto.kit("refresh").stdout
    assert embedded(auto)
