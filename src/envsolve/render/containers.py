"""The Dockerfile, and the definitions for a devcontainer and for Apptainer."""

from collections.abc import Sequence

from envsolve.lock import Lock

NAMES: tuple[str, ...] = ()


def render(lock: Lock, scanned: str, extra: Sequence[str]) -> dict[str, str]:
    return {}
