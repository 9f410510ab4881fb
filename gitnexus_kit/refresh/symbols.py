"""Takes the symbol table from an index. A failure is logged, and never fails a refresh."""

from __future__ import annotations

from gitnexus_kit import engines
from gitnexus_kit.engines import commands
from gitnexus_kit.freshness import symbol_table
from gitnexus_kit.refresh.attempt import Job
from gitnexus_kit.text import count


def take(job: Job) -> None:
    """Call it with the run lock held. It does nothing if the index already has its table."""
    repo, engine, stamp = job.repo, job.engine, ""
    try:
        index = engine.read_index(repo)[0]
        stamp = index.stamp
        if index.state != "ready" or symbol_table.open_table(repo, engine.name, stamp):
            return
        job.progress("Taking the symbol table")
        symbols = engines.indexer_of(engine.name).symbols(
            repo, commands.require(repo, engine, job.settings)
        )
        after = engine.read_index(repo)[0]
        if (after.state, after.stamp) != ("ready", stamp):
            job.log("The symbol table was dropped: the index was rebuilt meanwhile")
            return
        symbol_table.write_table(repo, engine.name, stamp, symbols)
        job.log(f"Symbol table taken: {count(len(symbols.definitions), 'definition')}")
    except Exception as error:  # the index is good whatever went wrong here
        job.log(f"The symbol table could not be taken: {error}")
        symbol_table.note_failure(repo, engine.name, stamp)
