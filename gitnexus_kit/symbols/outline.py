"""What an outline is. Cheap to import: the guard reads outlines from a cache."""

from __future__ import annotations

from gitnexus_kit.model import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    Reason = Literal[
        "no-grammar", "no-text", "encoding", "syntax", "too-large", "too-deep", "crashed", "slow"
    ]

# Name, holder, first line, flags, receiver. A plain tuple, because a file has thousands.
# The receiver is `a` in `a.name`, and empty unless it is a single word.
Use = tuple[str, str, int, int, str]
CALLED = 1  # or constructed
MEMBER = 2  # `a.name`, `a::name`, `a->name`
LOCAL = 4  # a parameter or local variable, so it names no definition

MOST_BYTES = 2 * 1024 * 1024
MOST_SYNTAX_DEPTH = 2000
MOST_DEFINITION_DEPTH = 40

_EXPLANATIONS = {
    "no-grammar": "is in a language without a grammar",
    "no-text": "cannot be read",
    "encoding": "is not text in a known encoding",
    "syntax": "has syntax errors",
    "too-large": f"is larger than {MOST_BYTES // 1024**2} MiB",
    "too-deep": "is nested too deeply",
    "crashed": "crashed the parser",
    "slow": "was not parsed in time",
}


class Definition(Record):
    name: str
    qualified: str  # `Outer.Inner.name`. Overloads share it
    holder: str  # the qualified name of the definition around it; empty at the top level
    # function, method, class, interface, enum, type, module, variable, macro, or extension:
    # a block that adds to a type defined elsewhere, such as Rust's `impl`.
    kind: str
    first_line: int  # from 1, with decorators and attributes, without doc comments
    name_line: int
    last_line: int
    signature: str  # a digest of the tokens before the body
    tokens: str  # a digest of all its tokens but those of nested definitions
    bases: tuple[str, ...]  # as written, without type arguments


class Import(Record):
    module: str  # as written, without quotes. Empty in `export { name }`
    name: str  # empty for the module as a whole
    alias: str  # empty unless the source gives one
    reexported: bool
    wildcard: bool
    holder: str
    line: int


class SyntaxErrorRegion(Record):
    holder: str
    first_line: int
    last_line: int
    tokens: str  # a digest: a gap in the grammar has the same one before and after other edits


class Outline(Record):
    """All in the order of the source. Digests ignore comments, docstrings and formatting."""

    language: str
    definitions: tuple[Definition, ...]
    imports: tuple[Import, ...]
    # One for each name, holder, flags and receiver. Names in imports and the names that
    # definitions give themselves are not uses.
    uses: tuple[Use, ...]
    top_level: str  # a digest of the tokens outside all definitions, imports among them
    errors: tuple[SyntaxErrorRegion, ...] = ()  # only in a `NoOutline.partial`


class NoOutline(Record):
    reason: Reason
    partial: Outline | None = None  # with syntax errors: what the parser made of the file

    @property
    def explanation(self) -> str:
        """Follows the file's name in a sentence."""
        return _EXPLANATIONS[self.reason]


_RECORD_LISTS = {"definitions": Definition, "imports": Import, "errors": SyntaxErrorRegion}


def flattened(result: Outline | NoOutline) -> tuple[str, dict[str, Any] | None]:
    """In types that `marshal` takes."""
    reason, outline = (
        ("", result) if isinstance(result, Outline) else (result.reason, result.partial)
    )
    if outline is None:
        return reason, None
    fields = outline.as_dict()
    return reason, fields | {key: [item.__dict__ for item in fields[key]] for key in _RECORD_LISTS}


def restored(reason: Any, fields: dict[str, Any] | None) -> Outline | NoOutline:
    if fields is None:
        return NoOutline(reason=reason)
    lists = {key: tuple(cls(**item) for item in fields[key]) for key, cls in _RECORD_LISTS.items()}
    outline = Outline(**fields).replace(**lists)
    return NoOutline(reason=reason, partial=outline) if reason else outline
