"""Shares too large for a link, kept in a folder or at any fsspec URL.

A share is one file, named by the hash of its token and by its expiry. The token is in turn the
hash of the creator's key. So a listing opens no share, and a token deletes none.
"""

import hashlib
import hmac
import logging
import os
import re
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import fsspec
from fsspec.implementations.local import LocalFileSystem

from pca_core import PCAError
from pca_core.limits import MB

_NAME = re.compile(r"([0-9a-f]{32})-(\d+)\.(share|part)")
_WRITE_SECONDS = 3600
_quota_lock = threading.Lock()


@dataclass(frozen=True)
class Receipt:
    token: str
    """Opens the share."""
    key: str
    """Deletes it."""
    expires: int


@dataclass(frozen=True)
class _Entry:
    path: str
    name: str
    size: int
    expires: int


def _now() -> int:
    return int(time.time())


def _hashed(text: str) -> str:
    """128 bits."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


class Store:
    def __init__(self, url: str, most_bytes: int, days: int) -> None:
        self.most_bytes, self.days = most_bytes, days
        with _reachable():
            self._fs, self._root = fsspec.url_to_fs(url)
        self.is_local = isinstance(self._fs, LocalFileSystem)

    def put(self, archive: bytes, secret: str = "") -> Receipt:
        """With the same `secret`, the same archive is stored once and has one receipt."""
        secret = secret or secrets.token_hex(16)
        key = hmac.new(secret.encode(), archive, "sha256").hexdigest()[:32]
        receipt = Receipt(_hashed(key), key, _now() + self.days * 86_400)
        with _quota_lock, _reachable():
            entries = self.sweep()
            if same := [entry for entry in entries if entry.name == _hashed(receipt.token)]:
                return replace(receipt, expires=same[0].expires)
            used = sum(entry.size for entry in entries)
            if used + len(archive) > self.most_bytes:
                raise PCAError(
                    f"This server's share store is full: the share needs {len(archive) / MB:.1f} MB, "
                    f"and {used / MB:.1f} of {self.most_bytes / MB:.0f} MB are taken. Existing links "
                    "still work. Download the report instead, or try again when some have expired."
                )
            self._write(_hashed(receipt.token), receipt.expires, archive)
        return receipt

    def get(self, token: str) -> bytes:
        with _reachable():
            if path := self._find(token):
                return bytes(self._fs.cat_file(path))
        raise PCAError(
            "This share is not here. It has expired or was deleted, or the link is incomplete. "
            "Ask for a new link."
        )

    def holds(self, key: str, expires: int) -> bool:
        """Whether a receipt's share is still there. It needs no listing, which grows with the store."""
        with _reachable():
            self._fs.invalidate_cache()
            return expires > _now() and self._fs.exists(self._path(_hashed(_hashed(key)), expires))

    def delete(self, key: str) -> bool:
        """Whether there was such a share."""
        with _reachable():
            if path := self._find(_hashed(key)):
                self._fs.rm_file(path)
        return path is not None

    def sweep(self) -> list[_Entry]:
        """Removes expired shares and abandoned writes, and lists what is left."""
        self._fs.invalidate_cache()
        try:
            listing = self._fs.ls(self._root, detail=True)
        except FileNotFoundError:
            return []
        live = []
        for info in listing:
            if not (match := _NAME.fullmatch(info["name"].rpartition("/")[2])):
                continue  # not ours
            if int(match[2]) > _now():
                name = match[1] if match[3] == "share" else ""
                live.append(_Entry(info["name"], name, info["size"], int(match[2])))
            else:
                with suppress(OSError):  # it is gone already, or the store is read-only
                    self._fs.rm_file(info["name"])
        return live

    def _find(self, token: str) -> str | None:
        name = _hashed(token)
        return next((entry.path for entry in self.sweep() if entry.name == name), None)

    def _path(self, name: str, expires: int) -> str:
        return f"{self._root}/{name}-{expires}.share"

    def _write(self, name: str, expires: int, archive: bytes) -> None:
        """The share appears whole or not at all. A write that dies leaves a part, which expires."""
        part = f"{self._root}/{name}-{_now() + _WRITE_SECONDS}.part"
        try:
            if self.is_local:
                Path(self._root).mkdir(0o700, parents=True, exist_ok=True)
                with Path(part).open("wb") as file:
                    file.write(archive)
                    file.flush()
                    os.fsync(file.fileno())
            else:
                self._fs.pipe_file(part, archive)
            self._fs.mv(part, self._path(name, expires))
        except OSError:
            with suppress(OSError):
                self._fs.rm_file(part)
            raise


@contextmanager
def _reachable() -> Iterator[None]:
    """Each fsspec backend has errors of its own, and they name paths that visitors must not see."""
    try:
        yield
    except PCAError:
        raise
    except Exception as error:
        logging.getLogger(__name__).exception("The share store failed")
        raise PCAError(
            "The server could not use its share store, which may be full or out of reach. No "
            "share was changed. Try again later, or download the report instead."
        ) from error
