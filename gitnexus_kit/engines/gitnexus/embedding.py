"""Decides whether a run embeds, and gives the flags and variables that hold GitNexus to that."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, NamedTuple

from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.engines.gitnexus import endpoint as endpoints
from gitnexus_kit.engines.gitnexus import metadata, rc_file, registry, vector_origin
from gitnexus_kit.engines.gitnexus.endpoint import DIMS, KEY, LOCAL_MODEL, MODEL, URL, Endpoint
from gitnexus_kit.engines.indexer import RunOptions, how_to_allow
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.text import quote
from gitnexus_kit.trust.refusals import public_address

DEFAULT_WIDTH = 384
_RUNTIME = os.path.join("node_modules", "@huggingface", "transformers")
_UNCAPPED = ["--embeddings", "0"]
# A cap that every graph exceeds. It embeds nothing and keeps the stored vectors, whereas a
# full rebuild without the flag embeds anew, and .gitnexusrc cannot be overridden otherwise.
_KEEP_VECTORS = ["--embeddings", "1"]
# No flag takes back the endpoint in .gitnexusrc, so it gives way to a port that cannot exist.
_NOWHERE = Endpoint(url="http://127.0.0.1:0", model="none")
_REPLACE = "`gitnexus-kit refresh --vectors replace`"


class Choice(NamedTuple):
    embeds: bool
    flags: list[str]
    env: dict[str, str | None]
    notices: list[str]
    model: str  # of the vectors that the index will hold
    needs_rebuild: bool


def choose(
    repo: Repo, command: list[str], index: IndexInfo, width: int, options: RunOptions
) -> Choice:
    """`width` is that of the stored vectors."""
    rc = rc_file.read(repo)
    endpoint, is_own, refusals = endpoints.select(repo, rc, options.unattended)
    stored_model = vector_origin.model_of(repo) if index.vectors else vector_origin.UNKNOWN
    keeping = _keep_vectors(rc, command, index, width, stored_model)
    if not options.embeddings:
        return keeping

    notices = [f"{refusal.explain()}." for refusal in refusals]
    if refusals and not endpoint.is_remote:
        return keeping._replace(notices=[*notices, "The graph is built without new embeddings."])
    replaces = bool(index.vectors) and options.vectors == "replace"
    extends = bool(index.vectors) and not replaces
    if extends and (clash := _clash(stored_model, width, endpoint, options)):
        return keeping._replace(notices=[*notices, clash])
    download = _download_needed(endpoint, command)
    if download and not options.may_download:
        notice = f"No embeddings are built: {how_to_allow(download)}."
        return keeping._replace(notices=[*notices, notice])
    if options.unattended and endpoint.needs_key and not endpoint.has_key:
        return keeping._replace(notices=notices)

    if is_own and not options.unattended:
        endpoints.remember(repo, endpoint)
    if endpoint.is_remote:
        notices.append(f"Embedding through {quote(public_address(endpoint.url))}.")
    elif download:
        notices.append(f"To build embeddings, GitNexus will now download {download}.")
    flags = list(_UNCAPPED)
    if endpoint.is_remote and _names_endpoint(rc):
        flags += _flags_for(endpoint)
    if replaces:
        flags.append("--drop-embeddings")
    env = _variables_for(endpoint)
    if extends:
        env[DIMS] = endpoint.dims or _as_variable(width)
    return Choice(
        embeds=True,
        flags=flags,
        env=env,
        notices=notices,
        model=endpoint.model_in_use,
        needs_rebuild=replaces,
    )


def download_for(repo: Repo, command: list[str]) -> str:
    selection = _foreground_selection(repo)
    # Beside an endpoint that is refused, the local model is not used either.
    return "" if selection.refusals else _download_needed(selection.endpoint, command)


def server_variables(repo: Repo) -> dict[str, str | None]:
    """A server embeds each search, and must do so where a refresh embeds the source."""
    selection = _foreground_selection(repo)
    if selection.endpoint.url:
        return _variables_for(selection.endpoint)
    return {URL: None} if selection.refusals else {}


def model_of(repo: Repo) -> str:
    """That of the stored vectors, or else the one that a refresh would use. Empty if unknown."""
    index, _ = metadata.read_index(registry.index_folder(repo.root))
    if index.vectors:
        return vector_origin.model_of(repo)
    endpoint = endpoints.select(repo, {}, unattended=False).endpoint
    return endpoint.model if endpoint.is_remote else vector_origin.UNKNOWN


def _foreground_selection(repo: Repo) -> endpoints.Selection:
    try:
        rc = rc_file.read(repo)
    except KitError:
        rc = {}  # a refresh names the mistake
    return endpoints.select(repo, rc, unattended=False)


def _keep_vectors(
    rc: dict[str, Any], command: list[str], index: IndexInfo, width: int, stored_model: str
) -> Choice:
    """A run that embeds nothing, and loses no vector."""
    flags: list[str] = []
    env: dict[str, str | None] = {URL: None, MODEL: None, KEY: None}
    env[DIMS] = _as_variable(width) if index.vectors else None  # another width would drop them
    if index.vectors or rc.get("embeddings", False) is not False:
        flags += _KEEP_VECTORS
        if not _has_runtime(command):
            # Any --embeddings flag would install the runtime, unless an endpoint is named.
            env.update({URL: "offline:", MODEL: "none"})
    if _names_endpoint(rc):
        flags += _flags_for(_NOWHERE)
    return Choice(
        embeds=False,
        flags=flags,
        env=env,
        notices=[],
        model=stored_model,
        # GitNexus resumes unfinished embedding whatever the cap, unless it rebuilds.
        needs_rebuild=index.vectors_pending,
    )


def _clash(stored_model: str, width: int, endpoint: Endpoint, options: RunOptions) -> str:
    """Why this endpoint's vectors cannot join the stored ones; empty if they can."""
    model = quote(endpoint.model_in_use)
    if stored_model not in (vector_origin.UNKNOWN, endpoint.model_in_use):
        cause = f"The stored vectors are from {quote(stored_model)}, not from {model}"
    elif endpoint.dims not in ("", str(width)):
        cause = f"The stored vectors have {width} dimensions, not {quote(endpoint.dims)}"
    elif stored_model == vector_origin.UNKNOWN and options.vectors != "extend":
        return (
            "The kit does not know which model made the stored vectors, so they are kept and none "
            f"is added. If it was {model}, run `gitnexus-kit refresh --vectors extend`; "
            f"otherwise {_REPLACE} embeds everything anew."
        )
    else:
        return ""
    return f"{cause}, so they are kept and none is added. {_REPLACE} embeds everything anew."


