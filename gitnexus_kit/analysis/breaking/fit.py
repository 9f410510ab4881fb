"""Whether the arguments of a call fit a list of parameters."""

from __future__ import annotations

from typing import NamedTuple

from gitnexus_kit.analysis.breakage import code
from gitnexus_kit.symbols.outline import Call, Parameter, Passing
from gitnexus_kit.text import count

NOW_NEEDS = "now needs"

_BY_POSITION = (Passing.POSITION, Passing.EITHER)
_BY_KEYWORD = (Passing.EITHER, Passing.KEYWORD)


class Signature(NamedTuple):
    """As a caller sees it, so without `self`."""

    parameters: tuple[Parameter, ...]
    path: str = ""  # with `holder`, the place where its types are written
    holder: str = ""
    results: int | None = None  # where a caller must take them all

    @property
    def positions(self) -> list[Parameter]:
        return [each for each in self.parameters if each.passing in _BY_POSITION]

    @property
    def keywords(self) -> list[str]:
        return [each.name for each in self.parameters if each.passing in _BY_KEYWORD]

    def takes(self, passing: Passing) -> bool:
        return any(each.passing is passing for each in self.parameters)


def misfit(signature: Signature, call: Call) -> str:
    """Words that follow the callee's name. Empty if the call fits, or may by what it spreads."""
    positions, keywords = signature.positions, signature.keywords
    for keyword in call.keywords:
        if keyword not in keywords and not signature.takes(Passing.OTHER_KEYWORDS):
            return f"no longer takes {code(keyword)}"
    given = len(call.arguments)
    if given > len(positions) and not signature.takes(Passing.REST):
        how = " by position" if keywords else ""
        return f"now takes {count(len(positions), 'argument')}{how}, not {given}"
    filled = positions[:given]
    for parameter in filled:
        if parameter.passing is Passing.EITHER and parameter.name in call.keywords:
            return f"would now get {code(parameter.name)} twice"
    by_keyword = [each for each in signature.parameters if each.passing is Passing.KEYWORD]
    for parameter in (*positions[given:], *by_keyword):
        if not parameter.is_optional and not _may_be_given(parameter, call):
            return f"{NOW_NEEDS} {code(parameter.name) if parameter.name else 'another argument'}"
    if call.results_taken and signature.results not in (None, call.results_taken):
        return f"now returns {count(signature.results or 0, 'value')}, not {call.results_taken}"
    return ""


def _may_be_given(parameter: Parameter, call: Call) -> bool:
    if parameter.passing in _BY_POSITION and call.has_spread:
        return True
    is_named = parameter.name in call.keywords or call.has_keyword_spread
    return parameter.passing in _BY_KEYWORD and is_named
