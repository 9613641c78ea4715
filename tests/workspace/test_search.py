"""`--fix` on failures that no signature knows."""

import signal
from datetime import date
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from envsolve.lock import Gap, Lock, Package
from envsolve.records.target import Target
from envsolve.rehearsal.events import Frame, Raised
from envsolve.rehearsal.verdict import Verdict
from envsolve.repair import suspects
from envsolve.repair.release_order import pivot, probes
from envsolve.repair.releases import Releases
from envsolve.repair.trial_program import moved_lines
from envsolve.repair.trials import Trial
from envsolve.workspace.workspace import Workspace

OLD = "def names(): return ['a_b']\ndef rows(): return [1]"
NEW = "def names(): return [b'a_b']\ndef rows(): return [0]"


def releases(texts):
    """A month apart, and all older than the repo."""
    dated = enumerate(texts.items(), 1)
    return {
        "store": {v: {"date": date(2020, n, 1), "files": {"store/__init__.py": t}} for n, (v, t) in dated}
    }


@pytest.fixture
def clone(clone):
    return lambda files, packages: clone({"requirements.txt": "store"} | files, packages)


def trials(ran):
    return [line.removeprefix("Trying ") for line in ran.stderr.splitlines() if line.startswith("Trying ")]


def test_it_finds_the_release_that_works_and_records_the_true_bound(clone, first_flags):
    texts = dict.fromkeys(["1.0", "1.1", "2.0", "2.1.0"], OLD) | dict.fromkeys(["2.1.1", "2.2", "2.3"], NEW)
    repo = clone(
        {"train.py": "import store\nname = store.names()[0]\nprint(name.split('_'))"}, releases(texts)
    )
    ran = repo.envsolve("run", *first_flags, "--fix", "train.py")
    assert (ran.stdout, repo.pins["store"]) == ("['a', 'b']\n", "2.1.0")
    bound = '"store<2.1.1", # --fix: 2.1.1 gives TypeError at train.py:3; 2.1.0 doesn\'t'
    assert bound in repo.settings.read_text()
    assert len(trials(ran)) <= 5


def test_a_nearer_release_that_fails_later_or_exits_does_not_replace_one_that_passes(clone, first_flags):
    fails_later, exits = OLD.replace("['a_b']", "[]"), OLD.replace("return [1]", "raise SystemExit(1)")
    texts = {"1.0": OLD, "2.0.0": fails_later, "2.0.1": exits, "2.0.2": NEW}
    repo = clone({"train.py": "import store\n1 / store.rows()[0]\nstore.names()[0]"}, releases(texts))
    ran = repo.envsolve("rehearse", *first_flags, "--fix", "train.py")
    assert trials(ran)[1:] == ["store 2.0.0: it gets further", "store 2.0.1: no further (It exited 1.)"]
    assert '"store<2.0.0"' in repo.settings.read_text()


def test_it_looks_forward_too_and_a_package_s_missing_file_is_no_missing_data(clone, first_flags):
    files = {"train.py": "import store\nstore.names()", "requirements.txt": "store==1.0"}
    unpackaged = "def names(): return open(__path__[0] + '/names.txt')"
    repo = clone(files, releases({"1.0": unpackaged, "1.1": OLD, "1.2": OLD}))
    repo.envsolve("rehearse", *first_flags, "--fix", "train.py")
    assert (repo.pins["store"], '"store>=1.1"' in repo.settings.read_text()) == ("1.1", True)


def test_the_bound_goes_to_the_package_that_mends_it_and_not_to_one_that_moves_it(clone, first_flags):
    # The probes of store pass over 1.1, and only the older base takes it there.
    packages = releases({"1.0": NEW, "1.1": OLD, "1.2": NEW, "1.3": NEW, "1.4": NEW})
    base = {"date": date(2020, 1, 1), "files": {"base/__init__.py": "one = 1"}}
    packages["base"] = {"1.0": base | {"requires": ["store==1.1"]}, "2.0": base}
    files = {
        "train.py": "import base, store\nstore.rows()[0] ** -base.one",
        "requirements.txt": "store\nbase",
    }
    repo = clone(files, packages)
    ran = repo.envsolve("rehearse", *first_flags, "--fix", "train.py")
    assert "base 1.0: it passes" in trials(ran)
    assert (repo.pins["store"], repo.pins["base"]) == ("1.1", "2.0")


