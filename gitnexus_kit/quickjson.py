"""JSON for the guard's path. Importing `json` costs as much as starting Python.

Small, ordinary documents are read here. Anything large, odd or wrong goes to `json`,
so results and error messages are the standard library's.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_PIECES = 6000  # strings and escapes; past this, importing `json` is the cheaper way
_BLANK = " \t\r\n"
_WORDS = {"true": True, "false": False, "null": None}
_ESCAPED = dict(zip('"\\/bfnrt', '"\\/\b\f\n\r\t', strict=True))


def loads(text: str) -> Any:
    """Like `json.loads(text, strict=False)`."""
    if text.count('"') + text.count("\\") + text.count(",") <= _MOST_PIECES:
        try:
            value, end = _value(text, 0)
            if not text[end:].strip(_BLANK):
                return value
        except (ValueError, LookupError, RecursionError):
            pass
    import json

    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def dumps(value: object) -> str:
    """Compact, ASCII-only JSON."""
    if isinstance(value, str):
        plain = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        if plain.isascii() and plain.isprintable():
            return f'"{plain}"'
        units = memoryview(plain.encode("utf-16", "surrogatepass"))[2:].cast("H")
        return '"' + "".join(chr(u) if 32 <= u < 127 else f"\\u{u:04x}" for u in units) + '"'
    if isinstance(value, dict):
        return "{" + ",".join(f"{dumps(key)}:{dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(dumps, value)) + "]"
    if value is None:
        return "null"
    return str(value).lower()


def table(parent: Any, key: str) -> dict[str, Any]:
    """A member that is an object; otherwise an empty one."""
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, dict) else {}


def _skip_blank(text: str, at: int) -> int:
    while text[at] in _BLANK:
        at += 1
    return at


def _value(text: str, at: int) -> tuple[Any, int]:
    at = _skip_blank(text, at)
    if text[at] == '"':
        return _string(text, at + 1)
    if text[at] in "{[":
        return _container(text, at)
    end = at
    while text[end] not in ",]} \t\r\n":
        end += 1
    word = text[at:end]
    return (_WORDS[word] if word in _WORDS else _number(word)), end


def _number(word: str) -> float:
    number = float(word) if "." in word else int(word)
    if repr(number) != word:
        raise ValueError(word)
    return number


def _container(text: str, at: int) -> tuple[Any, int]:
    is_object = text[at] == "{"
    closer = "}" if is_object else "]"
    items: list[Any] = []
    at = _skip_blank(text, at + 1)
    while text[at] != closer:
        if items:
            at = _after(text, at, ",")
        if is_object:
            key, at = _string(text, _after(text, at, '"'))
            item, at = _value(text, _after(text, at, ":"))
            items.append((key, item))
        else:
            item, at = _value(text, at)
            items.append(item)
        at = _skip_blank(text, at)
    return (dict(items) if is_object else items), at + 1


def _after(text: str, at: int, mark: str) -> int:
    at = _skip_blank(text, at)
    if text[at] != mark:
        raise ValueError(mark)
    return at + 1


def _string(text: str, at: int) -> tuple[str, int]:
    pieces = []
    end = text.index('"', at)
    while (escape := text.find("\\", at, end)) >= 0:
        pieces += [text[at:escape], _ESCAPED[text[escape + 1]]]
        at = escape + 2
        if at > end:
            end = text.index('"', at)
    return "".join(pieces) + text[at:end], end + 1
