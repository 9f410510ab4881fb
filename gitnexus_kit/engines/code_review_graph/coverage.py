"""Which files code-review-graph indexes, or would index as soon as git tracked them."""

from __future__ import annotations

import fnmatch
import os
import re
from functools import cached_property

from gitnexus_kit import settings
from gitnexus_kit.engines import conventions, git_ignores, tracked
from gitnexus_kit.engines.code_review_graph import submodules
from gitnexus_kit.engines.ignore_rules import rule_lines
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.settings.values import kind_of
from gitnexus_kit.state import files

# The only code that `init` writes. While it is untracked, no answer lacks it.
_WIRED_PLUGIN = ".opencode/plugins/gitnexus-kit.js"
_OWN_RULES = ".code-review-graphignore"
_LANGUAGES = ".code-review-graph/languages.toml"
_MATCHES_NOTHING = "(?!)"

_SKIPPED = re.compile(
    r"""(.*/)? ( __pycache__ | cdk\.out | node_modules | vendor | venv
      | \.(bundle|cache|code-review-graph|dart_tool|git|gradle|pub-cache|svn|venv) )
    | bin | bootstrap/cache | (public/)?build | coverage | dist | obj | storage | target | \.?tmp
    | \.next | \.nuxt | .*\.min\.js""",
    re.VERBOSE | re.DOTALL,
)
# Below the root, a build folder is skipped only beside the file of the tool that fills it.
_BUILD_FILES = {
    "target": ("pom.xml", "Cargo.toml", "build.sbt"),
    "build": ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
    ".next": ("next.config.js", "next.config.mjs", "next.config.cjs", "next.config.ts"),
    ".nuxt": ("nuxt.config.js", "nuxt.config.mjs", "nuxt.config.ts"),
}
_DEEPEST_MODULE = 3
_ANSIBLE_FOLDERS = {"playbooks", "roles", "tasks", "handlers", "group_vars", "host_vars"}
_ANSIBLE_DATA_FOLDERS = {"meta", "vars", "defaults", "group_vars", "host_vars"}
_ANSIBLE_KEY = re.compile(
    rb"(?m)^(\r?\n|[ \t]+)(hosts|tasks|handlers|import_playbook|(-\s*)?name)\s*:"
)


def rule_files(repo: Repo) -> list[str]:
    return [
        *git_ignores.excludes_files(repo),
        *git_ignores.git_config_files(repo),
        *map(repo.path, (".gitignore", _OWN_RULES, _LANGUAGES)),
    ]


class ReviewGraphCoverage:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        current = settings.load(repo)
        self._kinds = set(current.catalog["code-review-graph"]["parses"])
        self._kinds.update(current.declared_kinds("code-review-graph"))
        before = rule_lines(*git_ignores.excludes_files(repo))
        self._git_rules = git_ignores.TreeRules(repo.root, (".gitignore",), before, [])
        # Not `rule_lines`: to this engine, a byte order mark is part of the first rule.
        own = files.read(repo.path(_OWN_RULES)).decode(errors="replace")
        self._kept: set[str] = set()
        patterns = []
        for line in map(str.strip, own.splitlines()):
            if line.startswith("!"):
                self._kept.add(line.removeprefix("!").strip().strip("/"))
            elif line and not line.startswith("#"):
                patterns.append(_pattern(line))
        self._own_rules = re.compile("|".join(patterns) or _MATCHES_NOTHING, re.DOTALL)

    def enters(self, folder: str) -> bool:
        if _SKIPPED.fullmatch(folder) or self._is_build_output(folder):
            return False
        if os.path.lexists(self._repo.path(f"{folder}/.git")):
            return self._enters_submodules and folder in self._tracked
        return not self._git_ignores(f"{folder}/")

    def takes(self, path: str) -> bool:
        if conventions.has_extension(path) and kind_of(path) not in self._kinds:
            return False
        if _SKIPPED.fullmatch(path) or self._own_rules.match(path) or self._git_ignores(path):
            return False
        if path == _WIRED_PLUGIN:
            return path in self._tracked
        return not os.path.islink(self._repo.path(path))

    def files_read(self) -> list[str]:
        return self._git_rules.files_read

    def _git_ignores(self, path: str) -> bool:
        return self._git_rules.ignores(path) and path not in self._tracked

    @cached_property
    def _enters_submodules(self) -> bool:
        return submodules.are_indexed(self._repo)

    @cached_property
    def _tracked(self) -> frozenset[str]:
        return tracked.with_folders(self._repo)

    def _is_build_output(self, folder: str) -> bool:
        module, _, name = folder.rpartition("/")
        if folder in self._kept or folder.count("/") > _DEEPEST_MODULE:
            return False
        beside = (
            os.path.join(self._repo.root, module, file) for file in _BUILD_FILES.get(name, ())
        )
        return any(map(os.path.isfile, beside))


def is_spring_or_ansible(path: str, content: bytes) -> bool:
    """Any other settings file is parsed, but leaves nothing in the graph."""
    *folders, name = path.split("/")
    stem, _, kind = name.rpartition(".")
    if stem.partition("-")[0] == "application":
        return True
    is_playbook = stem in ("site", "main", "install", "deploy")
    if kind == "properties" or not (is_playbook or _ANSIBLE_FOLDERS.intersection(folders)):
        return False
    if _ANSIBLE_DATA_FOLDERS.intersection(folders):
        return True
    for line in content.splitlines():
        stripped = line.strip()
        if stripped not in (b"", b"---") and not stripped.startswith(b"#"):
            return line.startswith(b"-") and bool(_ANSIBLE_KEY.search(content))
    return False


def _pattern(rule: str) -> str:
    """Its rules only look like git's: a folder is named literally, and `*` matches a slash."""
    if not rule.endswith(("/", "/**")):
        return fnmatch.translate(rule.removeprefix("/"))
    folder = rule.removesuffix("**").removesuffix("/")
    name = folder.removeprefix("/").removeprefix("**/")
    has_globstar = folder.removeprefix("/").startswith("**/")
    if has_globstar and "/" in name:
        return _MATCHES_NOTHING
    at_root = f"{re.escape(name)}(?:/|$)"
    if has_globstar or "/" not in folder:
        return f"(?:.*/)?{at_root}"
    return at_root
