"""The functions, classes and mentions of names in a Python file, by Python's own parser."""

import ast
import re
from typing import NamedTuple

from benchmarks.callers.truth import Kind

_PROPERTY_DECORATORS = {"property", "cached_property"}
_KEYWORDS = re.compile(r"\s*(async\s+)?(def|class)\s*")


class Mention(NamedTuple):
    path: str
    name: str
    first_line: int
    line: int
    column: int  # of the name's last character, in UTF-16 units
    kind: Kind  # CALL, VALUE, IMPORT, or UNKNOWN for a string
    on_super: bool = False


class Definition(NamedTuple):
    path: str
    name: str
    qualified_name: str
    first_line: int  # of its first decorator
    line: int
    column: int  # of its name, since a parameter on that line may have the same
    last_line: int
    owner: "Definition | None"  # the class of a method
    is_class: bool
    is_property: bool
    bases: tuple[Mention, ...]

    @property
    def key(self):
        return self.path, self.qualified_name


class Source(ast.NodeVisitor):
    def __init__(self, path, text):
        self.definitions, self.mentions = [], []
        self.aliases = {}  # the name as imported, to the name as defined
        self._path, self._lines = path, text.split("\n")
        self._enclosing, self._called = None, set()
        self.visit(ast.parse(text))

    def visit_FunctionDef(self, node):
        self._called.update(node.decorator_list)
        enclosing, is_class = self._enclosing, isinstance(node, ast.ClassDef)
        definition = Definition(
            path=self._path,
            name=node.name,
            qualified_name=f"{enclosing.qualified_name}.{node.name}" if enclosing else node.name,
            first_line=min(part.lineno for part in (node, *node.decorator_list)),
            line=node.lineno,
            column=_KEYWORDS.match(self._lines[node.lineno - 1]).end(),
            last_line=node.end_lineno,
            owner=enclosing if enclosing and enclosing.is_class else None,
            is_class=is_class,
            is_property=any(_name_of(d) in _PROPERTY_DECORATORS for d in node.decorator_list),
            bases=tuple(self._bases(node)) if is_class else (),
        )
        self.definitions.append(definition)
        self._enclosing = definition
        self.generic_visit(node)
        self._enclosing = enclosing

    visit_AsyncFunctionDef = visit_ClassDef = visit_FunctionDef

    def visit_Call(self, node):
        self._called.add(node.func)
        self.generic_visit(node)

    def visit_Name(self, node):
        self.mentions.append(self._mention(node))
        self.generic_visit(node)

    visit_Attribute = visit_Name

    def visit_Constant(self, node):
        if isinstance(node.value, str) and node.value.isidentifier():
            line = node.lineno
            self.mentions.append(Mention(self._path, node.value, line, line, 0, Kind.UNKNOWN))

    def visit_ImportFrom(self, node):
        for alias in node.names:
            if alias.asname:
                self.aliases[alias.asname] = alias.name
            column = self._column(alias.lineno, alias.col_offset + len(alias.name.encode()))
            self.mentions.append(
                Mention(self._path, alias.name, node.lineno, alias.lineno, column, Kind.IMPORT)
            )

    def _bases(self, node):
        for base in node.bases:
            named = base.value if isinstance(base, ast.Subscript) else base
            if _name_of(named):
                yield self._mention(named)

    def _mention(self, node):
        receiver = getattr(node, "value", None)
        return Mention(
            path=self._path,
            name=_name_of(node),
            first_line=node.lineno,
            line=node.end_lineno,
            column=self._column(node.end_lineno, node.end_col_offset),
            kind=Kind.CALL if node in self._called else Kind.VALUE,
            on_super=isinstance(receiver, ast.Call) and _name_of(receiver.func) == "super",
        )

    def _column(self, line, end_byte):
        before = self._lines[line - 1].encode()[:end_byte].decode()
        return len(before.encode("utf-16-le")) // 2 - 1


def _name_of(node):
    if isinstance(node, ast.Name):
        return node.id
    return node.attr if isinstance(node, ast.Attribute) else None
