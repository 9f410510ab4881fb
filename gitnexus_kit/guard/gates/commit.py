"""The commit gate: a `git commit` with source changes that the graph was not asked about."""

from __future__ import annotations

import os

from gitnexus_kit.shell import options as shell_options
from gitnexus_kit.shell import parser
from gitnexus_kit.shell.options import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitnexus_kit.guard.visit import Visit
    from gitnexus_kit.policy.gates import Objection

GATE = "detectChangesBeforeCommit"
_VALUED = (
    "-m -F -C -c -t --message --file --author --date --template --reuse-message --reedit-message "
    "--fixup --squash --trailer --cleanup --pathspec-from-file"
)
_NO_COMMIT = "--dry-run --short --porcelain --help -h"
_MOST_FILES = 500  # more is an import or a reformatting, which no one reviews by symbol
_OTHERS_WORK = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def objections(visit: Visit) -> list[Objection]:
    commands = parser.parse(visit.call.command, visit.call.cwd)
    gits = [git for command in commands if (git := parser.git_command(command)) and not git.lost]
    if not any(git.words[0] == "commit" for git in gits):
        return []

    from gitnexus_kit import engines
    from gitnexus_kit.git import repo as git_repo
    from gitnexus_kit.guard import recognise
    from gitnexus_kit.guard.gates import graphs
    from gitnexus_kit.policy import gates as policy

    repo = visit.repo
    gits = [git for git in gits if git_repo.find(git.cwd) == repo]
    if not gits or any(os.path.exists(os.path.join(repo.git_dir, n)) for n in _OTHERS_WORK):
        return []
    for engine in graphs.with_wording(visit, "changes"):
        template = visit.settings.catalog[engine]["suggest"]["changes"]
        if any(call.tool == policy.tool_of(template) for call in recognise.graph_calls(visit)):
            return []  # the line asks by itself
        if not engines.get(engine).has_index(repo):
            continue
        changes = changed_source(visit, engine)
        versions = [version(visit, path) for path in sorted(_committed(visit, gits, changes))]
        unseen = [each for each in versions if not visit.conversation.has("checked", each)]
        if not unseen or graphs.is_settled(visit, GATE, unseen):
            continue
        if graphs.would_pass(graphs.hear(visit, engine, template)):
            lines = policy.about_commit([path for path, _ in unseen], template)
            return [policy.Objection(gate=GATE, subject=unseen, attempt=unseen, lines=lines)]
    return []


def changed_source(visit: Visit, engine: str) -> dict[str, str]:
    """Git's two-letter status of each source file that differs from HEAD."""
    from gitnexus_kit.git import commands
    from gitnexus_kit.settings.values import kind_of

    kinds = visit.settings.source_kinds(engine)
    status = commands.status(visit.repo.root)
    changes = {path: code for path, code in status.items() if kind_of(path) in kinds}
    return changes if len(changes) <= _MOST_FILES else {}


def version(visit: Visit, path: str) -> tuple[str, str]:
    from gitnexus_kit.freshness.relevance import current_text
    from gitnexus_kit.state.files import short_key

    return path, short_key(current_text(visit.repo.root, path))


def _committed(visit: Visit, gits: list[parser.Command], changes: dict[str, str]) -> set[str]:
    """What the line's commits would hold, after the `git add` commands before them."""
    staged = {path for path, code in changes.items() if code[0] not in " ?"}
    tracked = {path for path, code in changes.items() if code != "??"}
    committed: set[str] = set()
    for git in gits:
        verb = git.words[0]
        options, names = shell_options.split(git.words[1:], _VALUED if verb == "commit" else "")
        named = {path for name in names for path in _named_by(visit, git.path(name), changes)}
        if verb in ("add", "stage") and not values(options, "-n --dry-run"):
            updates = values(options, "-u --update")
            added = named if names or not (updates or values(options, "-A --all")) else set(changes)
            staged |= added & tracked if updates else added
        elif verb in ("reset", "restore", "stash"):
            staged = set()  # what stays staged is not known
        elif verb == "commit" and not values(options, _NO_COMMIT):
            if names:
                committed |= named & (tracked | staged)
            if not names or values(options, "-i --include"):
                committed |= staged | (tracked if values(options, "-a --all") else set())
    return committed


def _named_by(visit: Visit, pathspec: str, changes: dict[str, str]) -> list[str]:
    from fnmatch import fnmatchcase

    from gitnexus_kit.guard.gates.graphs import relative

    place = relative(visit, pathspec)
    if place is None:
        return []
    return [
        path
        for path in changes
        if not place or f"{path}/".startswith(f"{place}/") or fnmatchcase(path, place)
    ]
