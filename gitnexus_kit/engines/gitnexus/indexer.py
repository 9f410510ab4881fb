"""How GitNexus is run."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import partial

from gitnexus_kit.engines.base import IndexInfo
from gitnexus_kit.engines.gitnexus import (
    embedding,
    install,
    kept_options,
    metadata,
    rc_file,
    refusals,
    registry,
    resolution,
    speed,
    symbols,
    vector_origin,
)
from gitnexus_kit.engines.gitnexus.engine import ENGINE
from gitnexus_kit.engines.indexer import (
    Indexer,
    Invocation,
    Report,
    Run,
    RunOptions,
    stat_data,
    variables_set,
)
from gitnexus_kit.engines.outputs import NeedsConsent
from gitnexus_kit.git import commands
from gitnexus_kit.git.repo import Repo, head_commit
from gitnexus_kit.model import KitError
from gitnexus_kit.symbols.table import Symbols
from gitnexus_kit.trust import engine_files
from gitnexus_kit.trust.refusals import Refusal

_TOO_OLD = (
    f"this GitNexus lacks an option that the kit needs; install GitNexus {install.VERSION}: "
    f"npm install -g gitnexus@{install.VERSION}"
)
_MOST_WIDTH = 65_536
_NO_MODEL = {"HF_ENDPOINT": "offline:", "HF_MAX_ATTEMPTS": "1", "npm_config_offline": "true"}
# Keyword search needs a database extension, which a foreground run may fetch.
_NO_DOWNLOADS = {**_NO_MODEL, "GITNEXUS_LBUG_EXTENSION_INSTALL": "load-only"}


class GitNexusIndexer:
    version = install.VERSION
    licence_notice = (
        "GitNexus is under the PolyForm Noncommercial licence: "
        "commercial use needs a separate licence from its author."
    )

    def find(self, repo: Repo) -> list[str] | None:
        return install.find(repo)

    def install(self, report: Report) -> list[str]:
        return install.install(report)

    def objection(self, command: list[str]) -> str:
        return ""

    def refusals(self, repo: Repo) -> list[Refusal]:
        return refusals.standing(repo)

    def warnings(self, command: list[str]) -> list[str]:
        return install.node_warnings(command)

    def embedding_download(self, repo: Repo, command: list[str]) -> str:
        return embedding.download_for(repo, command)

    def server(self, repo: Repo, command: list[str]) -> Invocation:
        # Some hosts pass almost no variables on, and the server must find the guard's index.
        env = variables_set(ENGINE.variables)
        return Invocation([*command, "mcp"], env, private_env=embedding.server_variables(repo))

    def is_busy(self, repo: Repo) -> bool:
        return False  # it installs no hook that indexes

    def plan(self, repo: Repo, command: list[str], index: IndexInfo, options: RunOptions) -> Run:
        folder = registry.index_folder(repo.root)
        if _set_aside_unreadable_metadata(repo, folder):
            index, _ = metadata.read_index(folder)
            options = replace(options, full=True)
        fields = metadata.load_or_nothing(folder)
        rc = repo.path(rc_file.NAME)
        vetted = {rc: stat_data(rc)}
        _refuse_losses(repo, index, options)
        width = metadata.number(fields, _MOST_WIDTH, "embeddingDims") or embedding.DEFAULT_WIDTH
        choice = embedding.choose(repo, command, index, width, options)
        notices = list(choice.notices)
        if refusal := kept_options.refused_size_limit(repo, index):
            notices.append(f"{refusal.explain()}.")
        argv = [*command, "analyze", "--index-only", *choice.flags, *rc_file.capping_flags(repo)]
        has_work = options.full or options.work_expected or choice.needs_rebuild
        if has_work or not _would_stop_early(repo, index):  # see `always_rebuilds`
            argv.append("--force")
        flags, kept = kept_options.repeat(repo, fields, index)
        if options.pdg and "--pdg" not in flags:
            argv.append("--pdg")
        argv += flags
        env: dict[str, str | None] = {
            **install.variables_for(command),
            **choice.env,
            **kept,
            **speed.variables(command, metadata.elements(fields)),
        }
        # A full run swaps in a whole graph. A save can still make an unforced one write in place.
        if options.while_serving:
            env["GITNEXUS_ATOMIC_INCREMENTAL"] = "1"
        if not choice.embeds:
            env.update(_NO_MODEL)
        if options.unattended:
            env.update(_NO_DOWNLOADS)
        # It refuses an index that was moved here, as from a CI cache, until it is adopted.
        moved = os.path.realpath(metadata.field(fields, str, "repoPath") or repo.root) != repo.root
        is_unknown = moved or (index.state == "ready" and repo.root not in registry.entries())
        adoption = Invocation([*command, "index", "--force", repo.root], env)
        return Run(
            Invocation(argv, env),
            embeds=choice.embeds,
            notices=tuple(notices),
            preparation=adoption if is_unknown else None,
            explanations={"unknown option": _TOO_OLD},
            vetted=vetted,
            afterwards=partial(vector_origin.record, repo, choice.model),
        )

    def symbols(self, repo: Repo, command: list[str]) -> Symbols:
        return symbols.take(repo, command)

    def resolution_digests(self, repo: Repo, digests: dict[str, str]) -> dict[str, str]:
        return resolution.digests(repo, list(digests))

    def resolution_digest(self, path: str, content: bytes) -> str:
        return resolution.digest_of(path, content)


def _refuse_losses(repo: Repo, index: IndexInfo, options: RunOptions) -> None:
    """Raises for what a run would take from the index and no flag can prevent."""
    rc = rc_file.read(repo)
    refusal = engine_files.actuator_input(repo, rc)
    if index.vectors and not refusal:
        refusal = engine_files.dropped_vectors(repo, rc)
    if refusal:
        raise KitError(f"{refusal.explain()}, or else take that key out of the file and refresh")
    if not options.may_drop and (loss := kept_options.unrepeatable(repo)):
        raise NeedsConsent(loss)


def _set_aside_unreadable_metadata(repo: Repo, folder: str) -> bool:
    """GitNexus fails on it for good, even when forced. The file is kept under another name."""
    is_set_aside = False
    for name in metadata.FILE_NAMES:
        path = os.path.join(folder, name)
        try:
            metadata.load(folder)
        except metadata.Unreadable:
            if os.path.isfile(path) and not commands.is_tracked(repo.root, path):
                os.replace(path, f"{path}.damaged")
                is_set_aside = True
    return is_set_aside


def _would_stop_early(repo: Repo, index: IndexInfo) -> bool:
    """GitNexus does nothing when git shows no change since the indexed commit, right or not."""
    if index.state != "ready" or index.commit != head_commit(repo):
        return False
    unseen = (".gitnexus/", ".claude/", ".cursor/", ".agents/", "AGENTS.md", "CLAUDE.md")
    return all(path.startswith(unseen) for path in commands.status(repo.root))


INDEXER: Indexer = GitNexusIndexer()
