"""Parts a command's words into options and operands, as getopt does."""

from typing import NamedTuple


class Option(NamedTuple):
    name: str  # with its dashes
    value: str = ""


Options = list[Option]


def split_options(words: list[str], valued: str, switches: str = "") -> tuple[Options, list[str]]:
    """`valued` names the options that take a value, as in "-e --regexp".

    "*" stands for all but the `switches`, and "--files..." takes all words up to the next option.
    `--` is returned as an option whose value is the number of operands before it.
    """
    named, rest = valued.split(), words[::-1]
    options: Options = []
    operands: list[str] = []

    def is_valued(name: str) -> bool:
        return name in named or ("*" in named and name not in switches.split())

    def value_for(name: str) -> str:
        is_option = name not in named and rest and rest[-1].startswith("--")
        return rest.pop() if rest and is_valued(name) and not is_option else ""

    while rest:
        word = rest.pop()
        if word == "--":
            options.append(Option(word, str(len(operands))))
            return options, operands + rest[::-1]
        if f"{word}..." in named:
            while rest and not rest[-1].startswith("--"):
                options.append(Option(word, rest.pop()))
        elif word.startswith("--"):
            name, joined, value = word.partition("=")
            options.append(Option(name, value if joined else value_for(name)))
        elif word.startswith("-") and word != "-":
            for end, letter in enumerate(word[1:], start=2):
                if is_valued(f"-{letter}"):
                    options.append(Option(f"-{letter}", word[end:] or value_for(f"-{letter}")))
                    break
                options.append(Option(f"-{letter}"))
        else:
            operands.append(word)
    return options, operands


def values(options: Options, names: str) -> list[str]:
    """One item for each time that any of these options was given."""
    wanted = names.split()
    return [value for name, value in options if name in wanted]


def by_name(options: Options) -> dict[str, str]:
    """The last value of each option that has one, by its name in snake_case."""
    return {name.lstrip("-").replace("-", "_"): value for name, value in options if value}
