"""Which files GitNexus indexes. It walks the disk by its own rules, and does not ask git."""

from __future__ import annotations

import os
import re

from gitnexus_kit.engines import git_ignores
from gitnexus_kit.engines.ignore_rules import IgnoreRules, rule_lines
from gitnexus_kit.git.repo import Repo

# Names that start with a dot are never walked, so these lists leave them out.
_SKIPPED_NAMES = re.compile(
    r"""3rdparty | Thumbs\.db | __(mocks|pycache|snapshots|tests)__ | _build | _next
    | auto-generated | bin | bower_components | build | cache | coverage | dist | dist-packages
    | eggs | fixtures | htmlcov | jspm_packages | lib64 | logs? | monaco-workers | node_modules
    | obj | out | output | parts | sdist | site-packages | snapshots | target | te?mp
    | third_party | vendor | venv | wheels""",
    re.VERBOSE,
)
_SKIPPED_AT_ROOT = ("env", "generated")
_SKIPPED_FILES = re.compile(
    r"""CHANGELOG(\.md)? | (CODE_OF_CONDUCT|CONTRIBUTING|SECURITY)\.md | LICENSE(\.md|\.txt)?
    | (?i: go\.sum | package-lock\.json | pnpm-lock\.yaml
      | .*\.(bundle|chunk|generated)\..* | .*\.min\.(css|js)
      | .*\.(7z|a|aac|accdb|ai|avi|avro|beam|bin|bmp|bz2|cer|class|crt|csv|dat|data|db|dll|dmg
        |docx?|dylib|ear|eot|exe|feather|fig|flac|flv|gif|gz|h5|hdf5|ico|img|iso|jar|jpe?g|key
        |lib|lock|m4a|map|mdb|mkv|mov|mp[34]|node|np[yz]|o|obj|od[pst]|ogg|otf|p12|parquet|pdf
        |pem|pfx|pickle|pkl|png|pptx?|psd|py[cdo]|rar|raw|sketch|so|sqlite3?|svg|tar|tgz|tiff?
        |tsv|ttf|war|wasm|wav|web[mp]|wmv|woff2?|xd|xlsx?|xz|zip) )""",
    re.VERBOSE | re.DOTALL,
)
_DECLARATION = re.compile(r"(.*)\.d\.([cm]?ts)", re.DOTALL)
_NOT_UTF8 = re.compile("[\udc80-\udcff]")


def ignore_files(repo: Repo) -> list[str]:
    """In the order in which they apply. Nested .gitignore files are not among them."""
    paths = []
    if not os.environ.get("GITNEXUS_NO_GLOBAL_IGNORE"):
        paths += git_ignores.excludes_files(repo)
    if not os.environ.get("GITNEXUS_NO_GITIGNORE"):
        paths.append(repo.path(".gitignore"))
    return [*paths, repo.path(".gitnexusignore")]


class GitNexusCoverage:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._rules = IgnoreRules(rule_lines(*ignore_files(repo)), ignore_case=True)

    def enters(self, folder: str) -> bool:
        name = folder.rpartition("/")[2]
        if _is_unreachable(name) or self._rules.ignores(folder + "/"):
            return False
        is_virtualenv = name == "env" and os.path.exists(self._repo.path(f"{folder}/pyvenv.cfg"))
        skipped = _SKIPPED_NAMES.fullmatch(name) or folder in _SKIPPED_AT_ROOT or is_virtualenv
        return not skipped or self._rules.restores(folder)

    def takes(self, path: str) -> bool:
        return self._walks(path) and not any(map(self._is_present, _implementations(path)))

    def files_read(self) -> list[str]:
        return []

    def _walks(self, path: str) -> bool:
        parts = path.split("/")
        top, name = parts[0], parts[-1]
        if _is_unreachable(name) or self._rules.ignores(path):
            return False
        skipped = (
            top in _SKIPPED_AT_ROOT
            or any(_SKIPPED_NAMES.fullmatch(part) for part in parts)
            or _SKIPPED_FILES.fullmatch(name)
            or "/storage/framework/views/" in f"/{path.lower()}"
        )
        return not skipped or self._rules.restores(path)

    def _is_present(self, path: str) -> bool:
        return os.path.isfile(self._repo.path(path)) and self._walks(path)


def _is_unreachable(name: str) -> bool:
    """No rule restores a dot name, and Node cannot open the other two."""
    return name.startswith(".") or "\\" in name or bool(_NOT_UTF8.search(name))


def _implementations(path: str) -> list[str]:
    """The files beside which a TypeScript declaration is left out."""
    match = _DECLARATION.fullmatch(path)
    if not match:
        return []
    stem, extension = match.groups()
    if extension == "ts":
        return [f"{stem}.ts", f"{stem}.tsx"]
    return [f"{stem}.{extension}"]
