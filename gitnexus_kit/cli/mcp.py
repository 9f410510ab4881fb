from __future__ import annotations

import os
import signal
import threading

import click

from gitnexus_kit import engines, install
from gitnexus_kit.cli import common
from gitnexus_kit.engines import commands, outputs
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.install import fragments
from gitnexus_kit.model import KitError
from gitnexus_kit.proxy.guarding import Guard
from gitnexus_kit.proxy.own_tools import OwnTools
from gitnexus_kit.proxy.relay import Relay
from gitnexus_kit.proxy.server import Server
from gitnexus_kit.refresh import requests
from gitnexus_kit.settings import Settings
from gitnexus_kit.symbols.parser_process import ParserProcess
from gitnexus_kit.text import quote

_REWIRING = threading.Lock()
_REWIRING_WAIT_SECONDS = 5


@click.command("mcp", epilog=common.example("gitnexus-kit mcp --repo ~/src/shop"))
@click.option(
    "--engine",
    "engine_name",
    type=click.Choice(list(engines.MODULES), case_sensitive=False),
    help="The engine to serve.  [default: the first in use]",
)
@click.option(
    "--repo",
    "folder",
    type=click.Path(file_okay=False),
    metavar="PATH",
    help="The repository to serve.  [default: the current one]",
)
@click.option(
    "--unless-hooked",
    "host",
    type=click.Choice(fragments.HOSTS),
    metavar="HOST",
    help="While this agent's hooks guard the checkout, run the engine's server alone.",
)
def command(engine_name: str | None, folder: str | None, host: str | None) -> None:
    """Serve the engine's MCP tools behind the guard, on stdio."""
    start = os.path.expanduser(folder) if folder else os.getcwd()  # clients start no shell
    repo = git_repo.find(start) if os.path.isdir(start) else None
    if repo is None:
        raise KitError(f"{quote(start)} is no folder in a git repository; name one with --repo")
    settings = common.load_settings(repo)
    engine = engines.get(engine_name) if engine_name else engines.in_use(repo, settings)[0]
    invocation = engines.indexer_of(engine.name).server(
        repo, commands.require(repo, engine, settings)
    )
    outputs.refuse_links(repo, engine)
    argv, variables = commands.launch(invocation, repo.root)
    if host and os.name == "posix" and install.is_hooked(repo, settings, host):
        os.chdir(repo.root)
        os.execvpe(argv[0], argv, variables)  # on Windows this would end the process
    ParserProcess.keeps_one = True
    requests.read_ahead(repo, settings)
    guard = Guard(repo, engine)
    server = Server(engine.title, argv, repo.root, variables)
    try:
        relay = Relay(server, guard, OwnTools(repo, engine, _rewire))
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: relay.end())
        code = relay.run()
    finally:
        server.stop()
        guard.close()
    _REWIRING.acquire(timeout=_REWIRING_WAIT_SECONDS)
    os._exit(code)  # a thread may still be waiting for a refresh, on behalf of no one


def _rewire(repo: Repo, settings: Settings) -> list[str]:
    with _REWIRING:  # the proxy does not exit between two files
        return install.rewire(repo, settings, unattended=True)
