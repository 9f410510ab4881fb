"""Which files Graphify indexes: it walks the disk, and what git tracks beats .gitignore."""

from __future__ import annotations

import os
import re
from functools import cached_property
from pathlib import Path

from gitnexus_kit import settings, text
from gitnexus_kit.engines import conventions, git_ignores, tracked
from gitnexus_kit.engines.graphify.location import output_folder
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.settings.values import kind_of
from gitnexus_kit.state import files

_OWN_RULES = ".graphifyignore"
_SETTINGS = ".graphifyrc"
OWN_FILES = (_OWN_RULES, _SETTINGS)
_BUILD_OPTIONS = ".graphify_build.json"

_SKIPPED_FOLDERS = re.compile(
    r"""(.*/)? ( __(pycache|snapshots)__ | build | dist(-protected)? | graphify-out | lcov-report
      | lib64 | node_modules | site-packages | storybook-static | target | visual-tests?
      | ([^/]*_|\.)?venv | [^/]*\.egg-info
      | \.(angular|cache|eggs|git|graphify|idea|next|nox|nuxt|obsidian|parcel-cache|serverless
          |smart-env|svelte-kit|terraform|tox|turbo|worktrees|(mypy|pytest|ruff)_cache)
      | (?i: \.(aws|gcloud|gnupg|ssh) ) | __tests?__/snapshots | \.[^/]*/worktrees
      | (\.aider | (\.[^/]* | \.pi/agent | \.config/kilo)/skills)/graphify )""",
    re.VERBOSE | re.DOTALL,
)
# Folders that are skipped only if they hold something that a tool left there.
_ENVIRONMENT = ("pyvenv.cfg", "bin/activate", "Scripts/activate", "lib/python*", "conda-meta")
_COMPILED = (".class", ".jar", ".o", ".obj", ".exe", ".dll", ".pyc", ".js.map", ".css.map", ".d.ts")
_NUGET = ("project.assets.json", ".nuget.dgspec.json", ".nuget.g.props", "Absolute.txt")
_DOTNET = (".deps.json", ".runtimeconfig.json", ".pdb")


def _globs(endings: tuple[str, ...], depth: int) -> tuple[str, ...]:
    """For files with these endings, in a folder or at most `depth` folders below it."""
    globs = []
    pattern = "*"
    for _ in range(depth + 1):
        globs += [pattern + ending for ending in endings]
        pattern += "/*"
    return tuple(globs)


_SIGNS_OF_A_TOOL = {
    "env": _ENVIRONMENT,
    "snapshots": ("*.snap",),
    "coverage": (
        *("lcov.info", "coverage-final.json", "coverage-summary.json", ".coverage", "index.html"),
        *("clover.xml", "coverage.xml", "cobertura-coverage.xml", "jacoco.xml"),
        *("lcov-report", "html-report"),
    ),
    "out": ("production", "_next", *_globs(_COMPILED, depth=1)),
    "obj": _globs(_NUGET, depth=1),
    "bin": _globs(_DOTNET, depth=3),
}
_SKIPPED_FILES = re.compile(
    r"""(.*/)? ( package-lock\.json | pnpm-lock\.yaml | (?i: \.env(rc)?(\.[^/]*)? )
      | \.(agents/(rules|workflows)|kiro/steering|windsurf/rules)/graphify\.md
      | \.(kilo|opencode)/plugins/graphify\.js )""",
    re.VERBOSE | re.DOTALL,
)
_MANIFESTS = ("pyproject.toml", "cargo.toml", "go.mod", "pom.xml")
_DATA_KINDS = ("json", "yaml", "yml", "toml", "xml", "tfvars")
_DOCUMENT_KINDS = ("md", "mdx", "qmd", "skill")
_SECRET_FOLDERS = {"secrets", ".secrets", "credentials"}
_SECRET_WORD = re.compile(
    r"(?<![a-z0-9])((credential|secret|passwd|password|private_key|token)s?|service[._-]?account)"
    r"(?![a-z])"
)


