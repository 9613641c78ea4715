"""Turn a package's snapshots into its table: only what some release provably lacks."""

import json
import multiprocessing
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import msgspec
from msgspec import Struct
from packaging.version import Version

Verdict = bool | None  # None: the release gave no proof either way
Signature = tuple[frozenset[str], bool, tuple[str, ...]]  # keywords, refuses others, wrappers in front

# Decorators that pass keywords on untouched. Any other might take some of its own.
TRANSPARENT = re.compile(
    r"overrides\.py:|<__array_function__ internals>:|_param_validation\.py:wrapper|validation\.py:inner_f"
    r"|(grad_mode|_contextlib)\.py:decorate_context|contextlib\.py:(helper|inner)"
)
# torch keeps removed functions, and the Tensor methods that call them, only to raise an error.
TOMBSTONES = "torch._linalg_utils"
# Older than any measured release, in a module whose name was taken again later, with a range of its own.
OLDER_NAMES = ("torch.utils.serialization.load_lua",)
INCLUDE_ROOT = re.compile(r"torch/(lib/)?include/(torch/csrc/api/include/(?=torch/))?")
# Others (pybind11, fmt, protobuf) may as well come from the system. Per-operator internals are left out.
OWN_HEADER = re.compile(r"(ATen|c10|caffe2|torch|TH\w*)/(?!ops/.*_(native|ops|dispatch|meta)\.h)")


class Member(Struct, frozen=True):
    module: str = ""  # when it is one of the package's modules
    home: str = ""  # the module that defines this class or function
    signature: Signature | None = None
    class_id: str = msgspec.field(default="", name="class")


PLAIN = Member()


class Module(Struct, frozen=True):
    members: dict[str, Member]
    exported: frozenset[str]
    possible: frozenset[str]  # not there, but bound on some path of its code
    closed: bool  # false when it answers to any name


class Class(Struct, frozen=True):
    names: frozenset[str]
    own: frozenset[str]  # not inherited from a public class
    closed: bool
    signatures: dict[str, Signature | None]


class Snapshot(Struct, frozen=True):
    version: str
    importable: frozenset[str]
    modules: dict[str, Module]
    classes: dict[str, Class]
    trials: dict[str, bool]
    failed: dict[str, str]  # modules that didn't import; one that isn't importable does nothing but raise
    headers: tuple[str, ...] = ()

    def member(self, path: str) -> Member:
        scope, _, name = path.rpartition(".")
        module = self.modules.get(scope) or (self.modules.get(self.member(scope).module) if scope else None)
        return module.members.get(name, PLAIN) if module else PLAIN

    def has(self, scope: str, name: str) -> Verdict:
        """Whether `scope`, if it exists, holds `name`. A path can be both a module and a class."""
        if f"{scope}.{name}" in self.importable:
            return True
        if scope == "torch.multiprocessing" and name in multiprocessing.__all__:
            return None  # taken from the standard library, so it goes by the Python
        if scope in ("torch", "torch.Tensor") and self.member(f"torch.{name}").home == TOMBSTONES:
            return False
        target = self.member(scope)
        verdicts: list[Verdict] = []
        for path in {scope if scope in self.importable else "", target.module} - {""}:
            module = self.modules.get(path)
            if f"{path}.{name}" in self.importable or (module and name in module.members):
                return True
            verdicts.append(False if module and module.closed and name not in module.possible else None)
        if cls := self.classes.get(target.class_id):
            if name in cls.names:
                return True
            verdicts.append(False if cls.closed else None)
        return False if verdicts and None not in verdicts else None

    def signature(self, scope: str, name: str) -> Signature | None:
        cls = self.classes.get(self.member(scope).class_id)
        return cls.signatures.get(name) if cls else self.member(f"{scope}.{name}").signature

    def takes(self, scope: str, name: str, keyword: str) -> Verdict:
        keywords, strict, wrappers = self.signature(scope, name) or (frozenset(), False, ())
        if keyword in keywords:
            return True
        if strict and all(map(TRANSPARENT.match, wrappers)):
            return False
        return self.trials.get(f"{scope}.{name}({keyword})")

    def listing(self) -> Iterator[tuple[str, str, bool]]:
        """(scope, name, whether people reach it by this path, so that its keywords and members matter)."""
        packages = {path.rpartition(".")[0] for path in self.importable}
        for path in self.importable:
            if "." in path and path.rpartition(".")[0] in self.modules and ".tests" not in path:
                yield *path.rsplit(".", 1), False
        for path, module in self.modules.items():
            for name, member in module.members.items():
                if name.startswith("__"):
                    continue
                usual = path in packages or member.home == path or name in module.exported
                usual = usual and not name.startswith("_") and "._" not in path
                yield path, name, usual or member.home == path == "torch"
                if usual and member.class_id:
                    for attribute in self.classes[member.class_id].own:
                        yield f"{path}.{name}", attribute, not attribute.startswith("_")
                elif path in packages and f"{path}.{name}" not in self.importable:
                    # A submodule under another name, such as numpy.emath.
                    alias = self.modules.get(member.module)
                    yield from (
                        (f"{path}.{name}", inner, False) for inner in (alias.exported if alias else ())
                    )


