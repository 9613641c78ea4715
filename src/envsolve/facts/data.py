"""Locate and load the files of constraints/."""

import contextlib
import zlib
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the database inside the package; a checkout keeps it at the top.
CONSTRAINTS = next(
    folder / "constraints" for folder in (_PACKAGE.parent.parent, _PACKAGE)
    if folder == _PACKAGE or (folder / "pyproject.toml").is_file()
)  # fmt: skip


def load(name: str, shape: type[T]) -> T:
    """Read one YAML or JSON file of the database, validated against `shape`."""
    content = (CONSTRAINTS / name).read_bytes()
    if name.endswith(".json"):
        return msgspec.json.decode(content, type=shape)
    # Parsing YAML would be a third of a warm run, so the result is kept the way Python keeps bytecode.
    compiled = CONSTRAINTS / "__pycache__" / f"{name.replace('/', '.')}.msgpack"
    stamp = zlib.crc32(content).to_bytes(4)
    with contextlib.suppress(OSError, msgspec.DecodeError):
        if (kept := compiled.read_bytes()).startswith(stamp):
            return msgspec.msgpack.decode(kept[4:], type=shape)
    body = msgspec.msgpack.encode(msgspec.yaml.decode(content))
    with contextlib.suppress(OSError):
        compiled.parent.mkdir(exist_ok=True)
        compiled.write_bytes(stamp + body)
    return msgspec.msgpack.decode(body, type=shape)
