"""GitNexus's index. Whatever a warm check does not need is imported late."""

from __future__ import annotations

import os

from gitnexus_kit.engines.base import Coverage, Engine, IndexInfo
from gitnexus_kit.engines.gitnexus import registry
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.state import files

_SPRING_KINDS = ("properties", "yml", "yaml")
_EDGE_MAKERS = (
    *("spring.factories", "org.springframework.boot.autoconfigure.AutoConfiguration.imports"),
    *("lerna.json", "pnpm-workspace.yml", "module.modulemap"),
)
_MANIFESTS = ("package.json", "composer.json", "go.mod", "pnpm-workspace.yaml", "build.zig.zon")


class GitNexus(Engine):
    name = "gitnexus"
    title = "GitNexus"
    variables: tuple[str, ...] = (
        "GITNEXUS_HOME",
        *registry.STORAGE_VARIABLES,
        "GITNEXUS_NO_GITIGNORE",
        "GITNEXUS_NO_GLOBAL_IGNORE",
    )

    resolves_all = True
    # After an incremental write, its database reads most source text as empty. A full run reuses
    # the parse cache and the stored vectors, so it costs about the same.
    always_rebuilds = True
    option_files: tuple[str, ...] = (".gitnexusrc",)

    def has_index(self, repo: Repo) -> bool:
        return os.path.isdir(registry.index_folder(repo.root))

    def inputs(self, repo: Repo) -> list[str]:
        from gitnexus_kit.engines import git_ignores  # these import pathspec
        from gitnexus_kit.engines.gitnexus import coverage, metadata, parse_record

        folder = registry.index_folder(repo.root)
        return [
            registry.path(),
            *(os.path.join(folder, name) for name in metadata.FILE_NAMES),
            metadata.database(folder, metadata.load_or_nothing(folder)),
            parse_record.path_in(folder),
            *coverage.ignore_files(repo),
            *git_ignores.git_config_files(repo),
        ]

    def outputs(self, repo: Repo) -> list[str]:
        return [repo.path(registry.index_folder(repo.root))]

    def rewrites(self, repo: Repo, path: str) -> bool:
        name = os.path.basename(path)
        return files.read(path) != b"*\n" if name == ".gitignore" else name != ".gitkeep"

    def read_index(self, repo: Repo) -> tuple[IndexInfo, dict[str, str] | None]:
        from gitnexus_kit.engines.gitnexus import metadata  # a warm call does not read the index

        return metadata.read_index(registry.index_folder(repo.root))

    def coverage(self, repo: Repo) -> Coverage:
        from gitnexus_kit.engines.gitnexus.coverage import GitNexusCoverage  # it imports pathspec

        return GitNexusCoverage(repo)

    def edited_during_run(self, repo: Repo, digests: dict[str, str]) -> set[str]:
        from gitnexus_kit.engines.gitnexus import parse_record  # it imports hashlib

        return parse_record.edited_during_run(repo, registry.index_folder(repo.root), digests)

    def registered(self) -> list[str]:
        return list(registry.entries())

    def makes_edges(self, file_name: str) -> bool:
        stem, _, kind = file_name.lower().rpartition(".")
        is_spring = stem.partition("-")[0] == "application" and kind in _SPRING_KINDS
        return is_spring or kind == "xcconfig" or file_name in _EDGE_MAKERS

    def is_manifest(self, file_name: str) -> bool:
        return file_name in _MANIFESTS or file_name.endswith(".csproj")

    def needs_person(self, repo: Repo) -> str:
        from gitnexus_kit.engines.gitnexus import kept_options  # it imports pathspec

        return kept_options.unrepeatable(repo)

    def holds_import_settings(self, file_name: str) -> bool:
        return file_name.startswith(("tsconfig", "jsconfig")) and file_name.endswith(".json")


ENGINE = GitNexus()
