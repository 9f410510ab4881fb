"""An outline: what one version of a file defines, imports and uses."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from gitnexus_kit.symbols.demand import Demand
from gitnexus_kit.symbols.expression import Expression

MOST_BYTES = 2 * 1024 * 1024
MOST_SYNTAX_DEPTH = 2000
MOST_DEFINITION_DEPTH = 40


class Kind(str, Enum):
    FUNCTION = "function"
    METHOD = "method"
    CLASS = "class"
    INTERFACE = "interface"
    ENUM = "enum"
    TYPE = "type"
    MODULE = "module"  # a namespace within a file
    VARIABLE = "variable"
    MACRO = "macro"
    EXTENSION = "extension"  # a block that adds to a type defined elsewhere, such as Rust's `impl`

    @property
    def is_callable(self) -> bool:
        return self in (Kind.FUNCTION, Kind.METHOD, Kind.MACRO)

    @property
    def is_type(self) -> bool:
        return self in (Kind.CLASS, Kind.INTERFACE, Kind.ENUM, Kind.TYPE)

    @property
    def only_groups(self) -> bool:
        """Whether it only holds other definitions, and is no symbol that anyone asks about."""
        return self in (Kind.MODULE, Kind.EXTENSION)


class Passing(str, Enum):
    """How a parameter is given its value."""

    POSITION = "position"
    EITHER = "either"
    KEYWORD = "keyword"
    REST = "rest"  # it takes all further positions
    OTHER_KEYWORDS = "other keywords"


class Parameter(NamedTuple):
    name: str  # empty for a pattern
    passing: Passing
    is_optional: bool = False
    type: str = ""  # as written


class Definition(NamedTuple):
    name: str
    qualified: str  # `Outer.Inner.name`. Overloads share it
    holder: str  # the qualified name of the definition around it; empty at the top level
    kind: Kind
    first_line: int  # from 1, with decorators and attributes, without doc comments
    name_line: int
    last_line: int
    signature: str = ""  # a digest of the tokens before the body
    tokens: str = ""  # a digest of all its tokens but those of nested definitions
    unnamed: str = ""  # the same without its own name, which a rename therefore keeps
    bases: tuple[Expression, ...] = ()
    # What a variable holds, a function returns or a type stands for. Empty if nothing is said.
    value: Expression = ()
    is_typed: bool = False  # `value` is a declared type, and so holds whatever is assigned later
    is_property: bool = False  # only reached through an object, as a method is
    is_exported: bool = False  # in a language that marks exports
    is_static: bool = False  # in a language that calls such a method only on its type
    is_test: bool = False  # in a language that marks tests
    # The lines of the block outside any named function, such as a callback, that it is local to.
    block: tuple[int, ...] = ()
    extends: str = ""  # the type on which an extension function is called
    parameter_count: int | None = None
    parameters: tuple[Parameter, ...] | None = None  # None if they are not known
    written_types: tuple[str, ...] = ()  # of what it holds or returns. Go can return several
    modifiers: tuple[str, ...] = ()  # as written, such as `abstract` or `@dataclass(frozen=True)`
    returned_keys: str = ""  # of the object literals that it returns, with blanks between

    @property
    def has_body(self) -> bool:
        """A variable's body is its value."""
        return self.signature != self.tokens

    @property
    def decorators(self) -> list[str]:
        """Their last names, such as `cache` for `@functools.cache`."""
        written = [each[1:].partition("(")[0] for each in self.modifiers if each.startswith("@")]
        return [path.rpartition(".")[2].strip() for path in written]

    @property
    def owner(self) -> str:
        """What it is a member of. In Go that is not the definition around it."""
        return self.qualified[: -len(self.name) - 1]

    def is_visible_at(self, line: int) -> bool:
        return not self.block or min(self.block) <= line <= max(self.block)


