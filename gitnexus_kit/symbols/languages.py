"""The languages that can be outlined. docs/outlines.md says how to add one."""

from __future__ import annotations

import os

from gitnexus_kit.state import files

# By name: tree_sitter_<package>.<function>, its files in queries/, and the file extensions.
LANGUAGES = {
    "python": ("python.language", "python", "py pyi pyw"),
    "javascript": ("javascript.language", "ecmascript javascript jsx", "js jsx mjs cjs"),
    "typescript": ("typescript.language_typescript", "ecmascript typescript", "ts mts cts"),
    "tsx": ("typescript.language_tsx", "ecmascript typescript jsx", "tsx"),
    "go": ("go.language", "go", "go"),
    "java": ("java.language", "java", "java"),
    "rust": ("rust.language", "rust", "rs"),
    "c": ("c.language", "c", "c"),
    # A header may be in either language, and the grammar of C++ reads nearly all of C.
    "cpp": ("cpp.language", "c cpp", "h cc cpp cxx hh hpp hxx cu"),
    "csharp": ("c_sharp.language", "csharp", "cs"),
    "ruby": ("ruby.language", "ruby", "rb rake gemspec"),
    "php": ("php.language_php", "php", "php phtml"),
    "kotlin": ("kotlin.language", "kotlin", "kt kts"),
    "swift": ("swift.language", "swift", "swift"),
}  # fmt: skip

_BY_EXTENSION = {ending: name for name, row in LANGUAGES.items() for ending in row[2].split()}
_QUERIES = os.path.join(os.path.dirname(__file__), "queries")


def language_of(path: str) -> str | None:
    return _BY_EXTENSION.get(os.path.splitext(path)[1][1:].lower())


def grammar_of(language: str) -> tuple[str, str]:
    """The package, and the function in it that gives the grammar."""
    package, _, function = LANGUAGES[language][0].partition(".")
    return f"tree_sitter_{package}", function


def query_of(language: str) -> str:
    names = LANGUAGES[language][1].split()
    return "\n".join(files.read(os.path.join(_QUERIES, f"{name}.scm")).decode() for name in names)
