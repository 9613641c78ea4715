"""The lock's edits to installed packages, made when no release of one runs beside the rest."""

from ..migrate.apply import MigrationError, plan
from .environment import Environment
from .process import SetupError, step


def restore(environment: Environment) -> None:
    """Before packages change, so that the record of edits never outlives the files that it is about."""
    if (environment.site_packages / ".envsolve").is_dir():
        _apply(environment, wanted=False)


def make(environment: Environment) -> None:
    if environment.lock.get("package_edits"):
        files = sorted({edit["file"] for edit in environment.lock["package_edits"]})
        step("Editing installed packages: " + ", ".join(files))
        _apply(environment, wanted=True)


def _apply(environment: Environment, wanted: bool) -> None:
    edits = environment.lock["package_edits"] if wanted else ()
    try:
        plan(
            environment.site_packages, [(e["file"], e["line"], e["rule"], e["sha256"]) for e in edits]
        ).apply()
    except MigrationError as error:
        raise SetupError(str(error)) from None
