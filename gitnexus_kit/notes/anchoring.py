"""From what someone typed to an anchor on code that exists, with its digest."""

from __future__ import annotations

import difflib
import os

from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.notes import measure, paths, spelling, symbol_code
from gitnexus_kit.notes.anchored_code import AnchoredCode, matching
from gitnexus_kit.notes.note import Anchor
from gitnexus_kit.text import name_some, quote

_MOST_COMPARED = 20_000


def locate(repo: Repo, cwd: str, typed: str) -> tuple[str, str]:
    """The path from the root, and the symbol. A path counts from `cwd`, or else from the root."""
    path, symbol = spelling.split(typed)
    place = os.path.join(cwd, os.path.expanduser(path))
    from_root = os.path.join(repo.root, os.path.expanduser(path))
    if not os.path.lexists(place) and os.path.lexists(from_root):
        place = from_root
    relative = paths.within(repo.root, place)
    if relative is None:
        raise KitError(f"{quote(typed)} is outside the repository's working tree")
    return relative, symbol


def typed_anchor(repo: Repo, cwd: str, typed: str) -> Anchor:
    path, symbol = locate(repo, cwd, typed)
    return stamped(repo, AnchoredCode(repo), spelling.at(path, symbol, folder=False))


def stamped(repo: Repo, code: AnchoredCode, anchor: Anchor) -> Anchor:
    """The anchor with its qualified name and today's digest; without one past the limits."""
    path, symbol, earlier = anchor.path, anchor.symbol, anchor.digest
    if not os.path.exists(repo.path(path)):
        raise KitError(f"{quote(path)} does not exist{nearest_path(repo, path)}")
    anchor = anchor._replace(folder=not symbol and os.path.isdir(repo.path(path)), digest="")
    if not (anchor.folder or os.path.isfile(repo.path(path))):
        raise KitError(f"{quote(path)} is not a regular file")
    digests = code.digests(path, bool(symbol))
    if digests is None and symbol:
        cause = "so large or deep a" if symbol_code.has_symbols(path) else "this kind of"
        raise KitError(f"symbols cannot be found in {cause} file; anchor {quote(path)} itself")
    if digests is None:
        return anchor
    names = matching(digests, symbol)
    if len(names) > 1:
        raise KitError(f"{quote(symbol)} is ambiguous in {quote(path)}: {name_some(names)}")
    if not names and symbol:
        if earlier and code.state(path, symbol, earlier) == "current":
            return anchor._replace(digest=earlier)
        if digest := code.digest_by_indentation(path, symbol):
            return anchor._replace(digest=digest)
        hint = _hint(symbol, list(digests), ".") or "; anchor the file instead"
        raise KitError(f"{quote(path)} does not define {quote(symbol)}{hint}")
    if not names:
        raise KitError(f"{quote(str(anchor))} holds no file that git would track")
    [name] = names
    return anchor._replace(symbol=name, digest=digests[name])


def nearest_path(repo: Repo, path: str) -> str:
    known = measure.visible_paths(repo)
    return _hint(path, sorted(name for name in known if os.path.lexists(repo.path(name))), "/")


def _hint(wanted: str, known: list[str], separator: str) -> str:
    def last_part(name: str) -> str:
        return name.rpartition(separator)[2].lower()

    def likeness(name: str) -> float:
        return difflib.SequenceMatcher(None, wanted.lower(), name.lower()).ratio()

    endings = difflib.get_close_matches(
        last_part(wanted), sorted({*map(last_part, known)})[:_MOST_COMPARED]
    )
    close = [name for name in known if last_part(name) in endings]
    if not close:
        return ""
    same = [name for name in close if last_part(name) == last_part(wanted)]
    return f"; the nearest is {quote(max(same or close, key=likeness))}"
