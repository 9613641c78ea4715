"""The disk cache. Entries are checksummed and replaced whole, so runs can share it and damage heals."""

import contextlib
import hashlib
import os
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec
import platformdirs

T = TypeVar("T")

_LAYOUT = "v2"


def cache_root() -> Path:
    return Path(os.environ.get("ENVSOLVE_CACHE_DIR") or platformdirs.user_cache_dir("envsolve"))


class Cache:
    def __init__(self, root: Path) -> None:
        self.root = root

    def _path(self, kind: str, key: str) -> str:
        return os.path.join(self.root, _LAYOUT, kind, hashlib.sha256(key.encode()).hexdigest()[:40])

    def get(self, kind: str, key: str, shape: type[T]) -> T | None:
        try:
            with open(self._path(kind, key), "rb") as entry:
                checksum, body = entry.read(4), entry.read()
            if checksum != zlib.crc32(body).to_bytes(4):
                return None
            return msgspec.msgpack.decode(body, type=shape)
        except (OSError, msgspec.DecodeError):
            return None

    def put(self, kind: str, key: str, value: object) -> None:
        path = self._path(kind, key)
        draft = f"{path}.{os.getpid()}.{threading.get_ident()}"
        body = msgspec.msgpack.encode(value)
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(draft, "wb") as entry:
                entry.write(zlib.crc32(body).to_bytes(4) + body)
            os.replace(draft, path)
        except OSError:  # a full or read-only cache costs time, not the lock
            with contextlib.suppress(OSError):
                os.unlink(draft)

    def remember(self, kind: str, key: str, shape: type[T], compute: Callable[[], T]) -> T:
        """For facts that never change, such as a wheel's metadata."""
        value = self.get(kind, key, shape)
        if value is None:
            value = compute()
            self.put(kind, key, value)
        return value
