"""Which model made the vectors of an index. GitNexus does not record it, and would mix two.

The kit labels the metadata after each of its runs. The label travels with every copy of the index,
and holds only until a run that the kit did not start writes the metadata anew.
"""

from __future__ import annotations

from gitnexus_kit.engines.gitnexus import endpoint, metadata, registry
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.state import files, history

UNKNOWN = ""
_LABEL = "gitnexusKit"


def model_of(repo: Repo) -> str:
    try:
        path, fields = metadata.load(registry.index_folder(repo.root))
    except KitError:
        return UNKNOWN
    if unfinished := metadata.field(fields, str, "embeddingCheckpoint", "model"):
        return str(unfinished)  # only until embedding is complete does GitNexus tell
    label = metadata.field(fields, dict, _LABEL)
    if label is None:
        return _model_of_unlabelled(repo, path)
    if label.get("indexedAt") != fields.get("indexedAt"):
        return UNKNOWN
    return str(label.get("embeddingModel") or UNKNOWN)


def record(repo: Repo, model: str) -> None:
    try:
        path, fields = metadata.load(registry.index_folder(repo.root))
    except KitError:
        return  # the check after the run names the damage
    new_label = {"indexedAt": fields.get("indexedAt"), "embeddingModel": model}
    has_vectors = metadata.number(fields, metadata.MOST_ELEMENTS, "stats", "embeddings")
    if has_vectors and fields.get(_LABEL) != new_label:
        files.write_json(path, {**fields, _LABEL: new_label})


def _model_of_unlabelled(repo: Repo, path: str) -> str:
    """An index that an earlier release left has the model that this clone last used."""
    past = history.load(repo, "gitnexus")
    is_from_last_refresh = not past.error and files.modified_at(path) <= past.finished_at
    last_used = endpoint.last_used_before(repo, past.finished_at)
    return last_used.model_in_use if last_used and is_from_last_refresh else UNKNOWN