def test_an_older_release_is_tried_beside_the_dependencies_of_its_day(clone, first_flags):
    def wheel(month, name, text, **more):
        return {"date": date(2020, month, 1), "files": {f"{name}/__init__.py": text}, **more}

    packages = {
        "base": {"1.0": wheel(1, "base", "SIZES = [1]"), "2.0": wheel(3, "base", "SIZES = []")},
        "store": {
            "1.0": wheel(2, "store", f"import base\nbase.SIZES[0]\n{OLD}", requires=["base"]),
            "2.0": wheel(4, "store", NEW, requires=["base"]),
        },
    }
    repo = clone({"train.py": "import store\n1 / store.rows()[0]"}, packages)
    ran = repo.envsolve("rehearse", *first_flags, "--fix", "train.py")
    assert trials(ran)[1] == "store 1.0, base<2.0: it passes"
    assert '"base<2.0", # --fix: of the day of store 1.0' in repo.settings.read_text()


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("lib/python3.9/site-packages/store/io.py", ["store", "young", "python", "old"]),
        ("train.py", ["young", "store", "python", "old"]),
    ],
    ids=["a dependency that is newer than its user", "a value from afar"],
)
def test_suspects_that_the_failure_does_not_touch(serve, tmp_path, monkeypatch, file, expected):
    months = {"old": {"1.0": 1, "1.1": 2}, "store": {"1.0": 3}, "young": {"1.0": 1, "2.0": 4}}
    serve({name: {v: {"date": date(2020, n, 1)} for v, n in each.items()} for name, each in months.items()})
    monkeypatch.setattr(suspects, "modules_by_distribution", lambda _: {name: {name} for name in months})
    packages = [Package(name, max(each), "pypi") for name, each in months.items()]
    packages[1] = replace(packages[1], requires=("old", "young"))
    lock = Lock(
        project=None, target=Target(()), python="3.9.1", torch=None, packages=packages, imports=tuple(months)
    )
    failure = Raised("KeyError", "", (Frame(str(tmp_path / file), 1, "load"),))
    failed = Trial(lock, Verdict("failed", "", failure), "")
    assert suspects.suspects(failed, tmp_path, Releases(lock, None, offline=False)) == expected


@pytest.mark.parametrize(
    ("older", "work"),
    [("[]", "1 / row"), ("[None]", "try:\n        1 / row\n    except TypeError:\n        pass")],
    ids=["no work to do", "another exception, which is swallowed"],
)
def test_a_release_that_only_hides_the_failure_is_not_kept(clone, first_flags, older, work):
    code = f"import store\nfor row in store.rows():\n    {work}\n"
    repo = clone({"train.py": code}, releases({"1.0": f"def rows(): return {older}", "2.0": NEW}))
    ran = repo.envsolve("rehearse", *first_flags, "--fix", "train.py", status=1)
    assert trials(ran)[0] == "store 1.0: it never gets past the line that failed"
    assert (repo.pins["store"], repo.settings.exists()) == ("2.0", False)


def test_a_missing_package_that_a_gap_names_starts_no_search(clone, first_flags):
    repo = clone({"train.py": "import store\nimport unheard_of"}, releases({"1.0": OLD, "2.0": NEW}))
    ran = repo.envsolve("rehearse", *first_flags, "--fix", "train.py", status=1)
    assert not trials(ran) and "This is a gap of the lock" in ran.stderr


def test_a_plain_bug_changes_nothing(clone, first_flags):
    repo = clone({"train.py": "import store\nstore.rows()[5]"}, releases({"1.0": OLD, "2.0": NEW}))
    repo.envsolve("run", *first_flags, "train.py", status=1)
    before = repo.lock_file.read_bytes()
    ran = repo.envsolve("rehearse", "--fix", "train.py", status=1)
    assert trials(ran)[0] == "store 1.0: the same failure"
    assert "Nothing that was tried gets further: store 1.0" in ran.stderr
    assert "the same failure, so look for a bug" in ran.stderr
    assert (repo.lock_file.read_bytes(), repo.settings.exists()) == (before, False)
    assert (
        repo.envsolve("run", "--frozen", "python", "-c", "import store; print(store.rows())").stdout
        == "[0]\n"
    )


