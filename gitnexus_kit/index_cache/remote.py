"""The team's store: one file for each commit, at a name that needs no listing to find."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import fsspec

from gitnexus_kit.index_cache import archive, shelf
from gitnexus_kit.index_cache.entry import BadEntry
from gitnexus_kit.model import KitError
from gitnexus_kit.text import quote, shortened

Progress = Callable[[int, int | None], None]  # bytes so far, and in all

_SILENCE_SECONDS = 30
_WEB = ("http", "https")
_S3_ADVICE = "; add it with `pipx inject gitnexus-kit s3fs`, or install the kit's folder as '.[s3]'"


class Denied(KitError):
    """A store that may not be listed says this of a file that it lacks, too."""


class TeamStore:
    def __init__(self, address: str, root: str) -> None:
        """A folder that is not absolute is relative to `root`."""
        if not address:
            raise KitError("no store is set; set cache.remote, or GITNEXUS_KIT_CACHE_REMOTE")
        public = _without_secrets(address)
        self._has_secrets, self.shown = public != address, quote(public)
        self._scheme = address.partition("://")[0].lower() if "://" in address else "file"
        address = address if "://" in address else os.path.join(root, os.path.expanduser(address))
        address, mark, query = address.partition("?") if self._scheme in _WEB else (address, "", "")
        with self._errors_named():
            self._files, self._top = fsspec.core.url_to_fs(address, **_options(self._scheme))
        self._query = mark + query

    def require_writable(self) -> None:
        if self._scheme in _WEB:
            raise KitError(f"{self.shown} can only be read; push to the folder or bucket behind it")
        self._require_folder()

    def put(self, source: str, name: str, progress: Progress) -> None:
        """Readers see the whole file or none, however many write at once."""
        self.require_writable()
        path = self._path(name)
        with self._errors_named():
            if self._scheme == "s3":
                self._files.put_file(source, path, callback=_Meter(progress))
                return
            draft = f"{path}.{os.urandom(6).hex()}.tmp"
            self._files.makedirs(path.rpartition("/")[0], exist_ok=True)
            try:
                self._files.put_file(source, draft, callback=_Meter(progress))
                self._files.mv(draft, path)
            finally:
                if self._files.exists(draft):
                    self._files.rm_file(draft)

    def get(self, name: str, target: str, progress: Progress) -> bool:
        """False if the store has no such file."""

        def within_limits(done: int, total: int | None) -> None:
            if max(done, total or 0) > archive.MOST_PACKED_BYTES:
                limit = archive.MOST_PACKED_BYTES // shelf.GIGABYTE
                raise BadEntry(f"it is larger than the limit of {limit} GB")
            shelf.require_room(os.path.dirname(target), max(0, (total or 0) - done))
            progress(done, total)

        self._require_folder()
        with self._errors_named():
            try:
                if self._scheme == "file":  # its own copy would report no progress
                    if not os.path.isfile(self._path(name)):
                        return False
                    within_limits(0, os.path.getsize(self._path(name)))
                self._files.get_file(self._path(name), target, callback=_Meter(within_limits))
            except FileNotFoundError as error:
                if "bucket" in str(error).lower() and self._scheme == "s3":
                    raise
                return False
        return True

    def _require_folder(self) -> None:
        """The kit never makes it: on a share that is not mounted, no one else would see it."""
        if self._scheme == "file" and not os.path.isdir(self._top):
            raise KitError(f"the store {self.shown} is no folder; mount it, or make it first")

    def _path(self, name: str) -> str:
        return f"{self._top.rstrip('/')}/{name}{self._query}"

    @contextmanager
    def _errors_named(self) -> Iterator[None]:
        try:
            yield
        except KitError:
            raise
        except ImportError:
            advice = _S3_ADVICE if self._scheme == "s3" else ""
            raise KitError(f"the package for {self.shown} is not installed{advice}") from None
        except Exception as error:  # each file system of fsspec has errors of its own
            raise self._explained(error) from None

    def _explained(self, error: Exception) -> KitError:
        from aiohttp import ClientPayloadError, ClientResponseError

        if isinstance(error, ClientPayloadError):
            return BadEntry("it is torn, or its download was cut off")
        cause, is_denied = type(error).__name__, isinstance(error, PermissionError)
        if isinstance(error, ClientResponseError):
            cause, is_denied = f"HTTP status {error.status}", error.status == HTTPStatus.FORBIDDEN
        elif not self._has_secrets:  # a library may quote any part of the address, in any spelling
            words = map(_without_secrets, str(error).split())  # of a proxy or a redirect
            cause += f": {shortened(' '.join(words), 300)}"
        message = f"the store {self.shown} could not be used: {cause}"
        return Denied(message) if is_denied else KitError(message)


def _without_secrets(address: str) -> str:
    """Without its user, password, query and fragment."""
    scheme, separator, rest = address.partition("://")
    if not separator:  # a folder, or a URL whose scheme was forgotten
        return re.sub(r"^[^/\\]*:[^/\\]*@|\?.*", "", address)
    credentials, _, location = rest.rpartition("@")
    if "?" in credentials or "#" in credentials:  # either side of the @ may be the secret
        return f"{scheme}://"
    return f"{scheme}://{re.split('[?#]', location)[0]}"


class _Meter(fsspec.Callback):  # type: ignore[misc]
    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self._progress = progress

    def call(self, *_: Any, **__: Any) -> None:
        self._progress(self.value, self.size)


def _options(scheme: str) -> dict[str, Any]:
    if scheme == "s3":
        waits = {"connect_timeout": _SILENCE_SECONDS, "read_timeout": _SILENCE_SECONDS}
        return {"config_kwargs": {**waits, "retries": {"max_attempts": 1}}}
    if scheme not in _WEB:
        return {}
    from aiohttp import ClientTimeout

    timeout = ClientTimeout(sock_connect=_SILENCE_SECONDS, sock_read=_SILENCE_SECONDS)
    return {"client_kwargs": {"timeout": timeout, "trust_env": True}}
