"""Choices kept with a repo, in envsolve.toml or under [tool.envsolve] in pyproject.toml."""

import tomllib
from datetime import date
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, field

from envsolve.errors import InputError
from envsolve.lock import Options

_LARGEST = 2**20


class Preferences(Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    """Named as the flags of `envsolve for` are. A checkout is untrusted, so none is a path or an index."""

    gpu: str | tuple[str, ...] = ()
    driver: str | None = None
    platform: str | None = None
    python: str | None = None
    torch: str | None = None
    torch_from: Literal["auto", "pypi", "pytorch"] | None = None
    as_of: date | None = None
    extra: tuple[str, ...] = field(default=(), name="with")
    with_conda: tuple[str, ...] = ()
    nvcc: str | None = None
    no_edits: bool = False

    @property
    def gpus(self) -> tuple[str, ...]:
        return (self.gpu,) if isinstance(self.gpu, str) else self.gpu

    @property
    def options(self) -> Options:
        return Options(
            self.python,
            self.torch,
            self.torch_from or "auto",
            self.as_of,
            self.extra,
            self.nvcc,
            not self.no_edits,
            self.with_conda,
        )


def read_preferences(folder: Path) -> Preferences:
    for name in ("envsolve.toml", "pyproject.toml"):
        file = folder / name
        if (
            not file.is_file()
            or not file.resolve().is_relative_to(folder.resolve())
            or file.stat().st_size > _LARGEST
        ):
            continue
        content = file.read_bytes()
        if name == "pyproject.toml" and b"envsolve" not in content:
            continue
        try:
            document = tomllib.loads(content.decode("utf-8-sig"))
            table = document.get("tool", {}).get("envsolve", document if name == "envsolve.toml" else {})
            return msgspec.convert(table, Preferences)
        except UnicodeError:
            raise InputError(f"{file} is not UTF-8, as TOML has to be. Save it again as UTF-8.") from None
        except (ValueError, AttributeError, RecursionError, msgspec.ValidationError) as error:
            hint = (
                ' Put versions in quotes: python = "3.10".'
                if "got `float`" in str(error) or "got `int`" in str(error)
                else ""
            )
            raise InputError(f"{file}: {error}.{hint}") from None
    return Preferences()
