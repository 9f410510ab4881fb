"""All that the checkout's files ask of GitNexus and do not get, for `status` and `trust`."""

from __future__ import annotations

from gitnexus_kit.engines.gitnexus import endpoint, kept_options, metadata, rc_file, registry
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.trust import engine_files
from gitnexus_kit.trust.refusals import Refusal


def standing(repo: Repo) -> list[Refusal]:
    try:
        rc = rc_file.read(repo)
        index, _ = metadata.read_index(registry.index_folder(repo.root))
        own_url = endpoint.remembered(repo).url
        candidates = [
            engine_files.endpoint(repo, rc, own_url),
            kept_options.refused_size_limit(repo, index),
            engine_files.dropped_vectors(repo, rc),
            engine_files.actuator_input(repo, rc),
            *engine_files.endpoints_in_variable_files(repo),
        ]
    except (KitError, OSError):
        return []  # a refresh stops at the same error, and names it
    return [refusal for refusal in candidates if refusal and refusal.value != own_url]
