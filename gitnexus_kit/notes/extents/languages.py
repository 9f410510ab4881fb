"""What the scanner knows of each family of languages, as regular expressions."""

from __future__ import annotations

from gitnexus_kit.model import Record


class Language(Record):
    comments: str
    strings: str
    # Matched in order at the start of a line: `name`, and `owner` where the line names one.
    # The roles are scope, function, signature (a function if the text after it agrees), variable.
    definitions: tuple[tuple[str, str], ...]
    attribute: str = r"@"  # starts a line that belongs to the definition below it
    opens: str = r"[(\[{]"
    closes: str = r"[)\]}]"
    goes_on: str = r"[{.?:=|&+>]|->|(where|extends|implements|throws|with)\b"
    unfinished: str = r"(?:[=\\|&.]|[^+]\+|=>)$"


def _quoted(mark: str, one_line: bool = True) -> str:
    stop = r"\n" if one_line else ""
    return rf"{mark}(?:\\[\s\S]|[^{mark}\\{stop}])*{mark}"


_ID = r"(?:[^\W\d]|\$)[\w$]*"
_NAME = rf"(?P<name>{_ID})"
_SLASHES = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
_HASH = r"\#.*"
_LINE = _quoted('"') + "|" + _quoted("'")
_LINES = _quoted('"', False) + "|" + _quoted("'", False)
_TRIPLE = r'"""(?:\\[\s\S]|[^\\])*?"""' + r"|'''(?:\\[\s\S]|[^\\])*?'''"
_CHARACTER = r"'(?:\\.[^'\n]{0,8}|[^'\\\n])'"
_SLASHED = r"/(?![/*> ])(?:\\.|\[(?:\\.|[^\]\\\n]){0,99}\]|[^/\\\[\n]){1,500}/"
_REGEX = rf"(?:(?<=[(,=:!&|?~])|(?<=return)|(?<==>)) ?{_SLASHED}"
_RUBY_LITERALS = (
    rf"(?<=[\s(,=!&|~\[]){_SLASHED}"
    r"|(?<![\w)])%[qQwWiIr]?(?:\((?:[^()]|\([^()]*\))*\)|\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
    r"|\{(?:[^{}]|\{[^{}]*\})*\})|%[qQwWr](?P<mark>[|!/#]).*?(?P=mark)"
    r'|(?<![$?])"(?:\\[\s\S]|\#\{(?:[^{}\n]|\{[^{}\n]*\})*\}|\#(?!\{)|[^"\\#])*"'
)
_HEREDOC = r"""['"]?(?P<tag>[A-Z_]\w*)\b(?P<rest>.*)[\s\S]*?(?:\n[ \t]*(?P=tag)\b|\Z)"""
_MODIFIERS = r"(?:(?:@[\w.]+|[a-z]+)(?:\([^()]*\))?\s+|\"\s*\"\s+){0,8}?"
_GENERICS = r"(?:<[^()]*?>)?"
_TYPES = r"(?:(?:@[\w.]+\([^()]*\)|[\w$@:.,<>\[\]?*&]+)\s+){0,12}?[*&]*"
_SCOPE = (
    rf"{_MODIFIERS}(?:class|interface|enum(?: class| struct)?|struct|union|trait|namespace|module"
    rf"|mod|object|record(?: class| struct)?|protocol|extension|actor|mixin)\s+"
    rf"(?P<name>{_ID}(?:(?:\.|::){_ID})*)\s*(?:$|[{{(<:;\[]|(?:extends|implements|final|with"
    r"|where|on|permits|private|internal|constructor)\b)"
)
_SIGNATURE = rf"(?P<types>{_TYPES})(?P<owner>(?:\w+(?:<[^()<>]*>)?::)*)(?P<name>[~#]?{_ID})"
_SIGNATURE += rf"\s*{_GENERICS}\s*\("
_CONSTANT = r"(?P<name>[A-Z]\w*)\s*=(?![=~])"
_BY_WORDS = r"(rescue|ensure|else|elsif|when)\b|&?\.|\|>"

