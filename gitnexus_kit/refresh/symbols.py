"""Takes the symbol table from an index. A failure is logged, and never fails a refresh."""

from __future__ import annotations

from gitnexus_kit import engines
from gitnexus_kit.engines import commands
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.refresh.log import RefreshLog
from gitnexus_kit.symbols import table as symbol_table
from gitnexus_kit.symbols.table import Symbols
from gitnexus_kit.text import count


def take(index: GuardedIndex, log: RefreshLog) -> Symbols | None:
    """Call it with the run lock held. It does nothing if the index already has its table."""
    repo, engine, stamp = index.repo, index.engine, ""
    try:
        info = engine.read_index(repo)[0]
        stamp = info.stamp
        if info.state != "ready" or symbol_table.open_table(repo, engine.name, stamp):
            return None
        log.progress("Taking the symbol table")
        symbols = engines.indexer_of(engine.name).symbols(
            repo, commands.require(repo, engine, index.settings)
        )
        after = engine.read_index(repo)[0]
        if (after.state, after.stamp) != ("ready", stamp):
            log.write("The symbol table was dropped: the index was rebuilt meanwhile")
            return None
        symbol_table.write_table(repo, engine.name, stamp, symbols)
        log.write(f"Symbol table taken: {count(len(symbols.definitions), 'definition')}")
        return symbols
    except Exception as error:  # the index is good whatever went wrong here
        log.write(f"The symbol table could not be taken: {error}")
        symbol_table.note_failure(repo, engine.name, stamp)
        return None
