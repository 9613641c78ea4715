"""For packages that can't be imported until their setup.py has recorded their version."""

import re
import shutil
import sys
from pathlib import Path
from typing import Mapping

from .environment import Environment
from .process import run, say, step

_IMPORTS_IT = r"\bfrom[ \t]+(?:{})?\.(_*version_*)[ \t]+import\b"
_LOOKS_IT_UP = re.compile(r"\bget_distribution\(|\bmetadata\.version\(|metadata import .*\bversion\b")


def metadata_folder(environment: Environment) -> Path:
    return environment.own / "metadata"


def _lacks_its_version(package: Path) -> bool:
    text = (package / "__init__.py").read_text(encoding="utf-8", errors="replace")
    modules = re.findall(_IMPORTS_IT.format(re.escape(package.name)), text)
    return bool(_LOOKS_IT_UP.search(text)) or any(not (package / f"{name}.py").exists() for name in modules)


def record_version(environment: Environment, checkout: Path, env: Mapping[str, str]) -> None:
    """Run setup.py just far enough to write its version file and its metadata."""
    folder = metadata_folder(environment)
    shutil.rmtree(str(folder), ignore_errors=True)
    roots = {".", *environment.lock.get("package_roots", ())}
    packages = (file.parent for root in roots for file in (checkout / root).glob("*/__init__.py"))
    if not (checkout / "setup.py").is_file() or not any(map(_lacks_its_version, packages)):
        return
    step("Running setup.py, which records the repo's version")
    folder.mkdir()
    ran = run([sys.executable, "-s", "setup.py", "egg_info", "--egg-base", folder], env, checkout)
    if not ran.ok:  # the import may have a fallback
        say("Warning: it failed, so the repo may not import: " + ran.output.strip().rpartition("\n")[2])
    for listed in folder.glob("*.egg-info/requires.txt"):
        listed.unlink()  # pkg_resources would enforce pins that the lock has relaxed