LANGUAGES = {
    "python": Language(
        comments=_HASH,
        strings=f"{_TRIPLE}|{_LINE}",
        definitions=(
            ("scope", rf"class\s+{_NAME}"),
            ("function", rf"(?:async\s+)?def\s+{_NAME}"),
            ("variable", rf"(?P<name>\(?{_ID}(?:(?:, ?| = ){_ID})+\)?)\s*=(?!=)"),
            ("variable", rf"(?!(?:else|try|finally|except)\b)(?:type )?{_NAME}\s*(?::|\+?=(?!=))"),
        ),
        unfinished=r"\\$",
    ),
    "javascript": Language(
        comments=_SLASHES,
        strings=f"{_LINE}|{_quoted('`', False)}|{_REGEX}",
        definitions=(
            ("scope", _SCOPE),
            ("function", rf"{_MODIFIERS}function\b[\s*]*{_NAME}"),
            ("variable", rf"{_MODIFIERS}(?:const|let|var|type)\s+{_NAME}\s*(?:[=:;<,]|$)"),
            ("variable", rf"(?:module\.)?exports\.{_NAME}\s*=(?!=)"),
            ("function", rf"(?P<owner>{_ID})\.(?:prototype\.)?{_NAME}\s*=\s*(?:async )?function\b"),
            ("signature", _SIGNATURE),
            ("variable", rf"{_MODIFIERS}(?P<name>\#?{_ID})[?!]?\s*(?::|=(?![=>]))"),
        ),
    ),
    "c": Language(
        comments=_SLASHES,
        strings=rf'R"(?P<tag>\w*)\([\s\S]*?\)(?P=tag)"|@\$?"(?:""|[^"])*"|{_TRIPLE}|{_LINE}',
        definitions=(
            ("scope", _SCOPE),
            ("function", rf"\#\s*define\s+{_NAME}"),
            ("signature", _SIGNATURE),
            (
                "variable",
                rf"(?!(?:import|package|using|return)\b)(?=\S+\s+[^\s=]){_TYPES}{_NAME}"
                r"\s*(?:\[\w*\]\s*)*(?:[;{]|=(?!=)|$)",
            ),
        ),
        attribute=r"@|\[|template\b",
    ),
    "go": Language(
        comments=_SLASHES,
        strings=f"{_LINE}|`[^`]*`",
        definitions=(
            ("function", rf"func\s*(?:\((?:\w+\s+)?\*?(?P<owner>\w+)[^)]*\)\s*)?{_NAME}\s*[(\[]"),
            ("scope", rf"type\s+{_NAME}"),
            ("variable", rf"(?:const|var)\s+{_NAME}"),
            ("variable", rf"{_NAME}(?:\s+\S+)?\s*=(?!=)"),
        ),
    ),
    "rust": Language(
        comments=_SLASHES,
        strings=r'\bb?r(?P<tag>\#*)"[\s\S]*?"(?P=tag)|' + _quoted('"', False) + f"|{_CHARACTER}",
        definitions=(
            ("scope", rf"(?:unsafe )?impl\b{_GENERICS}\s+(?:.*\sfor\s+)?&?(?:\w+::)*{_NAME}"),
            ("scope", _SCOPE),
            ("function", rf"{_MODIFIERS}(?:fn|macro_rules!)\s+{_NAME}"),
            ("variable", rf"{_MODIFIERS}(?:const|static(?: mut)?|type)\s+{_NAME}\s*[:=<]"),
        ),
        attribute=r"\#\[",
    ),
    "kotlin": Language(
        comments=_SLASHES,
        strings=r'"""[\s\S]*?"""|' + _quoted('"') + f"|{_CHARACTER}",
        definitions=(
            (
                "function",
                rf"{_MODIFIERS}(?:fun|func|def)\s+{_GENERICS}\s*"
                rf"(?:(?P<owner>\w+){_GENERICS}\??\.)?(?!interface\b){_NAME}",
            ),
            ("variable", rf"{_MODIFIERS}(?:val|var|let|type|typealias)\s+{_NAME}"),
            ("scope", _SCOPE),
        ),
    ),
    "php": Language(
        comments=rf"{_SLASHES}|\#(?!\[).*",
        strings=rf"<<<{_HEREDOC}|(?<!\w)(?:{_LINES})",
        definitions=(
            ("scope", _SCOPE),
            ("function", rf"(?:<\?php\s+)?{_MODIFIERS}function\s+&?{_NAME}"),
            ("variable", rf"{_MODIFIERS}const\s+(?:\w+\s+)?{_NAME}\s*="),
        ),
        attribute=r"\#\[",
    ),
    "ruby": Language(
        comments=rf"{_HASH}|(?m:^=begin\b[\s\S]*?^=end\b)",
        strings=rf"(?<![\w)\]])<<[~-]?{_HEREDOC}|{_RUBY_LITERALS}|(?<![$?\w])(?:{_LINES})",
        definitions=(
            ("scope", r"(?:class|module)\s+(?P<name>[A-Z][\w:]*)"),
            ("function", rf"(?:\w+\s+)?def\s+(?:\w+(?:\.|::))?(?P<name>{_ID}[?!=]?)"),
            ("variable", _CONSTANT),
        ),
        attribute=r"sig\b",
        opens=r"[(\[{]|(?:^|[=;|&<])\s*(?:if|unless|case|begin|class|module)\b(?![:.])"
        r"|(?<![.:\w])def\s(?![\w.?!]+(?:\(.*\))?\s+=\s)"
        r"|^(?:while|until|for)\b(?!:|.*\sdo\b)|(?<![.:\w])do\b(?!:)",
        closes=r"[)\]}]|(?<![.:@$\w])end\b(?![:?])",
        goes_on=_BY_WORDS,
    ),
    "elixir": Language(
        comments=_HASH,
        strings=rf"{_TRIPLE}|(?<!\?)(?:{_LINES})",
        definitions=(
            ("scope", r"def(?:module|protocol|impl)\s+(?P<name>[A-Z][\w.]*)"),
            ("function", rf"def(?:macro|guard|delegate)?p?\s+(?P<name>{_ID}[?!]?)"),
        ),
        attribute=r"@(?:spec|impl)\b",
        opens=r"[(\[{]|(?<![.:\w])(?:do|fn)\b(?!:)",
        closes=r"[)\]}]|(?<![.:@\w])end\b(?!:)",
        goes_on=_BY_WORDS,
    ),
    "lua": Language(
        comments=r"--\[(?P<level>=*)\[[\s\S]*?\](?P=level)\]|--.*",
        strings=rf"\[(?P<tag>=*)\[[\s\S]*?\](?P=tag)\]|{_LINE}",
        definitions=(
            ("function", r"(?:local\s+)?function\s+(?P<name>[\w.:]+)"),
            ("variable", r"(?:local\s+)?(?P<name>[\w.]+)\s*=(?!=)"),
        ),
        opens=r"[(\[{]|\b(?:function|if|do|repeat)\b",
        closes=r"[)\]}]|\b(?:end|until)\b",
    ),
}
