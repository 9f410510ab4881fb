"""The quickstart's demonstration: the real engine and the installed hook, in a scratch copy."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import agent

CHECKOUT = Path(__file__).resolve().parents[1]
KIT = Path(sys.executable).with_name("gitnexus-kit")
EDITED = ("gitnexus_kit/text.py", "gitnexus_kit/model.py", "gitnexus_kit/resources.py")
SYMBOL = "added_by_the_demo"
QUESTIONS = {
    "gitnexus": ("impact", {"target": SYMBOL, "direction": "upstream"}),
    "graphify": ("get_node", {"label": SYMBOL}),
}


def step(title: str) -> None:
    print(f"\n== {title}", flush=True)


def kit(*arguments: str) -> None:
    print(f"$ gitnexus-kit {' '.join(arguments)}", flush=True)
    if subprocess.call([KIT, *arguments], stdin=subprocess.DEVNULL):
        sys.exit("The demonstration stops here; the reason is above.")


def make_scratch_copy(scratch: Path) -> None:
    left_out = shutil.ignore_patterns(".*", "__pycache__", "dist", "graphify-out")
    shutil.copytree(CHECKOUT, scratch / "demo", ignore=left_out)
    os.chdir(scratch / "demo")
    for name in [name for name in os.environ if name.startswith(("GIT_", "GITNEXUS_STORAGE_"))]:
        del os.environ[name]
    # The copy stays out of the user's registry and settings, and refreshes only when told.
    os.environ.update(
        CLAUDE_CONFIG_DIR=str(scratch / "claude"),
        GITNEXUS_HOME=str(scratch / "gitnexus"),
        GIT_CONFIG_GLOBAL=os.devnull,
        GITNEXUS_KIT_AUTO_REFRESH="false",
        XDG_STATE_HOME=str(scratch / "state"),
        GITNEXUS_KIT_EMBEDDINGS="false",
        GITNEXUS_LBUG_EXTENSION_INSTALL="load-only",
    )
    git("init -q -b main", "add -A", "commit -q -m demo")


def git(*commands: str) -> None:
    author = ["-c", "user.name=Demo", "-c", "user.email=demo@example.invalid"]
    for command in commands:
        subprocess.run(["git", *author, *command.split()], check=True)


def forget_cached_indexes(scratch: Path) -> None:
    listed = json.loads(subprocess.check_output([KIT, "cache", "list", "--json"]))
    for entry in listed["entries"]:
        if entry.get("builtIn") == str(scratch / "demo"):
            shutil.rmtree(Path(listed["folder"], entry["name"]))


def ask(engine: str, mode: str) -> str:
    os.environ["GITNEXUS_KIT_MODE"] = mode
    return agent.ask(engine, *QUESTIONS[engine])


def demonstrate() -> None:
    step("Guarding a scratch copy of this repository, without embeddings")
    kit("init", "--yes", "--host", "claude")
    engine = json.loads(subprocess.check_output([KIT, "status", "--json"]))["engine"]
    kit("status")

    step(f"On a branch, editing three files; the first gets the function {SYMBOL}")
    git("checkout -q -b topic")
    additions = (f"def {SYMBOL}(): ...\n\n\ndef its_caller():\n    {SYMBOL}()", "# edit", "# edit")
    for path, addition in zip(EDITED, additions, strict=True):
        with open(path, "a") as file:
            file.write(f"\n\n{addition}\n")
    kit("status")

    step("An agent asks the graph about it, and is told")
    blocked = ask(engine, "block")
    print(blocked)
    if not blocked.startswith("Blocked"):
        sys.exit("The stale query was not blocked.")

    step("With `mode: live` the call goes through at once, and its answer is corrected")
    corrected = ask(engine, "live")
    print("\n".join(corrected.splitlines()[:16]))
    if "its_caller" not in corrected:
        sys.exit("The stale query was not corrected.")

    step("Refreshing, which the hook would have started by itself")
    kit("refresh")

    step("The agent asks again, and the graph answers")
    answer = ask(engine, "block")
    print("\n".join(answer.splitlines()[:8]))
    if EDITED[0] not in answer or SYMBOL not in answer:
        sys.exit("The new symbol was not found.")

    step("What the branch changes")
    git("commit -q -a -m edits")
    kit("impact")

    step("Back on main, whose index comes from the cache")
    git("checkout -q main")
    kit("refresh")

    step("What the kit did")
    kit("scorecard")
    print("\nTo do this step by step, follow docs/walkthrough.md.")
    print("To guard a repository of your own: scripts/quickstart PATH")


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))  # so that the copy is deleted
    with tempfile.TemporaryDirectory(prefix="gitnexus-kit-demo-") as folder:
        try:
            make_scratch_copy(Path(folder).resolve())
            demonstrate()
        finally:
            os.chdir(CHECKOUT)
            forget_cached_indexes(Path(folder).resolve())