def rule_files(repo: Repo) -> list[str]:
    return [
        *git_ignores.excludes_files(repo),
        *git_ignores.git_config_files(repo),
        *map(repo.path, (".gitignore", _OWN_RULES, _SETTINGS)),
        os.path.join(output_folder(repo.root), _BUILD_OPTIONS),
    ]


class _LenientRules(git_ignores.TreeRules):
    """Unlike git, Graphify reads UTF-16, indented rules and comments after a rule."""

    def read(self, path: str) -> list[str]:
        lines = text.decode(files.read(path), "replace").splitlines()
        return [re.sub(r"(?<!\s)\s+#+[^\\].*", "", line.lstrip()) for line in lines]


class GraphifyCoverage:
    def __init__(self, repo: Repo) -> None:
        self._repo, self._output = repo, output_folder(repo.root)
        current = settings.load(repo)
        self._kinds = set(current.catalog["graphify"]["parses"])
        self._kinds -= set(map(kind_of, _MANIFESTS))  # of these kinds, it parses no other file
        self._kinds.update(current.declared_kinds("graphify"))
        options = files.read_json(os.path.join(self._output, _BUILD_OPTIONS))
        excludes = options.get("excludes")
        after = [str(rule) for rule in excludes] if isinstance(excludes, list) else []
        self._own = self._all = _LenientRules(repo.root, (_OWN_RULES,), [], after)
        if options.get("gitignore") is not False:
            before = []
            for path in git_ignores.excludes_files(repo):
                before += self._own.read(path)
            self._all = _LenientRules(repo.root, (".gitignore", _OWN_RULES), before, after)

    def enters(self, folder: str) -> bool:
        if _SKIPPED_FOLDERS.fullmatch(folder) or self._ignores(folder + "/"):
            return False
        path = Path(self._repo.root, folder)
        name = "env" if path.name == ".env" or path.name.endswith("_env") else path.name
        generated = any(any(path.glob(pattern)) for pattern in _SIGNS_OF_A_TOOL.get(name, ()))
        return not (generated or path == Path(self._output) or self._is_own_worktree(path))

    def takes(self, path: str) -> bool:
        name = path.rpartition("/")[2].lower()
        parsed = name in _MANIFESTS or kind_of(name) in self._kinds
        if not parsed and conventions.has_extension(name):
            return False
        if _SKIPPED_FILES.fullmatch(path) or _may_hold_secrets(path.lower()) or self._ignores(path):
            return False
        full = self._repo.path(path)
        inside = os.path.join(self._repo.root, "")
        return not os.path.islink(full) or os.path.realpath(full).startswith(inside)

    def is_excluded(self, path: str) -> bool:
        """By Graphify's own rules, which alone make it drop what it has indexed."""
        return self._own.ignores(path)

    def files_read(self) -> list[str]:
        return [*self._all.files_read, *self._own.files_read]

    def _ignores(self, path: str) -> bool:
        return self._all.ignores(path) and (self._own.ignores(path) or path not in self._tracked)

    @cached_property
    def _tracked(self) -> frozenset[str]:
        return tracked.with_folders(self._repo)

    def _is_own_worktree(self, path: Path) -> bool:
        if not os.path.isfile(path / ".git"):
            return False
        inner = git_repo.find(str(path))
        return bool(inner and inner.root == str(path) and inner.common_dir == self._repo.git_dir)


def _may_hold_secrets(path: str) -> bool:
    """Graphify leaves out data and notes, but never code, that are named like a key store."""
    *folders, name = path.split("/")
    kind = kind_of(name)
    if kind not in (*_DATA_KINDS, *_DOCUMENT_KINDS):
        return False
    if not _SECRET_FOLDERS.isdisjoint(folders):
        return True
    stem = name.rpartition(".")[0].lstrip(".")
    if kind == "md":  # a note about the subject, unless the word is its whole name
        return bool(_SECRET_WORD.fullmatch(stem)) and stem != "tokens"
    word_ends = [match.end() for match in _SECRET_WORD.finditer(stem)]
    if not word_ends:
        return False
    has_few_words = len(re.findall(r"[^-_\s.]+", stem)) <= 2
    return len(stem) in word_ends or has_few_words
