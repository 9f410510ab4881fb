"""The text of a file that is to be edited, and the error that all editors raise."""

from __future__ import annotations

from gitnexus_kit import text


class FormatError(Exception):
    """A file that cannot be edited safely. The caller adds the file's name."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(f"{line}: {reason}")


def decode(data: bytes) -> str:
    # A stray Latin-1 byte in a comment or string is carried through untouched.
    try:
        return text.decode(data, "surrogateescape")
    except UnicodeDecodeError as error:
        raise FormatError(1, f"the file is not valid {error.encoding.upper()}") from error


def newline_of(source: str) -> str:
    return "\r\n" if source.partition("\n")[0].endswith("\r") else "\n"