class Import(NamedTuple):
    module: str  # as written, without quotes. Empty in `export { name }`
    name: str  # empty for the module as a whole
    alias: str  # empty unless the source gives one
    holder: str
    line: int
    is_reexport: bool = False
    is_wildcard: bool = False
    is_optional: bool = False  # the code expects that it may fail
    binds: bool = True  # false for a name in a string, as in `mock.patch("a.b.f")`
    is_type_only: bool = False  # it brings nothing when the program runs, as with `import type`


class Use(NamedTuple):
    name: str
    receiver: Expression  # `a.b` in `a.b.name`; empty for a name that stands alone
    holder: str
    line: int
    is_call: bool  # making an object is a call too
    argument_count: int | None = None


class Spot(NamedTuple):
    """Where a name starts."""

    line: int  # from 1
    column: int  # from 0, in bytes of UTF-8


class Call(NamedTuple):
    """One list of arguments. Its spot is that of a use, unless it calls `super` or `this`."""

    name: str
    spot: Spot
    arguments: tuple[Expression, ...] = ()  # those given by position
    keywords: tuple[str, ...] = ()
    has_spread: bool = False
    has_keyword_spread: bool = False
    results_taken: int = 0  # where the language demands that all are taken; otherwise 0
    body_lines: tuple[int, ...] = ()  # the first and the last of an anonymous class


class Conversion(NamedTuple):
    """A value that is returned or assigned as a declared type, in Go."""

    line: int
    holder: str
    given: Expression
    wanted: Expression


class SyntaxErrorRegion(NamedTuple):
    holder: str
    first_line: int
    last_line: int
    tokens: str  # a digest: a gap in the grammar has the same one before and after other edits
    words: str  # the names in it, with blanks between


class Outline(NamedTuple):
    """All in the order of the source. Digests ignore comments, docstrings and formatting."""

    language: str
    definitions: tuple[Definition, ...] = ()
    # Names that are bound without a definition of their own, such as `self.engine = ...`.
    fields: tuple[Definition, ...] = ()
    imports: tuple[Import, ...] = ()
    # The first of each kind in each definition. Local variables are no uses.
    uses: Sequence[Use] = ()
    # For each of `uses`, all places of its kind. None are known in text without a syntax tree.
    spots: Sequence[tuple[Spot, ...]] = ()
    top_level: str = ""  # a digest of the tokens outside all definitions, imports among them
    package: str = ""  # as the file declares it
    listed_names: tuple[str, ...] = ()  # Python's `__all__`
    is_open: bool = False  # it may offer names that the outline does not show
    errors: tuple[SyntaxErrorRegion, ...] = ()
    calls: Sequence[Call] = ()  # in languages whose parameters are known
    # The first and last lines of code that expects a name to be missing or a call to fail.
    may_fail: tuple[tuple[int, ...], ...] = ()
    probes: Sequence[Use] = ()  # members of which it asks whether they are there, as `hasattr` does
    # Members that it sets from outside their class, in a language where that can add one.
    writes: Sequence[Use] = ()
    type_spots: Sequence[Spot] = ()  # where an imported name stands within a type
    conversions: tuple[Conversion, ...] = ()
    type_parameters: tuple[str, ...] = ()  # of any of its definitions
    mentions: str = ""  # of all the above; see `mentions.py`
    demands: Sequence[Demand] = ()  # in Java


class NoOutline(Enum):
    """Why a file has none. Each value follows the file's name in a sentence."""

    NO_GRAMMAR = "is in a language without a grammar"
    ENCODING = "is not text in a known encoding"
    SYNTAX = "has syntax errors"
    TOO_LARGE = f"is larger than {MOST_BYTES // 1024**2} MiB"
    TOO_DEEP = "is nested too deeply"
    CRASHED = "crashed the parser"
    SLOW = "was not parsed in time"

    @property
    def may_pass(self) -> bool:
        """Whether another try may succeed."""
        return self in (NoOutline.CRASHED, NoOutline.SLOW)
