"""The verdict comes first, and neither remedies nor a hopeless conflict take long."""

from datetime import date

import pytest
from frozen_index import TODAY, FrozenConda, FrozenIndex
from msgspec.structs import replace

from envsolve import api
from envsolve.records.constraint import Cause, Constraint, Strength
from envsolve.solve import policy, solver
from envsolve.solve.hopeless import Hopeless
from envsolve.solve.inputs.request import Request
from envsolve.solve.report import retries
from envsolve.solve.resolve.candidates import Requirement
from envsolve.solve.resolve.conflicts import Conflict
from envsolve.solve.resolve.relax import resolve_relaxing
from envsolve.solve.resolve.resolution import Resolution
from envsolve.solve.stack.attempts import Planner


def request_for(root, **options):
    profile = replace(api.scan(root), code_date=date(2021, 3, 1))
    return Request(
        profile, api.target(["3090"], None, "linux-64"), api.Options(torch_from="pypi", **options), TODAY
    )


@pytest.mark.parametrize(("seconds", "has_remedy"), [(60, True), (-1, False)])
def test_the_verdict_precedes_the_remedies_which_have_a_budget(make_repo, monkeypatch, seconds, has_remedy):
    monkeypatch.setattr(retries, "REMEDY_SECONDS", seconds)
    request, told = request_for(make_repo({"train.py": "import torch\n"}), torch="<1.2"), []
    with pytest.raises(api.NoEnvironment) as refusal:
        solver.solve(request, FrozenIndex({}), FrozenConda(), progress=told.append, on_refused=told.append)
    verdict = next(each for each in told if isinstance(each, api.NoEnvironment))
    assert str(refusal.value).startswith(str(verdict)) and bool(refusal.value.retries) == has_remedy
    assert "other flags are being tried" in told[told.index(verdict) + 1]


def test_torch_is_announced_before_the_checks(make_repo):
    drafts, request = [], request_for(make_repo({"train.py": "import torch\n"}))
    lock = solver.solve(request, FrozenIndex({}), FrozenConda(), on_resolved=drafts.append)
    (torch,) = (package for package in lock.packages if package.name == "torch")
    assert drafts[-1].wheels[0].sha256 == torch.sha256 and lock.python.startswith(drafts[-1].python)


def test_no_pin_is_tried_against_a_conflict_that_outlasts_them_all():
    hard = Constraint("aa", "", Strength.HARD, Cause("flag"), "install")
    pins, tried = [replace(hard, specifier=f"=={n}", strength=Strength.PIN) for n in range(9)], []

    def resolve(constraints):
        tried.append(constraints)
        raise Conflict([Requirement(hard)], {"aa": 1}, policy.BACKTRACKS)

    with pytest.raises(Conflict):
        resolve_relaxing([hard, *pins], {}, resolve)
    assert tried == [[hard, *pins], [hard]]


@pytest.mark.parametrize("at_fault", [0, -1])
def test_a_slow_conflict_costs_few_trials_and_only_the_constraint_at_fault(at_fault):
    hard = Constraint("aa", "", Strength.HARD, Cause("flag"), "install")
    soft = [replace(hard, specifier=f"!={n}", strength=Strength.PIN) for n in range(9)]
    soft, tried = [*soft, replace(hard, specifier="<1", strength=Strength.INFERRED)], []

    def resolve(constraints):
        tried.append(constraints)
        if soft[at_fault] in constraints:
            raise Conflict([Requirement(hard)], {"aa": 1}, policy.BACKTRACKS)
        return Resolution({}, {}, {}, {}, {})

    assert list(resolve_relaxing([hard, *soft], {}, resolve)[1]) == [soft[at_fault]]
    assert len(tried) == 4


def test_a_conflict_that_used_up_the_backtracks_is_not_searched_again(make_repo, monkeypatch):
    def releases(name, needs):
        entry = {"requires": [needs], "files": {f"{name}/__init__.py": ""}}
        return {str(n): {"date": date(2020, 6, n), **entry} for n in range(1, 9)}

    world = {
        "aa": releases("aa", "cc<2"),
        "bb": releases("bb", "cc>=2"),
        "cc": releases("cc", "dd"),
        "dd": {"1": date(2020, 1, 1)},
    }
    request = request_for(
        make_repo({"train.py": "import aa, bb\n", "requirements.txt": "aa\nbb\n"}), python="3.8"
    )
    monkeypatch.setattr(policy, "BACKTRACKS", policy.Limit(2, "backtracks"))
    hopeless, resolutions = Hopeless(), []
    for _ in range(2):
        resolutions.append([])
        with pytest.raises(api.NoEnvironment, match="2 backtracks"):
            solver._search(
                Planner(request, FrozenIndex(world), FrozenConda(), print), hopeless, resolutions[-1].append
            )
    assert resolutions[0] and not resolutions[1]


def test_a_python_that_lost_is_not_resolved_again_in_the_next_round(make_repo, monkeypatch):
    day = date(2020, 1, 1)
    world = {"aa": {"1": {"date": day, "requires": ["cc>=2"]}}, "cc": {"1": day, "2": day}}
    request = request_for(make_repo({"train.py": "import aa, cc\n", "requirements.txt": "aa\ncc==1\n"}))
    lesson, rounds = Constraint("cc", "<3", Strength.INFERRED, Cause("flag")), [set()]
    monkeypatch.setattr(solver, "run_checks", lambda outcome, learned: [] if learned else [lesson])

    def note(doing):
        if doing.startswith("reading"):
            rounds.append(set())
        else:
            rounds[-1].add(doing.partition(",")[0])

    solver.solve(request, FrozenIndex(world), FrozenConda(), progress=note)
    assert len(rounds[0]) > 1 and len(rounds[1]) == 1
