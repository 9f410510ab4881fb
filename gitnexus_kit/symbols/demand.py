"""What Java code needs of the definitions that it uses, with its types as they are written.

`String name = user.name();` demands that `user` has a method `name` without parameters, and that
its result is a `String`. An `Expression` is enough to tell where a name leads. A `Term` also keeps
what tells whether a value fits: type arguments, arrays and the shape of a lambda.
"""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple


class Form(str, Enum):
    UNKNOWN = "?"
    TYPED = "typed"  # a local variable, a literal, a cast or a new object, of the type `text`
    THIS = "this"
    SUPER = "super"
    NAME = "name"  # a field, a type or a package: `text`, or `of.text`
    CALL = "call"  # the result of `of.text(...)`, with `number` arguments
    ELEMENT = "element"  # of the array or the collection `of`
    LAMBDA = "lambda"  # with `number` parameters
    REFERENCE = "reference"  # `of::text`
    PARAMETER = "parameter"  # the one at `number`, of a lambda that is given to the call `of`


class Term(NamedTuple):
    form: Form
    text: str = ""
    of: Term | None = None
    number: int = 0


class Need(str, Enum):
    """What is demanded of the `subject`."""

    CALL = "call"  # a method that takes the `given`
    FIELD = "field"  # it is there
    WRITE = "write"  # a field that is not final
    VALUE = "value"  # its type takes the one `given`
    NEW = "new"  # objects of it can be made from the `given`
    CHAIN = "chain"  # a constructor takes the `given`, as in `super(...)` or an anonymous class
    EXTEND = "extend"  # a class that is not final
    IMPLEMENT = "implement"  # an interface
    LABEL = "label"  # if it is an enum, it has the constant that is `given`
    ALL_LABELS = "all labels"  # and it has no others
    KEYS = "keys"  # an annotation with these elements, and no others that it requires


class Demand(NamedTuple):
    need: Need
    line: int
    holder: str
    subject: Term
    given: tuple[Term, ...] = ()
    # The exceptions that are caught or declared around a call. None if it may throw any.
    handled: tuple[str, ...] | None = None
