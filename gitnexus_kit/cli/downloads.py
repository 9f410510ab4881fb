"""Asks once before an engine downloads what embeddings need."""

from __future__ import annotations

from dataclasses import replace

from gitnexus_kit.cli import dialog
from gitnexus_kit.engines.indexer import RunOptions, how_to_allow
from gitnexus_kit.freshness.index import GuardedIndex
from gitnexus_kit.refresh import proof
from gitnexus_kit.state import download_answer


def with_answer(index: GuardedIndex, options: RunOptions, yes: bool) -> RunOptions:
    """Without a yes, the graph is built without embeddings."""
    is_declined = index.history().embeddings_declined and not options.embeddings_asked
    download = proof.embedding_download(index) if options.embeddings and not is_declined else ""
    if not download:
        return options
    earlier = download_answer.load()
    answer = options.may_download or earlier
    if answer is None and yes:
        answer = True
    elif answer is None and dialog.can_ask():
        question = f"Semantic search needs embeddings, and they need {download}. Download now?"
        answer = dialog.ask(question, default=False)
    if answer is not None and answer != earlier:
        _remember(answer)
    if not answer and (earlier is None or options.embeddings_asked):
        dialog.tell(f"No embeddings are built: {how_to_allow(download)}.")
    return replace(options, embeddings=bool(answer), may_download=bool(answer))


def _remember(answer: bool) -> None:
    try:
        download_answer.save(answer)
    except OSError as error:
        dialog.tell(f"Your answer holds for this run only, since it could not be stored: {error}.")
