"""What the classes of Python's standard library give to a class that extends them."""

from __future__ import annotations

import builtins
import importlib
from functools import cache

from gitnexus_kit.analysis.rules.base import name_set

# Those that projects often extend, and that answer to no name which their code does not spell.
_BY_MODULE = {
    "collections": name_set("ChainMap Counter OrderedDict UserDict UserList defaultdict deque"),
    "collections.abc": name_set("""
        Collection Container Hashable Iterable Iterator Mapping MutableMapping MutableSequence
        MutableSet Sequence Sized
    """),
    "enum": name_set("Enum Flag IntEnum IntFlag"),
    "threading": name_set("Thread"),
    "unittest": name_set("IsolatedAsyncioTestCase TestCase"),
}
# The project's Python may be older or newer than the kit's.
_IN_SOME_VERSIONS = name_set("""
    add_note assertDictContainsSubset assertEndsWith assertEquals assertHasAttr assertIsSubclass
    assertItemsEqual assertNotEndsWith assertNotEquals assertNotHasAttr assertNotIsSubclass
    assertNotRegexpMatches assertNotStartsWith assertRaisesRegexp assertRegexpMatches
    assertStartsWith assert_ enterAsyncContext enterClassContext enterContext from_number isAlive
    is_integer name value
""")


def may_supply(base: str, member: str) -> bool:
    """True of any class that is not known here."""
    names = _names_in(base)
    is_special = member.startswith("_") and member.endswith("_")
    return names is None or is_special or member in names or member in _IN_SOME_VERSIONS


@cache
def _names_in(base: str) -> frozenset[str] | None:
    """With all that its methods spell, since they set the attributes of its objects."""
    if base == "StrEnum":  # Python 3.10 lacks it
        return (_names_in("str") or frozenset()) | (_names_in("Enum") or frozenset())
    modules = [module for module, classes in _BY_MODULE.items() if base in classes]
    made = getattr(importlib.import_module(modules[0]) if modules else builtins, base, None)
    if not isinstance(made, type) or made in (type, super):
        return None
    names = set(dir(type(made)))
    for ancestor in made.__mro__:
        for name, member in vars(ancestor).items():
            code = getattr(member, "__code__", None)
            names.update([name, *(code.co_names if code else ())])
    return frozenset(names)
