"""Definitions in Python, from the interpreter's own parser."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator
from typing import Any

from gitnexus_kit.notes.extents.scanner import Extent

_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")


def extents(source: str) -> list[Extent] | None:
    """None if this interpreter cannot parse the source."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = compile(source, "<anchored>", "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
        return list(_within(tree, "", False))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _within(parent: Any, prefix: str, in_function: bool) -> Iterator[Extent]:
    for node in (child for block in _BLOCKS for child in getattr(parent, block, ())):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
            yield prefix + node.name, first - 1, node.end_lineno or first
            yield from _within(node, f"{prefix}{node.name}.", not isinstance(node, ast.ClassDef))
            continue
        if not in_function:
            for name in _assigned(node):
                yield prefix + name, node.lineno - 1, node.end_lineno
        yield from _within(node, prefix, in_function)


def _assigned(node: Any) -> list[str]:
    if isinstance(node, ast.Name):
        return [node.id]
    if isinstance(node, (ast.AnnAssign, ast.AugAssign)):
        return _assigned(node.target)
    if type(node).__name__ == "TypeAlias":
        return _assigned(node.name)
    parts = node.targets if isinstance(node, ast.Assign) else getattr(node, "elts", ())
    return [name for part in parts for name in _assigned(part)]
