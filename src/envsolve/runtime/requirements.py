"""Lines of a hashed requirements file, and the order of builds. The renderer uses these too."""

from typing import Dict, Iterable, List, Mapping, Optional, Set
from urllib.parse import quote

from .environment import Record, is_wheel


def torch_file_url(torch_index: str, source: str, filename: str) -> str:
    return "{}/{}/{}".format(torch_index.rstrip("/"), source.partition("/")[2], quote(filename))


def page_of(package: Record, torch_index: str, pages: Mapping[str, str]) -> Optional[str]:
    """The page that lists the package's file, unless an index or a direct address finds it."""
    kind, _, variant = package["source"].partition("/")
    if kind != "pytorch":
        return pages.get(package["source"])
    if "+" in package["version"]:
        return "{}/{}/{}/".format(torch_index.rstrip("/"), variant, package["name"])
    return None


def requirement_lines(packages: Iterable[Record], torch_index: str, pages: Mapping[str, str]) -> List[str]:
    options: Set[str] = set()
    lines = []
    for package in packages:
        name = package["name"]
        page = page_of(package, torch_index, pages)
        pin = "{}=={}".format(name, package["version"])
        if page:
            options.add("--find-links " + page)
        elif package["source"].startswith("pytorch/"):
            # With no local tag, PyPI's file of that version would pass for it.
            pin = "{} @ {}".format(name, torch_file_url(torch_index, package["source"], package["filename"]))
        if not is_wheel(package):
            options.add("--no-binary " + name)
        lines.append("{} --hash=sha256:{}".format(pin, package["sha256"]))
    return sorted(options) + lines


def needs(package: Record) -> List[str]:
    return [*package.get("build_requires", ()), *package.get("requires", ())]


def build_order(packages: Mapping[str, Record]) -> List[Record]:
    """What has to be built, each after all that it needs, through wheels too. Cycles are cut."""
    ordered: Dict[str, Record] = {}
    seen: Set[str] = set()

    def visit(name: str) -> None:
        if name in packages and name not in seen:
            seen.add(name)
            for needed in needs(packages[name]):
                visit(needed)
            ordered[name] = packages[name]

    for name in sorted(packages):
        visit(name)
    return [package for package in ordered.values() if not is_wheel(package)]
