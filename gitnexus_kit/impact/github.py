"""Keeps one comment on a pull request up to date."""

from __future__ import annotations

import json
import urllib.request
from dataclasses import dataclass
from typing import Any
from urllib.error import HTTPError

from gitnexus_kit.impact.markdown import MARK
from gitnexus_kit.model import KitError

_PER_PAGE = 100
_MOST_PAGES = 30
_SECONDS = 30


@dataclass(frozen=True)
class PullRequest:
    api: str
    repository: str  # as owner/name
    number: int
    token: str

    def comment(self, body: str) -> None:
        try:
            own = self._own_comment()
            path = f"comments/{own}" if own else f"{self.number}/comments"
            self._ask("PATCH" if own else "POST", f"{self._issues}/{path}", {"body": body})
        except HTTPError as error:
            why = "the token may not write, as on a fork's pull request" * (error.code == 403)
            raise KitError(why or f"GitHub answered {error.code}") from None
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise KitError(f"GitHub could not be asked: {error}") from None

    @property
    def _issues(self) -> str:
        return f"repos/{self.repository}/issues"

    def _own_comment(self) -> int | None:
        """Anyone can write the mark, so only a comment by the token's owner counts."""
        login = self._login()
        listing = f"{self._issues}/{self.number}/comments?per_page={_PER_PAGE}"
        for page in range(1, _MOST_PAGES + 1):
            comments = self._ask("GET", f"{listing}&page={page}")
            for comment in comments:
                author = comment["user"] or {}
                is_own = author.get("login") == login if login else author.get("type") == "Bot"
                if is_own and (comment["body"] or "").startswith(MARK):
                    return int(comment["id"])
            if len(comments) < _PER_PAGE:
                break
        return None

    def _login(self) -> str | None:
        """The owner of a personal token. GitHub refuses this question to a job's or an app's."""
        try:
            user = self._ask("GET", "user")
        except HTTPError as error:
            if error.code in (401, 403, 404):
                return None
            raise
        return user.get("login") if isinstance(user, dict) else None

    def _ask(self, method: str, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
        request = urllib.request.Request(f"{self.api}/{path}", data, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        with urllib.request.urlopen(request, timeout=_SECONDS) as reply:
            return json.load(reply)
