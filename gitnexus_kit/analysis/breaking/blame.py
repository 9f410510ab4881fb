"""Which of the retyped definitions a place in a file is about."""

from __future__ import annotations

import re

from gitnexus_kit.analysis import checker_codes
from gitnexus_kit.analysis.breaking.retyped import Retyped
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.checker import Error
from gitnexus_kit.analysis.resolver import Possible, Resolved
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition, Import, Use
from gitnexus_kit.text import words_in

_MAKES_OWN_CLASS = re.compile(r"\bcls\(|\btype\(self\)\(|\bself\.__class__\(|\bnew this\(")


def names_in_message(path: str, error: Error) -> set[str]:
    return words_in(*checker_codes.of(path).name_in_message.findall(error.message))


class Blame:
    def __init__(
        self, changes: ChangeSet, file: SourceFile, text: list[str], causes: list[Retyped]
    ) -> None:
        """`file` and the lines of its `text` are those after the change."""
        self._changes, self._file, self._text, self._causes = changes, file, text, causes

    def at(self, error: Error) -> list[Retyped]:
        """Those that its lines name, and then those that its message does."""
        in_message = self._named(names_in_message(self._file.path, error), error.lines)
        return list(dict.fromkeys([*self.in_lines(error.lines), *in_message]))

    def in_lines(self, lines: range) -> list[Retyped]:
        text = self._text[lines.start - 1 : lines.stop - 1]
        words = words_in(*text)
        if any(map(_MAKES_OWN_CLASS.search, text)):
            words.update(each.name for each in self.around(lines.start) if each.kind.is_type)
        return self._named(words, lines)

    def around(self, line: int) -> list[Definition]:
        """The outermost first."""
        definitions = self._file.outline.definitions
        return [each for each in definitions if each.first_line <= line <= each.last_line]

    def _named(self, words: set[str], lines: range) -> list[Retyped]:
        """Those that a use surely leads to come first. A mere namesake is left out."""
        sure, possible = [], []
        for cause in self._causes:
            if cause.name not in words:
                continue
            resolver = self._changes.after if cause.pair.after else self._changes.before
            outcomes = [resolver.resolve(self._file, use) for use in self._uses(cause.name, lines)]
            symbols = [e for each in outcomes if isinstance(each, Resolved) for e in each.symbols]
            if any(cause.is_named_by(symbol) for symbol in symbols):
                sure.append(cause)
            elif not outcomes or any(isinstance(each, Possible) for each in outcomes):
                possible.append(cause)
        return sure + possible

    def _uses(self, name: str, lines: range) -> list[Use | Import]:
        """Those on these lines, or else the imports that say what the name means in this file."""
        uses: list[Use | Import] = [*self._file.uses_on(lines, name)]
        return uses or [entry for entry in self._file.outline.imports if entry.name == name]
