"""Where a run embeds: at an endpoint that the user set or approved, or on this machine."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files, layout
from gitnexus_kit.trust import engine_files
from gitnexus_kit.trust.refusals import Refusal

URL = engine_files.ENDPOINT_VARIABLE
MODEL = "GITNEXUS_EMBEDDING_MODEL"
DIMS = "GITNEXUS_EMBEDDING_DIMS"
KEY = "GITNEXUS_EMBEDDING_API_KEY"
LOCAL_MODEL = "Snowflake/snowflake-arctic-embed-xs"


class Endpoint(NamedTuple):
    url: str = ""
    model: str = ""
    dims: str = ""
    needs_key: bool = False  # the last foreground refresh had one

    @property
    def is_remote(self) -> bool:
        """With only one of the two, GitNexus uses its local model."""
        return bool(self.url and self.model)

    @property
    def model_in_use(self) -> str:
        return self.model if self.is_remote else LOCAL_MODEL

    @property
    def has_key(self) -> bool:
        """The key in the environment belongs to the endpoint that is named beside it."""
        return KEY in os.environ and os.environ.get(URL, self.url) == self.url


class Selection(NamedTuple):
    endpoint: Endpoint
    is_own: bool  # it is not one that .gitnexusrc names, and so outlasts the branch
    refusals: list[Refusal]


def select(repo: Repo, rc: dict[str, Any], unattended: bool) -> Selection:
    """An unattended run takes nothing from its environment, which is a hook's."""
    own, refusals = remembered(repo), []
    if URL in os.environ and not unattended:
        refusals = refusals_of_variable(repo)
        if not refusals:
            own = _from_variables(os.environ)
    rc_url, rc_model = rc.get("embeddingBaseUrl"), str(rc.get("embeddingModel") or "")
    if refusal := engine_files.endpoint(repo, rc, own.url):
        return Selection(own, True, [*refusals, refusal])
    if rc_url and rc_url != own.url:
        model = rc_model or os.environ.get(MODEL, own.model)
        return Selection(Endpoint(str(rc_url), model, os.environ.get(DIMS, "")), False, refusals)
    if own.url and not own.model:
        own = own._replace(model=rc_model)
    return Selection(own, True, refusals)


def refusals_of_variable(repo: Repo) -> list[Refusal]:
    """Empty unless the endpoint in the environment is new, and a tracked file sets it."""
    url = os.environ.get(URL)
    if not url or url == remembered(repo).url:
        return []
    refusals = engine_files.endpoints_in_variable_files(repo)
    return [refusal for refusal in refusals if refusal.value == url]


def remember(repo: Repo, endpoint: Endpoint) -> None:
    """Never the key."""
    variables = {URL: endpoint.url, MODEL: endpoint.model, DIMS: endpoint.dims}
    record = {name: value for name, value in variables.items() if value}
    needs_key = endpoint.is_remote and endpoint.has_key
    files.write_json(_record_path(repo), {**record, "key": needs_key})


def last_used_before(repo: Repo, moment: float) -> Endpoint | None:
    """That of the last foreground refresh, if none has embedded since that moment."""
    record = files.read_json(_record_path(repo))
    if record and files.modified_at(_record_path(repo)) <= moment:
        return _from_variables(record)
    return None


def remembered(repo: Repo) -> Endpoint:
    record = files.read_json(_record_path(repo))
    if record.get("fromRc"):
        return Endpoint()  # such a record holds a branch's endpoint, which no one approved
    return _from_variables(record)._replace(needs_key=bool(record.get("key")))


def _from_variables(variables: Mapping[str, Any]) -> Endpoint:
    url, model, dims = (str(variables.get(name) or "") for name in (URL, MODEL, DIMS))
    return Endpoint(url, model, dims)


def _record_path(repo: Repo) -> str:
    return layout.EMBEDDING.of(repo, "gitnexus")
