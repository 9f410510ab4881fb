"""The languages that can be outlined. CONTRIBUTING.md says how to add one."""

from __future__ import annotations

import os
from functools import cache
from typing import NamedTuple

from gitnexus_kit.state import files

# JavaScript can import these, with a bundler or by itself.
_ASSETS = (
    ".json", ".css", ".sass", ".scss", ".less", ".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp",
    ".html", ".md", ".txt", ".wasm",
)  # fmt: skip


class Language(NamedTuple):
    grammar: str  # tree_sitter_<package>.<function>
    queries: str  # its files in queries/
    extensions: str
    family: str  # files of one family can use each other's names
    hoists: bool = False  # a variable hides other names in all of its scope, not only further down


_TYPESCRIPT = "typescript.language_typescript"
LANGUAGES = {
    "python": Language("python.language", "python", "py pyi pyw", "python", hoists=True),
    "javascript": Language(
        "javascript.language", "ecmascript javascript jsx", "js jsx mjs cjs", "javascript", True
    ),
    "typescript": Language(_TYPESCRIPT, "ecmascript typescript", "ts mts cts", "javascript", True),
    "tsx": Language(
        "typescript.language_tsx", "ecmascript typescript jsx", "tsx", "javascript", True
    ),
    "component": Language(_TYPESCRIPT, "ecmascript typescript", "vue svelte", "javascript", True),
    "go": Language("go.language", "go", "go", "go"),
    "java": Language("java.language", "java", "java", "jvm"),
    "kotlin": Language("kotlin.language", "kotlin", "kt kts", "jvm"),
    "rust": Language("rust.language", "rust", "rs", "rust"),
    "c": Language("c.language", "c", "c", "c"),
    # A header may be in either language, and the grammar of C++ reads nearly all of C.
    "cpp": Language("cpp.language", "c cpp", "h cc cpp cxx hh hpp hxx cu", "c"),
    "csharp": Language("c_sharp.language", "csharp", "cs", "csharp"),
    "ruby": Language("ruby.language", "ruby", "rb rake gemspec", "ruby"),
    "php": Language("php.language_php", "php", "php phtml", "php"),
    "swift": Language("swift.language", "swift", "swift", "swift"),
}

_BY_EXTENSION = {
    extension: name
    for name, language in LANGUAGES.items()
    for extension in language.extensions.split()
}
_QUERIES = os.path.join(os.path.dirname(__file__), "queries")


def language_of(path: str) -> str | None:
    stem, _, extension = path.rpartition(".")
    return _BY_EXTENSION.get(extension.lower()) if stem else None


@cache
def family_of(path: str) -> str:
    """Empty for a file that cannot be outlined."""
    language = language_of(path)
    return LANGUAGES[language].family if language else ""


def is_typescript(path: str) -> bool:
    return language_of(path) in ("typescript", "tsx")


def only_declares(path: str) -> bool:
    """Whether it is a file for type checkers, which is never run."""
    return path.endswith((".pyi", ".d.ts", ".d.mts", ".d.cts"))


def is_asset(path: str) -> bool:
    """Whether a file, or an import such as `./logo.svg?raw`, is one without code."""
    return path.partition("?")[0].endswith(_ASSETS)


def grammar_of(language: str) -> tuple[str, str]:
    """The package, and the function in it that gives the grammar."""
    package, _, function = LANGUAGES[language].grammar.partition(".")
    return f"tree_sitter_{package}", function


def query_of(language: str) -> str:
    names = LANGUAGES[language].queries.split()
    return "\n".join(files.read(os.path.join(_QUERIES, f"{name}.scm")).decode() for name in names)
