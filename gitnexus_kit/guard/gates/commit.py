"""The commit gate: a `git commit` with source changes that the graph was not asked about."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from gitnexus_kit import engines
from gitnexus_kit.git import commands
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.guard import recognise
from gitnexus_kit.guard.context import HookContext
from gitnexus_kit.guard.gates.base import Gate, Objection, relative, would_pass
from gitnexus_kit.model import GraphCall
from gitnexus_kit.policy.suggestions import suggestion
from gitnexus_kit.settings.values import kind_of
from gitnexus_kit.shell import parser
from gitnexus_kit.shell.options import split_options, values
from gitnexus_kit.state.files import short_key
from gitnexus_kit.text import count, current_text, name_some

_VALUED = (
    "-m -F -C -c -t --message --file --author --date --template --reuse-message --reedit-message "
    "--fixup --squash --trailer --cleanup --pathspec-from-file"
)
_NO_COMMIT = "--dry-run --short --porcelain --help -h"
_MOST_FILES = 500  # more is an import or a reformatting, which no one reviews by symbol
_ALL = "all"
_OTHERS_WORK = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


class CommitGate(Gate):
    key, rule, needs = "detectChangesBeforeCommit", "gate-commit", ("changes",)
    counter, counted = "commitGate", "Commits asked for detect_changes first"
    about = "a commit of source"

    def objections(self, context: HookContext) -> list[Objection]:
        repo = context.repo
        gits = []
        for command in parser.parse(context.call.command, context.call.cwd):
            git = parser.git_command(command)
            if git and not git.lost:
                gits.append(git)
        if not any(git.words[0] == "commit" for git in gits):
            return []
        gits = [git for git in gits if git_repo.find(git.cwd) == repo]
        if not gits or _commits_others_work(repo):
            return []
        questions = recognise.graph_calls(context)
        asks_itself = any(self.is_asked_for(context, question) for question in questions)
        if asks_itself or context.conversation.has("checked", _ALL):
            return []
        for engine in self.engines(context):
            if not engines.get(engine).has_index(repo):
                continue
            versions = _versions(context, engine, _committed(context, gits)) or []
            unseen = [
                version for version in versions if not context.conversation.has("checked", version)
            ]
            if not unseen or self.is_settled(context, unseen):
                continue
            if would_pass(self.try_call(context, engine)):
                template = context.settings.catalog[engine]["suggest"]["changes"]
                lines = _wording([path for path, _ in unseen], template)
                return [Objection(gate=self, subject=unseen, attempt=unseen, lines=lines)]
        return []

    def remember(self, context: HookContext, call: GraphCall, is_answered: bool) -> None:
        if is_answered and self.is_asked_for(context, call):
            versions = _versions(context, call.engine, set(commands.status(context.repo.root)))
            for version in [_ALL] if versions is None else versions:
                context.conversation.first_time("checked", version)


GATE = CommitGate()


def _commits_others_work(repo: git_repo.Repo) -> bool:
    return any(os.path.exists(os.path.join(repo.git_dir, name)) for name in _OTHERS_WORK)


def _wording(paths: list[str], template: str) -> tuple[str, ...]:
    return (
        f"This commit has unchecked changes in {count(len(paths), 'source file')}: "
        f"{name_some(paths)}.",
        f"{suggestion(template)} shows what they affect; after it the commit passes.",
    )


def _versions(context: HookContext, engine: str, paths: set[str]) -> list[tuple[str, str]] | None:
    """Each source file among them, with a checksum of its text; None if there are too many."""
    kinds = context.settings.source_kinds(engine)
    source = sorted(path for path in paths if kind_of(path) in kinds)
    if len(source) > _MOST_FILES:
        return None
    return [(path, short_key(current_text(context.repo.root, path))) for path in source]


def _committed(context: HookContext, gits: list[parser.Command]) -> set[str]:
    """What the line's commits would hold, after the `git add` commands before them.

    Git looks at the working tree only as far as the line takes files from it.
    """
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
    places = _places(context, pathspecs)
    if not places:
        return set()
    literal = all(place and not set(place) & set("*?[") for place in places)
    changed = commands.status(context.repo.root, tuple(places) if literal else (), untracked)
    return {path for path in changed if _lies_in(path, places)}


def _places(context: HookContext, pathspecs: list[str]) -> list[str]:
    places = [relative(context, pathspec) for pathspec in pathspecs]
    return [place for place in places if place is not None]


def _lies_in(path: str, places: list[str]) -> bool:
    return any(
        not place or f"{path}/".startswith(f"{place}/") or fnmatchcase(path, place)
        for place in places
    )
