"""What the commands share."""

from __future__ import annotations

import json
import os

import click
from rich.console import Console

from gitnexus_kit import settings as settings_module
from gitnexus_kit.git import repo as git_repo
from gitnexus_kit.git.repo import Repo
from gitnexus_kit.model import KitError
from gitnexus_kit.settings import Settings
from gitnexus_kit.text import quote


def current_repo() -> Repo:
    repo = git_repo.find(os.getcwd())
    if repo is None:
        raise KitError(f"{quote(os.getcwd())} is not inside a git repository")
    return repo


def load_settings(repo: Repo | None) -> Settings:
    """Bad settings are named, but stop no command: `refresh` and `fallback` are the way out."""
    settings = settings_module.load(repo)
    for mistake in settings.mistakes:
        click.echo(f"Warning: {mistake}", err=True)
    return settings


def console(stderr: bool = False) -> Console:
    # File names are data, so nothing is read as markup.
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def chosen_format(as_json: bool, form: str | None) -> str:
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"give either --json or --format {form}")
    if as_json:
        return "json"
    return form or "text"


def print_json(document: object) -> None:
    click.echo(json.dumps(document, indent=2))


def example(*lines: str) -> str:
    """An epilog that click leaves unwrapped."""
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)
