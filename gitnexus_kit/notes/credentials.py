"""Text that looks like a credential. Notes are committed, and sent to a model."""

from __future__ import annotations

import re

_SHAPES = {
    "a private key": r"-----BEGIN [A-Z ]*PRIVATE KEY",
    "an AWS access key": r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    "a GitHub or GitLab token": r"\b(?:gh[pousr]_|github_pat_|glpat-)[\w-]{20,}",
    "a Slack token": r"\bxox[abeprs]-[\w-]{10,}|hooks\.slack\.com/services/\w+/\w+/\w+",
    "an API key": r"\b(?:sk-|[sr]k_(?:live|test)_|AIza|npm_|hf_|pypi-)"
    r"(?=[\w-]{0,99}[A-Z\d])[\w-]{24,}",
    "a signed web token": r"\beyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{8,}",
    "a password in a URL": r"://[^\s/:@]{0,99}:(?![$<{*%]|pass(?:word)?@)[^\s/@]{3,200}@",
    "an authorization header": r"\b(?:Bearer|Basic) (?=[\w.+/=-]{0,99}\d)[\w.+/=-]{20,}",
}
_ASSIGNMENT = re.compile(
    r"(?i)(?:password|passwd|secret|token|(?:api|access|private|secret|account)[_ -]?key)"
    r"""["']?\s{0,9}(?:[:=]|\sis\s)\s{0,9}["'`]?([^\s"'`,;]{8,})"""
)
# Code, a placeholder or a name of something, as in `token = read_token()` or `secret: $VAULT_1`.
_NO_VALUE = re.compile(r"[$<{%*/~].*|.*[(\[].*|\w+(\.\w+)+|[A-Z]+(_[A-Z\d]+)+|[a-z\d]+-[a-z]+")


def credential_in(text: str) -> str | None:
    """What it looks like. The credential itself is never repeated."""
    for name, shape in _SHAPES.items():
        if re.search(shape, text):
            return name
    for match in _ASSIGNMENT.finditer(text):
        value = match[1].rstrip(".")
        mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
        if mixed and not _NO_VALUE.fullmatch(value):
            return "a password or a key"
    return None
