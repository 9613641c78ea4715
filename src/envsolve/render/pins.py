"""The lock as pip and conda read it."""

import json
import re
from urllib.parse import quote

import msgspec

from envsolve.index.addresses import find_links, torch_index
from envsolve.lock import CondaPackage, Lock, Package
from envsolve.render.text import MARK, header, slug
from envsolve.runtime.requirements import build_order, requirement_lines

GIT_REQUIREMENTS = "requirements-git.txt"


def public_url(url: str) -> str:
    """Without credentials, and without any character that would end it in a requirements file."""
    return quote(re.sub(r"^(https?://)[^/]*@", r"\1", url), safe="/:@%+~=[]")


def _pages(lock: Lock) -> dict[str, str]:
    sources = {package.source for package in lock.packages} - {"pypi", "git"}
    return {each: public_url(find_links(each)) for each in sorted(sources) if not each.startswith("pytorch/")}


def addresses_json(lock: Lock) -> str:
    from_pytorch = any(package.source.startswith("pytorch/") for package in lock.packages)
    index = public_url(torch_index()) if from_pytorch else ""
    return json.dumps({"comment": MARK, "torch_index": index, "pages": _pages(lock)}, indent=2) + "\n"


def git_requirement(package: Package) -> str:
    assert package.git
    subdirectory = f"#subdirectory={quote(package.git.subdirectory)}" if package.git.subdirectory else ""
    return f"git+{public_url(package.git.url)}@{package.git.ref}{subdirectory}"


def requirements_txt(lock: Lock) -> str:
    files = [msgspec.to_builtins(package) for package in lock.packages if not package.git]
    lines = [
        f"# For Python {lock.python} on {lock.target.platform}: pip install --no-deps -r requirements.txt"
    ]
    if lock.edits or lock.extensions or not all(package.is_wheel for package in lock.packages):
        lines.append("# The install script also makes the edits and the builds that this lock needs.")
    lines += requirement_lines(files, public_url(torch_index()), _pages(lock))
    return header(lock) + "\n".join(lines) + "\n"


def git_requirements_txt(lock: Lock) -> str:
    """Apart from the rest, since pip can't check a hash for these and wants one for all or for none."""
    packages = {package.name: package for package in lock.packages}
    ordered = [packages[each["name"]] for each in build_order(msgspec.to_builtins(packages))]
    lines = [f"# After requirements.txt: pip install --no-deps --no-build-isolation -r {GIT_REQUIREMENTS}"]
    lines += [f"{package.name} @ {git_requirement(package)}" for package in ordered if package.git]
    return header(lock) + "\n".join(lines) + "\n"


def environment_yml(lock: Lock) -> str:
    pins = [f"{package.name}={package.version}={package.build}" for package in lock.conda]
    if not any(package.name == "pip" for package in lock.conda):
        pins.append("pip")
    lines = [f'name: "{slug(lock.project.name)}"', "channels:", "  - conda-forge", "  - nodefaults"]
    lines += ["dependencies:", *(f"  - {pin}" for pin in pins), "  - pip:", "      - -r requirements.txt"]
    return header(lock) + "\n".join(lines) + "\n"


def conda_txt(lock: Lock) -> str:
    """An explicit list without the channel's address, which the install script puts in front."""
    lines = [f"{each.subdir}/{each.filename}#{each.sha256}\n" for each in in_link_order(lock)]
    return f"# {MARK}.\n" + "".join(lines)


def in_link_order(lock: Lock) -> list[CondaPackage]:
    """An explicit list is linked as it is written, so each package follows those that it depends on."""
    waiting = {package.name: package for package in lock.conda}
    ordered = []

    def visit(name: str) -> None:
        if package := waiting.pop(name, None):
            for dependency in package.depends:
                visit(re.split(r"[ <>=!~\[]", dependency)[0])
            ordered.append(package)

    for name in ["python", *sorted(waiting)]:
        visit(name)
    return ordered
