"""Locate and load the files of constraints/."""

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
    return msgspec.yaml.decode(content, type=shape)
