"""Reading text as people save it, and showing outside text as data."""

from __future__ import annotations

import os
import re
import stat
from json import detect_encoding

from gitnexus_kit.model import KitError

# Unicode calls these printable, but they show as a space or as nothing.
_BLANK_LETTERS = "\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0"
_MOST_LISTED_CHARACTERS = 160
MOST_SEARCHED_BYTES = 32 * 1024 * 1024
_MOST_SOURCE_BYTES = 256 * 1024 * 1024
_TEST_FOLDERS = {"test", "tests", "__tests__", "spec", "specs", "testdata", "e2e"}
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def read_bytes(path: str, limit: int) -> bytes | None:
    """A regular file's bytes, or None if it is absent. Never waits on a FIFO."""
    try:
        descriptor = os.open(path, _OPEN_FLAGS)
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise KitError(f"{quote(path)} is not a regular file")
        if status.st_size > limit:
            raise KitError(f"{quote(path)} is larger than the limit of {limit:,} bytes")
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.readall() if status.st_size else b""  # in /proc, size 0 can be endless
    finally:
        os.close(descriptor)


def read_source(path: str) -> bytes | None:
    """A file of the user's; None if there is no such regular file. Any other failure raises."""
    return read_bytes(path, _MOST_SOURCE_BYTES) if os.path.isfile(path) else None


def current_text(root: str, path: str) -> str | None:
    """Empty for a file that is gone; None for one that is too large or cannot be read."""
    full = os.path.join(root, path)
    try:
        content = read_bytes(full, MOST_SEARCHED_BYTES) if os.path.isfile(full) else None
    except (OSError, KitError):
        return None
    return decode(content or b"", "replace")


def decode(data: bytes, errors: str = "strict") -> str:
    """UTF-8, -16 or -32, with or without a byte order mark. Raises UnicodeDecodeError."""
    return data.decode(detect_encoding(data), errors)


def decode_source(data: bytes) -> str:
    """As `decode`, but a byte that is no UTF-8 stands for the letter that it is in Latin-1."""
    try:
        return decode(data)
    except UnicodeDecodeError:
        latin_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
        return decode(data, "surrogateescape").translate(latin_1)


def encoded_like(original: bytes, text: str) -> bytes:
    """A file's new text, in the encoding and with the byte order mark that it was found with."""
    codec: str = detect_encoding(original)
    if codec in ("utf-16", "utf-32"):  # these would write this machine's byte order
        codec, text = codec + ("-le" if original[0] == 0xFF else "-be"), "\ufeff" + text
    return text.encode(codec, "surrogateescape")


def quote(name: str, most: int = 300) -> str:
    """A name as it is, or in quotes and with escapes if it could be read as more than a name."""
    # Outside ASCII, letters can look like spaces, and some scripts write sentences without any.
    is_plain = name.isascii() and all(char.isalnum() or char in "/._-+@~" for char in name)
    if is_plain and 0 < len(name) <= most:
        return name
    shown = shortened(name, most)
    if '"' in shown and "'" not in shown:
        return f"'{shown}'"
    return '"' + shown.replace('"', '\\"') + '"'


def printable(text: str) -> str:
    """One line, with control and invisible characters spelled out."""
    return "".join(
        char if char.isprintable() and char not in _BLANK_LETTERS else ascii(char)[1:-1]
        for char in text
    )


def shortened(text: str, most: int) -> str:
    """Printable and without its middle if it is too long: a path's end tells the most."""
    shown = printable(text if len(text) <= 2 * most else text[:most] + text[-most:])
    return shown if len(shown) <= most else f"{shown[: most // 2]}...{shown[-most // 2 :]}"


def name_some(names: tuple[str, ...] | list[str], most: int = 5) -> str:
    listed = ", ".join(quote(name, _MOST_LISTED_CHARACTERS) for name in names[:most])
    return listed if len(names) <= most else f"{listed} and {len(names) - most} more"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    return f"{max(1, round(seconds))} s" if seconds < 120 else f"{round(seconds / 60)} min"


def squash(name: str) -> str:
    """A name without its case and punctuation, so that its spellings compare equal."""
    return "".join(char for char in name.lower() if char.isalnum())


def is_test(path: str) -> bool:
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0]
    return (
        any(folder.lower() in _TEST_FOLDERS for folder in folders)
        or stem in ("conftest", "test", "tests")
        or stem.startswith("test_")
        or stem.endswith(("_test", "_spec", ".test", ".spec", "Test", "Tests"))
    )


def words_in(*texts: str) -> set[str]:
    """All that can be a name in code."""
    return set(re.findall(r"[\w$]+", " ".join(texts)))


def has_word(text: str, word: str) -> bool:
    at = text.find(word)
    while at >= 0:
        end = at + len(word)
        joined_before = _is_name_part(word[0]) and _is_name_part(text[at - 1 : at])
        joined_after = _is_name_part(word[-1]) and _is_name_part(text[end : end + 1])
        if not joined_before and not joined_after:
            return True
        at = text.find(word, at + 1)
    return False


def _is_name_part(char: str) -> bool:
    return char.isalnum() or char == "_"