def absences(verdicts: Sequence[Verdict]) -> tuple[bool, ...]:
    """Which releases lack it. A silent one does only beyond one that does, with no sighting past it."""
    seen = [index for index, verdict in enumerate(verdicts) if verdict]
    if not seen:
        return (False,) * len(verdicts)
    lacking = [index for index, verdict in enumerate(verdicts) if verdict is False]
    before = max((index for index in lacking if index < seen[0]), default=-1)
    after = min((index for index in lacking if index > seen[-1]), default=len(verdicts))
    return tuple(v is False or index < before or index > after for index, v in enumerate(verdicts))


def specifier(absent: Sequence[bool], series: Sequence[str]) -> str:
    if all(absent):
        return f"<{series[0]}"
    first, last = absent.index(False), len(absent) - absent[::-1].index(False)
    clauses = [f">={series[first]}"] if first else []
    clauses += [f"!={series[index]}.*" for index in range(first, last) if absent[index]]
    clauses += [f"<{series[last]}"] if last < len(series) else []
    return ",".join(clauses)


def name_entries(snapshots: Sequence[Snapshot]) -> Iterator[tuple[str, str, tuple[bool, ...]]]:
    names: dict[tuple[str, str], bool] = defaultdict(bool)
    for snapshot in snapshots:
        for scope, name, usual in snapshot.listing():
            names[scope, name] |= usual
    nowhere = (False,) * len(snapshots)
    known: dict[str, tuple[bool, ...]] = {}

    def within(outer: tuple[bool, ...], judge: Callable[..., Verdict], *question: str) -> tuple[bool, ...]:
        verdicts = [False if gone else judge(s, *question) for s, gone in zip(snapshots, outer, strict=True)]
        return absences(verdicts) if any(verdicts) else outer

    def absence_of(path: str) -> tuple[bool, ...]:
        scope, _, name = path.rpartition(".")
        if path not in known:
            known[path] = within(absence_of(scope), Snapshot.has, scope, name) if scope else nowhere
        return known[path]

    for path in sorted(set(snapshots[0].failed).difference(*(s.importable for s in snapshots))):
        yield *path.rsplit(".", 1), (True,) * len(snapshots)  # removed before the oldest release

    for scope, name in (path.rsplit(".", 1) for path in OLDER_NAMES):
        there = [snapshot for snapshot in snapshots if scope in snapshot.importable]
        if there and all(snapshot.has(scope, name) is False for snapshot in there):
            yield scope, name, (True,) * len(snapshots)

    tried = defaultdict(set)
    for call in {call for snapshot in snapshots for call in snapshot.trials}:
        path, keyword = call.rstrip(")").split("(")
        tried[path].add(keyword)
    for (scope, name), usual in sorted(names.items()):
        absent = absence_of(f"{scope}.{name}")
        if absent != absence_of(scope):
            yield scope, name, absent
        if usual:
            signatures = filter(None, (snapshot.signature(scope, name) for snapshot in snapshots))
            keywords = tried[f"{scope}.{name}"].union(*(signature[0] for signature in signatures))
            for keyword in sorted(keywords - {"self", "cls"}):
                if (refused := within(absent, Snapshot.takes, scope, name, keyword)) != absent:
                    yield scope, f"{name}({keyword})", refused


def header_entries(snapshots: Sequence[Snapshot]) -> Iterator[tuple[str, str, tuple[bool, ...]]]:
    shipped = []
    for snapshot in snapshots:
        headers = {INCLUDE_ROOT.sub("", file, 1) for file in snapshot.headers if INCLUDE_ROOT.match(file)}
        headers = set(filter(OWN_HEADER.match, headers))
        # cpp_extension put these two folders themselves on the include path.
        shipped.append(headers | {name.split("/")[1] for name in headers if re.match("THC?/TH", name)})
    for header in sorted(set().union(*shipped)):
        absent = tuple(header not in headers for headers in shipped)
        if any(absent):
            folder, _, file = header.rpartition("/")
            yield folder, file, absent


def packed(entries: Iterable[tuple[str, str, tuple[bool, ...]]], series: Sequence[str]) -> str:
    """One scope a line, so that a new release makes a readable diff."""
    scopes: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for scope, member, absent in entries:
        scopes[scope][specifier(absent, series)].append(member)
    lines = [
        json.dumps(scope)
        + ":"
        + msgspec.json.encode({k: " ".join(v) for k, v in sorted(groups.items())}).decode()
        for scope, groups in sorted(scopes.items())
    ]
    return "{\n" + ",\n".join(lines) + "\n}" if lines else "{}"


def tabulate(distribution: str, documents: Iterable[bytes]) -> str:
    """The text of a table, from one snapshot a series, oldest first."""
    snapshots = [msgspec.json.decode(document, type=Snapshot) for document in documents]
    series = [f"{version.major}.{version.minor}" for version in (Version(s.version) for s in snapshots)]
    fields = {
        "source": json.dumps(
            f"PyPI's Linux x86_64 wheels of {distribution}, imported by tools/measure_api.py"
        ),
        "status": '"measured"',
        "releases": json.dumps([snapshot.version for snapshot in snapshots]),
        "names": packed(name_entries(snapshots), series),
        "headers": packed(header_entries(snapshots), series),
    }
    return "{\n" + ",\n".join(f'"{key}":{value}' for key, value in fields.items()) + "\n}\n"
