"""What holds of every lock, checked without the solver's code."""

from datetime import date, timedelta

from frozen_index import ALL_PYTHONS, TODAY, FrozenConda, FrozenIndex
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import parse_wheel_filename
from packaging.version import Version

from envsolve import api
from envsolve.lock import file as lockfile
from envsolve.records.constraint import Cause, Constraint, Strength
from envsolve.records.profile import Declared, Import, Origin, Project
from envsolve.solve.inputs.request import Request
from envsolve.solve.solver import solve

NAMES = ["aa", "bb", "cc", "dd"]
DRIVERS = ["418.39", "440.33", "470.82.01", "525.60.13", "570.124.06", "580.95.05"]
specifiers = st.builds("{}{}".format, st.sampled_from(["==", ">=", "<", "!="]), st.integers(1, 3)) | st.just(
    ""
)
days = st.integers(0, 2800).map(lambda number: date(2018, 1, 1) + timedelta(days=number))


@st.composite
def worlds(draw):
    world = {}
    for position, name in enumerate(NAMES):
        world[name] = {}
        for version, day in enumerate(sorted(draw(st.lists(days, min_size=1, max_size=3))), 1):
            needs = draw(
                st.lists(st.sampled_from([*NAMES[position + 1 :], "numpy"]), max_size=2, unique=True)
            )
            entry = {"date": day, "requires": [each + draw(specifiers) * (each != "numpy") for each in needs]}
            if draw(st.booleans()):
                first = draw(st.integers(0, 4))
                entry["wheels"] = ALL_PYTHONS[first : first + 5]
            world[name][str(version)] = entry
    return world


@st.composite
def requests(draw):
    listed = draw(st.lists(st.sampled_from(NAMES), unique=True))
    declared = tuple(Declared(name, draw(specifiers), Origin("requirements.txt", 1)) for name in listed)
    imports = tuple(Import(name, (Origin("train.py", 1),)) for name in ("torch", "torchvision"))
    profile = api.Profile(Project("made-up"), draw(days), declared=declared, imports=imports)
    cards = draw(
        st.lists(
            st.sampled_from(["1080ti", "2080ti", "3090", "4090", "h100", "5090"]), min_size=1, max_size=2
        )
    )
    target = api.target(cards, draw(st.none() | st.sampled_from(DRIVERS)), "linux-64")
    extra = tuple(name + draw(specifiers) for name in draw(st.lists(st.sampled_from(NAMES), max_size=1)))
    return Request(profile, target, api.Options(torch_from="pypi", extra=extra), TODAY)


def locked(request, world):
    try:
        return solve(request, FrozenIndex(world), FrozenConda())
    except api.NoEnvironment:
        return None


@given(requests(), worlds())
def test_a_lock_meets_every_hard_constraint(request, world):
    index = FrozenIndex(world)
    try:
        lock = solve(request, index, FrozenConda())
    except api.NoEnvironment as failure:
        assert failure.causes and failure.remedies
        return
    versions = {package.name: package.version for package in lock.packages}
    python = "cp" + "".join(lock.python.split(".")[:2])
    for package in lock.packages:
        assert {tag.interpreter for tag in parse_wheel_filename(package.filename)[3]} & {python, "py3"}
        for needed in map(Requirement, index.entries[package.filename][1].get("requires", ())):
            assert versions[needed.name] in needed.specifier
    for asked in map(Requirement, request.options.extra):
        assert versions[asked.name] in asked.specifier
    for pin in request.profile.declared:
        met = pin.name in versions and versions[pin.name] in SpecifierSet(pin.specifier)
        assert met != (pin.name + pin.specifier in lock.relaxed)
    for gpu in request.target.gpus:
        major, minor = map(int, gpu.cc.split("."))
        assert any(int(code) // 10 == major and int(code) % 10 <= minor for code in lock.torch.sass)
    if request.target.driver:
        assert Version(request.target.driver) >= Version(lock.min_driver)
    assert Version(lock.torch.version) >= Version("2.3") or Version(versions["numpy"]) < Version("2")
    assert lockfile.loads(lockfile.dumps(lock)) == lock


@settings(max_examples=30)
@given(requests(), worlds())
def test_the_order_of_inputs_does_not_matter(request, world):
    profile = request.profile
    backwards = replace(profile, declared=profile.declared[::-1], imports=profile.imports[::-1])
    assert locked(replace(request, profile=backwards), dict(reversed(world.items()))) == locked(
        request, world
    )


@settings(max_examples=30)
@given(requests(), worlds(), st.lists(st.sampled_from(DRIVERS), min_size=2, max_size=2, unique=True))
def test_a_newer_driver_never_removes_a_solution(request, world, drivers):
    older, newer = (replace(request, target=replace(request.target, driver=each)) for each in sorted(drivers))
    assert locked(newer, world) or not locked(older, world)


@settings(max_examples=30)
@given(requests(), worlds())
def test_locking_again_changes_nothing(request, world):
    lock = locked(request, world)
    assert locked(replace(request, previous=lock), world) == lock


def test_a_release_candidate_lacks_what_its_release_does():
    lost = Constraint("aa", ">=2.16", Strength.HARD, Cause("flag"), excludes=True)
    assert [lost.admits(version) for version in ("2.15.1", "2.15rc1", "2.16.0rc0")] == [True, True, False]
