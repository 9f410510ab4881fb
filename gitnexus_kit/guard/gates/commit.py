"""The commit gate: a `git commit` with source changes that the graph was not asked about."""

from __future__ import annotations

import os

from gitnexus_kit.shell import parser
from gitnexus_kit.shell.options import split_options, values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.guard.context import HookContext
    from gitnexus_kit.policy.gates import Objection

GATE = "detectChangesBeforeCommit"
_VALUED = (
    "-m -F -C -c -t --message --file --author --date --template --reuse-message --reedit-message "
    "--fixup --squash --trailer --cleanup --pathspec-from-file"
)
_NO_COMMIT = "--dry-run --short --porcelain --help -h"
_MOST_FILES = 500  # more is an import or a reformatting, which no one reviews by symbol
_ALL = "all"
_OTHERS_WORK = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def objections(context: HookContext) -> list[Objection]:
    commands = parser.parse(context.call.command, context.call.cwd)
    gits = [git for command in commands if (git := parser.git_command(command)) and not git.lost]
    if not any(git.words[0] == "commit" for git in gits):
        return []

    from gitnexus_kit import engines
    from gitnexus_kit.git import repo as git_repo
    from gitnexus_kit.guard import recognise
    from gitnexus_kit.guard.gates import graphs
    from gitnexus_kit.policy import gates as policy

    repo = context.repo
    gits = [git for git in gits if git_repo.find(git.cwd) == repo]
    if context.conversation.has("checked", _ALL):
        return []
    if not gits or any(os.path.exists(os.path.join(repo.git_dir, n)) for n in _OTHERS_WORK):
        return []
    for engine in graphs.with_wording(context, "changes"):
        template = context.settings.catalog[engine]["suggest"]["changes"]
        if any(call.tool == policy.tool_of(template) for call in recognise.graph_calls(context)):
            return []  # the line asks by itself
        if not engines.get(engine).has_index(repo):
            continue
        paths = _source(context, engine, _committed(context, gits))
        if len(paths) > _MOST_FILES:
            continue
        versions = [_version(context, path) for path in paths]
        unseen = [each for each in versions if not context.conversation.has("checked", each)]
        if not unseen or graphs.is_settled(context, GATE, unseen):
            continue
        if graphs.would_pass(graphs.hear(context, engine, template)):
            lines = policy.about_commit([path for path, _ in unseen], template)
            return [policy.Objection(gate=GATE, subject=unseen, attempt=unseen, lines=lines)]
    return []


def mark_checked(context: HookContext, engine: str) -> None:
    """Remembers the changed source files as they are now, or that there are too many to tell."""
    from gitnexus_kit.git import commands

    paths = _source(context, engine, set(commands.status(context.repo.root)))
    if len(paths) > _MOST_FILES:
        context.conversation.first_time("checked", _ALL)
        return
    for path in paths:
        context.conversation.first_time("checked", _version(context, path))


def _source(context: HookContext, engine: str, paths: set[str]) -> list[str]:
    from gitnexus_kit.settings.values import kind_of

    kinds = context.settings.source_kinds(engine)
    return sorted(path for path in paths if kind_of(path) in kinds)


def _version(context: HookContext, path: str) -> tuple[str, str]:
    from gitnexus_kit.freshness.relevance import current_text
    from gitnexus_kit.state.files import short_key

    return path, short_key(current_text(context.repo.root, path))


def _committed(context: HookContext, gits: list[parser.Command]) -> set[str]:
    """What the line's commits would hold, after the `git add` commands before them.

    Git looks at the working tree only as far as the line takes files from it.
    """
    from gitnexus_kit.git import commands

    root = context.repo.root
    listing = commands.run(root, "diff", "--cached", "--name-only", "--no-renames", "-z")
    staged = set(commands.fields(listing))
    committed: set[str] = set()
    for git in gits:
        verb = git.words[0]
        options, names = split_options(git.words[1:], _VALUED if verb == "commit" else "")
        pathspecs = [git.path(name) for name in names]
        if verb in ("add", "stage") and not values(options, "-n --dry-run"):
            updates = values(options, "-u --update")
            if names or updates or values(options, "-A --all"):
                staged |= _changed(context, pathspecs or [root], untracked=not updates)
        elif verb in ("reset", "restore", "stash"):
            staged = set()  # what stays staged is not known
        elif verb == "commit" and not values(options, _NO_COMMIT):
            if names or values(options, "-a --all"):
                committed |= _changed(context, pathspecs or [root], untracked=False)
            places = _places(context, pathspecs)
            whole = not names or values(options, "-i --include")
            committed |= {path for path in staged if whole or _lies_in(path, places)}
    return committed


def _changed(context: HookContext, pathspecs: list[str], untracked: bool) -> set[str]:
    from gitnexus_kit.git import commands

    places = _places(context, pathspecs)
    if not places:
        return set()
    literal = all(place and not set(place) & set("*?[") for place in places)
    changed = commands.status(context.repo.root, tuple(places) if literal else (), untracked)
    return {path for path in changed if _lies_in(path, places)}


def _places(context: HookContext, pathspecs: list[str]) -> list[str]:
    from gitnexus_kit.guard.gates.graphs import relative

    return [place for each in pathspecs if (place := relative(context, each)) is not None]


def _lies_in(path: str, places: list[str]) -> bool:
    from fnmatch import fnmatchcase

    return any(
        not place or f"{path}/".startswith(f"{place}/") or fnmatchcase(path, place)
        for place in places
    )
