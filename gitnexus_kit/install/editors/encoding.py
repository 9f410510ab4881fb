"""A text file's encoding and byte order mark, so that it is saved as it was found."""

from __future__ import annotations

from dataclasses import dataclass

_MARK = "\ufeff"
# UTF-32 comes first, since its little-endian mark starts with UTF-16's.
_CODECS = ("utf-32-le", "utf-32-be", "utf-8", "utf-16-le", "utf-16-be")


class FormatError(Exception):
    """A file that cannot be edited safely. The caller adds the file's name."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(f"{line}: {reason}")


@dataclass(frozen=True)
class Encoding:
    codec: str = "utf-8"
    mark: bytes = b""

    @classmethod
    def of(cls, data: bytes) -> Encoding:
        for codec in _CODECS:
            if data.startswith(mark := _MARK.encode(codec)):
                return cls(codec, mark)
        if len(data) > 1 and 0 in data[:2]:
            return cls("utf-16-be" if data[0] == 0 else "utf-16-le")
        return cls()

    def decode(self, data: bytes) -> str:
        # A stray Latin-1 byte in a comment or string is carried through untouched.
        try:
            return data[len(self.mark) :].decode(self.codec, "surrogateescape")
        except UnicodeDecodeError as error:
            raise FormatError(1, f"the file is not valid {self.codec.upper()}") from error

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.codec, "surrogateescape")


def decode(data: bytes) -> str:
    return Encoding.of(data).decode(data)


def newline_of(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
