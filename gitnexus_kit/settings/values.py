"""The settings as the rest of the kit sees them."""

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from gitnexus_kit.trust.refusals import Refusal

VARIABLE_PREFIX = "GITNEXUS_KIT_"
# A layer's files by path: their bytes, or the reason why they cannot be read.
Sources = dict[str, bytes | str]


class Settings(NamedTuple):
    """Each key of config/defaults.yaml, in snake_case."""

    version: int
    mode: str
    drift_refresh_threshold: int
    block_when_target_changed: bool
    source_exts: list[str]
    auto_refresh: bool
    refresh_wait_seconds: float
    refresh_pause_minutes: float
    refresh_timeout_seconds: float
    check_timeout_seconds: float
    aside_timeout_seconds: float
    max_background_refreshes: int
    embeddings: bool
    pre_commit: str
    long_file_lines: int
    report_broken_uses: bool
    type_checkers: dict[str, list[str]]  # the user's own, by language; an empty command is `off`
    type_check_seconds: float
    engines: list[str]
    engine_command: dict[str, list[str]]  # by engine; "" stands for the first one
    fallback_max_minutes: float
    cache: dict[str, Any]  # keys as in the file
    tools: dict[str, list[str]]
    gates: dict[str, Any]  # keys as in the file: search, impactBeforeEdit, ...
    catalog: dict[str, Any]  # what defaults.yaml says of each engine; users cannot set it
    declared_exts: dict[str, list[str]] | None = None  # by engine; see languages.py
    # What the committed file adds to the two lists, since it may take nothing out of the check:
    added_source_exts: tuple[str, ...] = ()
    added_engines: tuple[str, ...] = ()
    committed_file: str = ""  # as it is spelt here
    loosened: tuple[str, ...] = ()  # the keys with which it lets more stale answers through
    refusals: tuple[tuple[Any, ...], ...] = ()  # as plain tuples, which can be cached
    problems: tuple[str, ...] = ()  # why a source was replaced by its last good version
    unknown: tuple[str, ...] = ()  # keys that were passed over
    notices: tuple[str, ...] = ()  # values that were read, but do not apply as written

    @property
    def mistakes(self) -> tuple[str, ...]:
        """Each as a sentence that says what applies now."""
        voided = (f"{problem}. The last good settings apply." for problem in self.problems)
        return (*voided, *(f"{key}. The other keys apply." for key in self.unknown[:5]))

    def refused(self) -> list["Refusal"]:
        """The committed file's values that do not count."""
        if not self.refusals:
            return []
        from gitnexus_kit.trust.refusals import Refusal  # few checkouts have any

        return [Refusal(*fields) for fields in self.refusals]

    def source_kinds(self, engine: str) -> frozenset[str]:
        """Lower-case extensions without the dot, and whole names such as `rakefile`."""
        kinds = self.source_exts or [
            *self.catalog[engine]["parses"],
            *self.catalog["extraSourceExts"],
            *self.declared_kinds(engine),
        ]
        return frozenset((*kinds, *self.added_source_exts))

    def declared_kinds(self, engine: str) -> list[str]:
        """The extensions that the project has taught the engine."""
        return (self.declared_exts or {}).get(engine, [])


def kind_of(path: str) -> str:
    """What `Settings.source_kinds` would have to hold for this file to be source."""
    return path.rpartition("/")[2].rpartition(".")[2].lower()
