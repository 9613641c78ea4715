"""Measure which modules and names the standard library has in each Python, into constraints/python.yaml.

    python tools/measure_python.py PYTHON...

Give it Python 2.7 and every minor release from 3.6 on.
"""

import json
import subprocess
import sys
import textwrap
from pathlib import Path

OUTPUT = Path(__file__).resolve().parent.parent / "constraints" / "python.yaml"

# Runs on 2.7 too. Given names, it says which exist; given none, it lists what it finds.
PROBE = r"""
import importlib, json, os, pkgutil, sys, warnings
warnings.simplefilter("ignore")
home = os.path.dirname(os.__file__)
folders = [home] + [os.path.join(home, name) for name in ("lib-dynload", "lib-tk")]
modules = set(sys.builtin_module_names) | set(getattr(sys, "stdlib_module_names", ()))
modules |= set(module[1] for module in pkgutil.iter_modules(folders))
request = json.load(sys.stdin)
names, loaded = [], []
for name in request["modules"]:
    try:
        module = importlib.import_module(name)
    except ImportError:
        continue
    loaded.append(name)
    own = [member for member in dir(module) if not isinstance(getattr(module, member), type(sys))]
    wanted = request["names"].get(name) or getattr(module, "__all__", own)
    names += [name + "." + member for member in wanted if hasattr(module, member)]
version = "%d.%d.%d" % sys.version_info[:3]
json.dump({"version": version, "modules": sorted(modules), "loaded": loaded, "names": names}, sys.stdout)
"""

# Modules whose contents don't depend on how the interpreter was built.
LISTED = """abc argparse array ast asyncio base64 bisect cgi cmath codecs collections collections.abc
concurrent.futures configparser contextlib copy csv dataclasses datetime enum fnmatch fractions functools gc
gettext glob gzip heapq html importlib importlib.abc importlib.metadata importlib.resources importlib.util
inspect io itertools json locale logging math multiprocessing multiprocessing.shared_memory operator os.path
pathlib pickle pkgutil platform queue random re shlex shutil statistics string subprocess sys tarfile tempfile
textwrap threading time traceback types typing unittest urllib.parse urllib.request uuid warnings zipfile"""
# Compiled only where a library is at hand, or only on Windows: an absence says nothing about the release.
OPTIONAL = """msvcrt nt winreg winsound readline"""


def probe(python: str, modules: list[str], names: dict[str, list[str]]) -> dict:
    request = json.dumps({"modules": modules, "names": names})
    done = subprocess.run([python, "-E", "-S", "-c", PROBE], input=request, text=True, capture_output=True)
    done.check_returncode()
    return json.loads(done.stdout)


def public(names: list[str]) -> set[str]:
    return {name for name in names if not name.rpartition(".")[2].startswith(("_", "CLOCK_", "xx"))}


def block(key: str, names: set[str], indent: str = "") -> str:
    margin = indent + "  "
    text = textwrap.fill(" ".join(sorted(names)), 110, initial_indent=margin, subsequent_indent=margin)
    return f"{indent}{key}: >-\n{text}\n"


def main(pythons: list[str]) -> None:
    listings = {python: probe(python, LISTED.split(), {}) for python in pythons}
    pythons.sort(key=lambda python: [int(part) for part in listings[python]["version"].split(".")])
    old, *modern = pythons
    # A deprecated name may be served by a module's __getattr__, which dir() doesn't show.
    members: dict[str, list[str]] = {}
    for name in {name for python in modern for name in public(listings[python]["names"])}:
        module, _, member = name.rpartition(".")
        members.setdefault(module, []).append(member)
    has = {}
    for python in modern:
        found = probe(python, LISTED.split(), members)
        minor = found["version"].rpartition(".")[0]
        has[minor] = public([*found["modules"], *found["loaded"], *found["names"], *OPTIONAL.split()])
    minors = list(has)
    ranges: dict[str, str] = {}
    for name in sorted(set().union(*has.values())):
        present = [index for index, minor in enumerate(minors) if name in has[minor]]
        first, last = present[0], present[-1]
        limits = [f">={minors[first]}"] if first else []
        limits += [f"<{minors[last + 1]}"] if last + 1 < len(minors) else []
        if limits and ranges.get(name.rpartition(".")[0]) != ",".join(limits):
            ranges[name] = ",".join(limits)
    modules = {name for python in modern for name in listings[python]["modules"] if name.isidentifier()}
    modules -= {"test"}
    versions = ", ".join(listings[python]["version"] for python in pythons)
    text = "# Written by tools/measure_python.py. Each list is names separated by spaces.\n"
    text += f"source: the standard libraries of CPython {versions} on Linux\nstatus: measured\n"
    text += block("modules", modules)
    text += block("python2_modules", set(listings[old]["modules"]) - modules - {"test", "__main__"})
    text += "# Modules and names that only some releases from 3.6 on have.\nranges:\n"
    for specifier in sorted(set(ranges.values())):
        text += block(f'"{specifier}"', {name for name in ranges if ranges[name] == specifier}, "  ")
    OUTPUT.write_text(text)


if __name__ == "__main__":
    main(sys.argv[1:])
