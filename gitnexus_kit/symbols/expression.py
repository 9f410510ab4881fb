"""An expression, cut down to the steps that tell where it leads.

`Store().cache.load()` is ("Store", CALL, "cache", "load", CALL). A local variable is replaced by
what it holds, so after `store = Store()`, `store.cache` is ("Store", CALL, "cache"), and for a
parameter `store: Store` it is ("Store", INSTANCE, "cache").
"""

from __future__ import annotations

import re

Expression = tuple[str, ...]

# Steps that are no names.
CALL = "()"
INSTANCE = "{}"  # an object of the type before it

# First steps that are no names.
SELF = "<self>"
SUPER = "<super>"
BLOCK = "<block>"  # the next step is defined in a block around the expression, such as a callback
LITERAL = "<literal>"  # a string, a list, or another value of the language's own
UNKNOWN = "<unknown>"  # a second step may name the variable, to tell two such uses apart
UNPLACED = (UNKNOWN, "<syntax error>")  # the receiver of a word that the parser could not place

_LONGEST_TYPE = 300
_DECORATION = re.compile(
    r"^(?:[\s:*&?\\'\"(]|->|(?:mut|const|readonly|dyn|impl|ref)\s)+|[\s?!'\")]+$"
)
_LIFETIME = re.compile(r"(?<=&)'\w+\s")
_OR_NOTHING = re.compile(r"\|\s*(?:None|null|undefined)\b|\b(?:None|null|undefined)\s*\|")
_NAMED_TYPE = re.compile(r"([\w$]+(?:(?:\.|::|\\)[\w$]+)*)\s*(?:[\[<](.+)[\]>])?", re.DOTALL)
_COLLECTION = re.compile(r"\[|map\[|(?:<-\s*)?chan\b|func\s*\(|[\w$.]+(?:<.*>)?\[\]$")
_OWN_TYPE = ("Self", "this", "self")
# An object of one of these is used like one of its argument.
_WRAPPERS = (
    "Optional", "Final", "ClassVar", "Awaitable", "Promise", "Readonly", "Partial", "Required",
    "NonNullable", "Task", "Box", "Rc", "Arc",
)  # fmt: skip
_SAYS_NOTHING = (
    "Any", "any", "object", "unknown", "dynamic", "Union", "Annotated", "Type", "type", "Pick",
    "Omit", "ReturnType", "InstanceType", "Awaited", "Exclude", "Extract", "var", "auto",
)  # fmt: skip


def of_type(written: str, language: str) -> Expression:
    """The type that an annotation names, such as ("db", "Store") for `Optional["db.Store"]`."""
    if len(written) > _LONGEST_TYPE:
        return (UNKNOWN,)
    bare = _DECORATION.sub("", _OR_NOTHING.sub("", _LIFETIME.sub("", written)))
    if _COLLECTION.match(bare):
        return (LITERAL,)
    named = _NAMED_TYPE.fullmatch(bare)
    if not named or without_type_arguments(bare) != named[1]:  # such as a union
        return (UNKNOWN,)
    path, argument = tuple(re.split(r"\.|::|\\", named[1])), named[2]
    # Java's Optional is an object with methods of its own.
    if argument and path[-1] in _WRAPPERS and language != "java":
        return of_type(argument, language)
    if path[-1] in _OWN_TYPE:
        return (SELF,)
    is_projects = path[-1] == "Type" and language != "python"
    if path[-1] in _SAYS_NOTHING and not is_projects:
        return (UNKNOWN,)
    return path


def names_in(expression: Expression) -> Expression:
    """The names on which its meaning depends."""
    if expression and expression[0] == UNKNOWN:
        return ()
    return expression


def without_type_arguments(written: str) -> str:
    """`Map` for `Map<K, List<V>>`, and without any blanks."""
    count = 1
    while count:
        written, count = re.subn(r"(?<=[\w\s])(?:<[^<>]*>|\[[^\[\]]*\])", "", written)
    return "".join(written.split())
