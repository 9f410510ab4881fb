"""Parts a command's words into options and operands, as getopt does."""

from __future__ import annotations

Options = list[tuple[str, str]]


def split_options(words: list[str], valued: str) -> tuple[Options, list[str]]:
    """`valued` names the options that take a value, as in "-e --regexp".

    `--` is returned as an option whose value is the number of operands before it.
    """
    takes_value = valued.split()
    options: Options = []
    operands: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            options.append((word, str(len(operands))))
            operands += rest
        elif word.startswith("--"):
            name, joined, value = word.partition("=")
            options.append((name, next(rest, "") if name in takes_value and not joined else value))
        elif word.startswith("-") and word != "-":
            for end, letter in enumerate(word[1:], start=2):
                if f"-{letter}" in takes_value:
                    options.append((f"-{letter}", word[end:] or next(rest, "")))
                    break
                options.append((f"-{letter}", ""))
        else:
            operands.append(word)
    return options, operands


def values(options: Options, names: str) -> list[str]:
    """One item for each time that any of these options was given."""
    wanted = names.split()
    return [value for name, value in options if name in wanted]
