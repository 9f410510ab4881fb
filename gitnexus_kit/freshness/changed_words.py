"""Whether a file's changed lines hold a word of a question.

This is for files that have no outline to compare, and for tools that rewrite text. A match only
says that the change may bear on the question.
"""

from __future__ import annotations

from gitnexus_kit.freshness import indexed_text, run_record
from gitnexus_kit.freshness.stat_cache import StatCache
from gitnexus_kit.git import commands
from gitnexus_kit.model import Freshness, GraphCall
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.text import current_text, decode, has_word

_MOST_DIFFED_LINES = 3000  # past this, all lines between the first and last change count


def touched(call: GraphCall, freshness: Freshness, stat_cache: StatCache) -> tuple[str, ...]:
    """Files that the call names, and files whose added or removed lines hold a name it asks for."""
    if call.writes and not call.symbols:  # a change that was worked out earlier
        return freshness.drifting
    named = set(call.files)
    tails = tuple(f"/{given}" for given in named if "." in given)
    touching = {path for path in freshness.drifting if path in named or path.endswith(tails)}
    # A plain word of free text counts only where the code calls or defines it.
    needles = [*call.symbols, *(f"{w}(" for w in call.words), *(f"class {w}" for w in call.words)]
    if needles and not touching:
        touching.update(path for path, why in freshness.unverified_files if why != run_record.MOVED)
        # Of a file that changed during a run, the graph may hold any version.
        moved = {path for path, why in freshness.unverified_files if why == run_record.MOVED}
        texts = {**_indexed_texts(freshness, stat_cache), **dict.fromkeys(moved)}
        for path, old in texts.items():
            new = current_text(freshness.root, path)
            if new is None or _change_holds(old or "", new, needles):
                touching.add(path)
        touching.update(path for path in {*freshness.deleted} - moved if texts[path] is None)
        lost = sorted(path for path in {*freshness.changed, *moved} if texts[path] is None)
        if lost and not touching:
            touching.update(_may_have_held(call, lost, stat_cache))
    return tuple(sorted(touching))


def _may_have_held(call: GraphCall, paths: list[str], stat_cache: StatCache) -> list[str]:
    """Of files whose indexed text is lost, those from which a name in the call may be gone."""
    names = {*call.symbols, *call.words}
    if table := symbol_table.open_table(
        stat_cache.repo, stat_cache.engine.name, stat_cache.info.stamp
    ):
        return [
            path
            for path in paths
            if any(each.name in names for each in table.outline(path))
            or any(link.target_name in names for link in table.links_from(path))
        ]
    if not all(_is_defined(stat_cache.repo.root, name) for name in call.symbols):
        return paths
    return [
        path
        for path, blob in indexed_text.versions_in_git(stat_cache, paths)
        if any(has_word(decode(blob, "replace"), name) for name in call.symbols)
    ]


def _is_defined(root: str, name: str) -> bool:
    pattern = f"(def|class|function|func|fn|fun|struct|interface|type) +{name}"
    search = ("grep", "-lIwE", "--recurse-submodules", "-e", pattern)
    return bool(commands.run(root, *search, accept=(0, 1)))


def _indexed_texts(freshness: Freshness, stat_cache: StatCache) -> dict[str, str | None]:
    differences = stat_cache.all_differences() if stat_cache.has_digests else {}
    digests = {
        path: digest
        for path in freshness.drifting
        if (digest := differences.get(path, (None, None))[0])
    }
    texts = indexed_text.fetch(stat_cache, digests)
    return {
        path: None if (text := texts.get(path)) is None else decode(text, "replace")
        for path in freshness.drifting
    }


def _change_holds(old: str, new: str, needles: list[str]) -> bool:
    needles = [needle for needle in needles if has_word(old, needle) or has_word(new, needle)]
    if not needles:
        return False
    before, after = _differing_middle(old.splitlines(), new.splitlines())

    def holds(lines: list[str]) -> bool:
        text = "\n".join(lines)
        return any(has_word(text, needle) for needle in needles)

    if not holds(before + after):
        return False
    if not before or not after or len(before) + len(after) > _MOST_DIFFED_LINES:
        return True

    from difflib import SequenceMatcher

    return any(
        holds(before[old_start:old_end] + after[new_start:new_end])
        for kind, old_start, old_end, new_start, new_end in SequenceMatcher(
            None, before, after
        ).get_opcodes()
        if kind != "equal"
    )


def _differing_middle(before: list[str], after: list[str]) -> tuple[list[str], list[str]]:
    most = min(len(before), len(after))
    head = next((at for at in range(most) if before[at] != after[at]), most)
    tail = next((at for at in range(most - head) if before[~at] != after[~at]), most - head)
    return before[head : len(before) - tail], after[head : len(after) - tail]