@pytest.mark.parametrize(
    ("subject", "rest", "newer", "kept"),
    [
        ("store", "", NEW, "1.0"),
        ("store", "", OLD, "3.0"),
        ("store", "1 / 0", NEW, "2.0"),
        ("torch", "", NEW, "2.0"),
    ],
    ids=["nothing else works", "another change has no gap", "the job fails later", "torch lacks the card"],
)
def test_a_change_that_opens_a_gap_is_a_last_resort(
    clone, first_flags, cli, monkeypatch, subject, rest, newer, kept
):
    files = {"train.py": f"import store\n1 / store.rows()[0]\n{rest}", "requirements.txt": "store==2.0"}
    repo = clone(files, releases({"1.0": OLD, "2.0": NEW, "3.0": newer}))
    solve, gap = Workspace.solve, Gap(subject, "gpu", "train.py:1", "It has no kernels for the card.", "")

    def solve_with_a_gap(*arguments):
        lock = solve(*arguments)
        is_old = any((each.name, each.version) == ("store", "1.0") for each in lock.packages)
        return replace(lock, gaps=(gap,)) if is_old else lock

    monkeypatch.setattr(Workspace, "solve", solve_with_a_gap)
    ran = cli("rehearse", *first_flags, "--fix", "train.py")
    assert trials(SimpleNamespace(stderr=ran.err))[0] == f"store 1.0: that would leave a gap, {subject}"
    assert (ran.status, repo.pins["store"]) == (int(kept == "2.0"), kept)
    assert ("That leaves a gap, store: It has no kernels" in ran.err) == (kept == "1.0")


def test_ctrl_c_keeps_what_was_proved(clone, first_flags):
    texts = {"1.0": OLD, "2.0": "import time; time.sleep(100)", "2.1": NEW}
    repo = clone({"train.py": "import store\n1 / store.rows()[0]"}, releases(texts))
    fixing = repo.start(
        *("rehearse", *first_flags, "--fix", "train.py"),
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    next(line for line in fixing.stderr if "store 1.0: it passes" in line)
    fixing.send_signal(signal.SIGINT)
    fixing.communicate(timeout=60)
    assert (fixing.returncode in (130, -signal.SIGINT), repo.pins["store"]) == (True, "1.0")
    assert '"store==1.0", # --fix: 2.1 gives ZeroDivisionError' in repo.settings.read_text()


def test_probes_cross_a_recent_major_release_first_and_then_double():
    versions = [f"{major}.{minor}.{patch}" for major in (1, 2) for minor in range(6) for patch in (0, 1)]
    assert probes(versions, "2.3.0") == [
        "1.5.1",
        "2.2.1",
        "2.4.1",
        "2.5.1",
        "2.1.1",
        "1.1.1",
        "1.0.1",
        "2.3.1",
    ]


def test_a_major_release_of_long_ago_is_crossed_late():
    assert probes(["0.9", *(f"1.{minor}" for minor in range(12))], "1.11")[:2] == ["1.10", "1.9"]


@pytest.mark.parametrize(
    ("between", "ends", "expected"),
    [
        (["2.0.0", "2.0.1", "2.1.0", "2.1.1", "2.2.0", "2.2.1", "2.3.0"], ("1.5.3", "2.3.3"), "2.0.0"),
        (["2.0.1", "2.1.0", "2.1.1", "2.2.0", "2.2.1", "2.3.0"], ("2.0.0", "2.3.3"), "2.1.1"),
        (["2.1.0", "2.1.1", "2.1.2"], ("2.1.3", "2.0.3"), "2.1.0"),
        (["2.0.1", "2.0.2", "2.0.3"], ("2.0.0", "2.0.4"), "2.0.2"),
    ],
)
def test_narrowing_finds_the_series_and_then_the_release(between, ends, expected):
    assert pivot(between, ends) == expected


def test_the_watched_line_follows_an_edit():
    before, after = [b"import a", b"x[i]", b"end"], [b"import a", b"helper", b"", b"at(x)[i]", b"end"]
    assert [moved_lines(before, after, line, line) for line in (1, 2, 3)] == [(1, 1), (2, 4), (5, 5)]