def _names_endpoint(rc: dict[str, Any]) -> bool:
    return bool(rc.get("embeddingBaseUrl") or rc.get("embeddingModel"))


def _flags_for(endpoint: Endpoint) -> list[str]:
    """Flags are the only thing that wins over .gitnexusrc."""
    return ["--embedding-base-url", endpoint.url, "--embedding-model", endpoint.model]


def _variables_for(endpoint: Endpoint) -> dict[str, str | None]:
    env = {URL: endpoint.url or None, MODEL: endpoint.model or None, DIMS: endpoint.dims or None}
    return env if endpoint.has_key else {**env, KEY: None}


def _as_variable(width: int) -> str | None:
    return None if width == DEFAULT_WIDTH else str(width)


def _download_needed(endpoint: Endpoint, command: list[str]) -> str:
    if endpoint.is_remote:
        return ""
    cache = os.environ.get("HF_HOME") or os.path.expanduser("~/.cache/huggingface")
    needed = []
    if not _has_runtime(command):
        needed.append("a runtime from npm (about 780 MB)")
    # A download that was cut off leaves the folder without this file.
    if not os.path.isfile(os.path.join(cache, LOCAL_MODEL, "onnx", "model.onnx")):
        needed.append("a model from Hugging Face (about 90 MB)")
    return " and ".join(needed)


def _has_runtime(command: list[str]) -> bool:
    own = os.environ.get("GITNEXUS_EMBEDDING_RUNTIME_DIR") or "~/.gitnexus/embedding-runtime"
    script = Path(os.path.realpath(command[-1]))
    folders = [Path(os.path.expanduser(own)), script, *script.parents]
    return any(os.path.isdir(os.path.join(folder, _RUNTIME)) for folder in folders)
