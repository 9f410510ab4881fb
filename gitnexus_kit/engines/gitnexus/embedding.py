"""Decides how a run embeds: with which endpoint or model, or not at all.

A branch can name an endpoint in .gitnexusrc, and source text is sent to it. So an unattended
run uses only the endpoint that the last foreground refresh used.
"""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Any

from gitnexus_kit import text
from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.engines.gitnexus import rc_file
from gitnexus_kit.engines.indexer import RunOptions
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, layout

URL, MODEL, DIMS, KEY = (
    f"GITNEXUS_EMBEDDING_{name}" for name in ("URL", "MODEL", "DIMS", "API_KEY")
)
_LOCAL_MODEL = os.path.join("Snowflake", "snowflake-arctic-embed-xs")
_RUNTIME = os.path.join("node_modules", "@huggingface", "transformers")
_UNCAPPED = ["--embeddings", "0"]
# A cap that every graph exceeds. It embeds nothing and keeps the stored vectors, whereas a
# full rebuild without the flag embeds anew, and .gitnexusrc cannot be overridden otherwise.
_KEEP_VECTORS = ["--embeddings", "1"]


@dataclass(frozen=True)
class Choice:
    flags: list[str] = field(default_factory=list)
    env: dict[str, str | None] = field(default_factory=dict)
    notices: tuple[str, ...] = ()

    @property
    def embeds(self) -> bool:
        return self.flags[:2] == _UNCAPPED


def choose(repo: Repo, command: list[str], index: IndexInfo, options: RunOptions) -> Choice:
    rc = rc_file.read(repo)
    approved = files.read_json(_approval_path(repo))
    rc_url = str(rc.get("embeddingBaseUrl") or "")
    if approved.get("fromRc") and approved.get(URL) != rc_url:
        approved = {}  # it was the endpoint of a branch that is no longer checked out
    if options.unattended and rc.get("dropEmbeddings") and index.vectors:
        raise KitError(
            f"{rc_file.NAME} sets dropEmbeddings, which would delete the vectors; "
            "check it, then run `gitnexus-kit refresh`"
        )
    if options.unattended:
        endpoint = _variables_of(approved)
    else:
        endpoint = _asked_for(rc) if rc_url or URL in os.environ else _variables_of(approved)
    env: dict[str, str | None] = {name: endpoint.get(name) for name in (URL, MODEL, DIMS)}
    if os.environ.get(URL, endpoint.get(URL)) != endpoint.get(URL):
        env[KEY] = None  # it belongs to another endpoint
    remote = URL in endpoint and MODEL in endpoint
    # Flags are the only thing that wins over .gitnexusrc.
    overrides = (
        ["--embedding-base-url", endpoint[URL], "--embedding-model", endpoint[MODEL]]
        if remote and (rc_url or rc.get("embeddingModel"))
        else []
    )
    strange_endpoint = bool(rc_url) and not remote and options.unattended
    if strange_endpoint and index.vectors_pending:
        raise KitError(
            f".gitnexusrc names the embedding endpoint {text.quote(rc_url)}, which no foreground "
            "refresh has used; check it, then run `gitnexus-kit refresh`"
        )
    download = "" if remote else _download_needed(command)
    has_key = KEY in os.environ and KEY not in env
    lacks_key = bool(approved.get("key")) and not has_key
    # Vectors of unknown origin may come from another model than the local one.
    unknown_origin = bool(index.vectors) and not approved
    held_back = download or strange_endpoint or lacks_key or unknown_origin
    if options.embeddings and not (options.unattended and held_back):
        if not options.unattended:
            record = {**endpoint, "key": remote and has_key, "fromRc": bool(rc_url)}
            files.write_json(_approval_path(repo), record)
        notice = f"Embedding through {text.quote(_public(endpoint[URL]))}." if remote else download
        return Choice([*_UNCAPPED, *overrides], env, (notice,) if notice else ())
    rc_embeds = rc.get("embeddings", False) is not False
    keep = rc_embeds or bool(index.vectors)
    if keep and not remote and not _has_runtime(command):
        # Any --embeddings flag would install the runtime, unless an endpoint is named.
        env.update({URL: "offline:", MODEL: "none"})
    return Choice([*(_KEEP_VECTORS if keep else []), *overrides], env)


def model_of(repo: Repo) -> str:
    approved = files.read_json(_approval_path(repo))
    return str(os.environ.get(MODEL) or approved.get(MODEL) or (_LOCAL_MODEL if approved else ""))


def _approval_path(repo: Repo) -> str:
    return layout.EMBEDDING.of(repo, "gitnexus")


def _variables_of(source: Any) -> dict[str, str]:
    return {name: str(source[name]) for name in (URL, MODEL, DIMS) if source.get(name)}


def _asked_for(rc: dict[str, Any]) -> dict[str, str]:
    from_rc = _variables_of({URL: rc.get("embeddingBaseUrl"), MODEL: rc.get("embeddingModel")})
    return {**_variables_of(os.environ), **from_rc}


def _public(url: str) -> str:
    """Without credentials or a query."""
    scheme, separator, rest = url.partition("?")[0].partition("://")
    return scheme + separator + rest.rpartition("@")[2]


def _download_needed(command: list[str]) -> str:
    cache = os.environ.get("HF_HOME") or os.path.expanduser("~/.cache/huggingface")
    has_model = os.path.isdir(os.path.join(cache, _LOCAL_MODEL, "onnx"))
    needed = [
        *([] if _has_runtime(command) else ["its runtime (about 780 MB, with npm)"]),
        *([] if has_model else ["a model from Hugging Face"]),
    ]
    if not needed:
        return ""
    return (
        f"To build embeddings, GitNexus will now download {' and '.join(needed)}. "
        "--no-embeddings skips this."
    )


def _has_runtime(command: list[str]) -> bool:
    own = os.environ.get("GITNEXUS_EMBEDDING_RUNTIME_DIR") or "~/.gitnexus/embedding-runtime"
    folders = [os.path.expanduser(own), os.path.realpath(command[-1])]
    while os.path.dirname(folders[-1]) != folders[-1]:
        folders.append(os.path.dirname(folders[-1]))
    return any(os.path.isdir(os.path.join(folder, _RUNTIME)) for folder in folders)
