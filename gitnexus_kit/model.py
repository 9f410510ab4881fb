"""The types that every layer shares."""

from typing import Any, Literal, NamedTuple

Event = Literal["before_tool", "after_tool", "agent_start", "turn_start", "turn_end"]
ToolKind = Literal["mcp", "resource", "shell", "read", "edit", "search", "other"]
ToolClass = Literal["query", "other", "housekeeping"]
State = Literal["fresh", "drifting", "behind", "missing", "incomplete", "unknown"]
Phase = Literal["fresh", "must_refresh", "classical_fallback"]
Activity = Literal["idle", "started", "queued", "git", "running"]  # git: waiting for it
Action = Literal["pass", "warn", "block"]


class KitError(Exception):
    """An expected failure. Its message names the cause and is shown without a traceback."""


class ToolCall(NamedTuple):
    """One hook event in host-neutral form. Events without a tool leave the tool fields empty."""

    host: str
    cwd: str
    arguments: dict[str, Any]
    event: Event = "before_tool"
    kind: ToolKind = "other"
    # Hosts that run server and tool together leave `server` empty and put the whole in `tool`.
    server: str = ""
    tool: str = ""
    server_command: str = ""
    server_entry: dict[str, Any] | None = None  # its settings, where the host hands them over
    project_dir: str = ""  # where the host started its MCP servers, if it says
    session: str = ""
    agent: str = ""
    command: str = ""  # shell
    paths: tuple[str, ...] = ()  # read, edit, search: absolute
    ranged: bool = False  # read: only a part of the file
    pattern: str = ""  # search
    globs: tuple[str, ...] = ()  # search: file filters
    result: str = ""  # after_tool
    failed: bool = False  # after_tool
    is_repeat: bool = False  # the host may report this call by another event too
    # The hook after this call can replace its answer. It is the same before and after the call.
    is_replaceable: bool = False


class GraphCall(NamedTuple):
    """A call that a graph engine will answer, and what it asks about."""

    engine: str
    tool: str
    tool_class: ToolClass
    arguments: dict[str, Any]
    symbols: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    words: tuple[str, ...] = ()  # plain words of free text, which may or may not be symbols
    writes: bool = False  # it rewrites the user's files from what the graph knows
    shell_dir: str = ""  # set when the engine runs as a shell command, in this folder
    shell_lost: bool = False  # that folder is a guess: the line does not tell where a `cd` went
    subject_unknown: bool = False  # a shell line does not spell out what it asks about
    follows_change: bool = False  # an earlier command of its shell line may change files
    server: str = ""  # the name under which the host knows the server, if it says
    targets: tuple[str, ...] = ()  # the symbols as source spells them, without their owners
    shape: str = ""  # what its answer is made of; the catalog explains each
    directions: tuple[bool, ...] = (True,)  # of a reach: True is against the links
    depth: int = 3
    with_tests: bool = True
    with_code: bool = False  # the answer quotes source


class Freshness(NamedTuple):
    """How one index compares with one working tree."""

    engine: str
    root: str
    state: State
    phase: Phase
    evidence: Literal["content", "mtime"] = "content"
    changed: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    deleted: tuple[str, ...] = ()
    unseen: tuple[str, ...] = ()  # source that the engine leaves out until git tracks it; no drift
    # The drifting files that may be indexed wrongly, and why.
    unverified_files: tuple[tuple[str, str], ...] = ()
    indexed_commit: str | None = None
    head_commit: str | None = None
    indexed_at: str | None = None
    cause: str = ""  # why the state is missing, incomplete or unknown
    fallback: str = ""  # why the phase is classical_fallback

    @property
    def drifting(self) -> tuple[str, ...]:
        return tuple(sorted((*self.changed, *self.added, *self.deleted)))


class Verdict(NamedTuple):
    """The answer to a call. `rule` is a stable id; `counters` name scorecard counts."""

    action: Action
    rule: str
    message: str = ""
    counters: tuple[str, ...] = ()
    # After a call: the answer's new text. It holds all that `message` says, so a host that can
    # replace an answer shows this alone.
    answer: str = ""
