"""What the watcher sees, and the verdict on it. These jobs need no framework."""

import sys

import pytest

from envsolve.records.target import Gpu
from envsolve.rehearsal import events
from envsolve.rehearsal.runner import Limits, Setup
from envsolve.rehearsal.verdict import judge

WORK = "import multiprocessing, os, subprocess, sys, threading\ndef work():\n    {}\n"
IN_A_PROCESS = "worker = multiprocessing.Process(target=work); worker.start()\n"


@pytest.fixture
def job(rehearse, make_repo):
    def run(code, setup=None, **files):
        root = make_repo({"train.py": code, **{f"{name}.py": text for name, text in files.items()}})
        rehearsal, printed = rehearse([sys.executable, "train.py"], root, setup)
        return rehearsal, judge(rehearsal), printed

    return run


def test_an_exception_comes_as_a_record(job, tmp_path):
    code = "try:\n    import yaml_fast\nexcept ImportError:\n    pass\ndef load():\n    [].keys()\nload()\n"
    rehearsal, verdict, _ = job(code)
    file = str(tmp_path / "repo/train.py")
    assert (verdict.word, verdict.failure.type, verdict.failure.object_type) == (
        "failed",
        "AttributeError",
        "builtins.list",
    )
    assert verdict.failure.frames == ((file, 7, "<module>"), (file, 6, "load"))
    assert ("yaml_fast", ((file, 2, "<module>"),)) in [
        (e.module, e.frames) for e in rehearsal.sent(events.ImportFailed)
    ]


@pytest.mark.parametrize(
    ("source", "lines"), [(" from error", [6, 3, 1]), ("", [6, 5]), (" from None", [6, 5])]
)
def test_a_wrapped_failure_is_placed_where_it_began(job, source, lines):
    code = (
        "def make():\n    try: import model\n    except Exception as error:\n        raise ImportError('no')"
    )
    verdict = job(f"\n{code}{source}\nmake()\n", model="[].keys()\n")[1]
    assert (verdict.failure.type, [frame.line for frame in verdict.failure.frames]) == ("ImportError", lines)


def test_an_install_that_outlasts_its_time_has_a_verdict(job):
    rehearsal, verdict, _ = job("import time; time.sleep(60)", Setup(Limits(steps=2), seconds_to_begin=0.1))
    assert rehearsal.ended.by == "seconds" and "no optimizer steps" in verdict.why


@pytest.mark.parametrize(
    ("body", "start", "cause"),
    [
        ("{}['key']", IN_A_PROCESS, "KeyError"),
        ("os.kill(os.getpid(), 9)", IN_A_PROCESS, "was killed"),
        ("os._exit(3)", IN_A_PROCESS, "exited 3"),
        ("{}['key']", "threading.Thread(target=work).start()", "KeyError"),
        ("subprocess.run([sys.executable, 'other.py'])", "work()", "ZeroDivisionError"),
        ("subprocess.run([sys.executable, 'crash.py'])", "work()", "Segmentation fault"),
    ],
)
def test_a_worker_s_death_fails_a_command_that_exits_0(job, body, start, cause):
    _, verdict, _ = job(WORK.format(body) + start, other="1 / 0", crash="import ctypes; ctypes.string_at(0)")
    assert verdict.word == "failed"
    assert cause in verdict.why and "exited 0 all the same" in verdict.why


@pytest.mark.parametrize(
    ("body", "start"),
    [
        ("import time; time.sleep(60)", IN_A_PROCESS + "worker.kill(); worker.join()"),
        ("pass", "with multiprocessing.Pool(2) as pool: pool.map(abs, [1])"),
        ("subprocess.run([sys.executable, '-c', 'import absent'])", "work()"),
    ],
    ids=["ended by its parent", "a pool", "a probe"],
)
def test_what_ends_as_intended_is_no_death(job, body, start):
    assert job(WORK.format(body) + start)[1].word == "passed"


@pytest.mark.parametrize(
    "code",
    [
        "import sys\nsys.excepthook = print\n{}['key']",
        "import sys\ntry:\n    {}['key']\nexcept KeyError:\n    sys.exit(1)",
    ],
)
def test_a_job_s_own_handler_hides_nothing(job, code):
    assert str(job(code)[1].failure) == "KeyError: 'key'"


@pytest.mark.parametrize(
    ("code", "word"),
    [
        ("open('data/train.bin')", "stopped"),
        (
            "import urllib.error\ntry: raise urllib.error.URLError('x')\nexcept OSError: raise ValueError",
            "stopped",
        ),
        ("raise RuntimeError('Found no NVIDIA driver on your system')", "stopped"),
        ("import subprocess; subprocess.run(['absent-program'])", "failed"),
    ],
)
def test_what_only_the_data_or_a_card_can_give_stops_it(job, code, word):
    assert job(code, Setup(Limits(), (Gpu("A100", "8.0"),)))[1].word == word


def test_a_framework_on_the_cpu_is_not_blamed_for_missing_its_card(job):
    setup = Setup(Limits(), (Gpu("A100", "8.0"),))
    codes = ("import jax\ngpus = []\ngpus[0]", "import jax\nrows = []\nrows[0]")
    assert [job(code, setup, jax="")[1].word for code in codes] == ["stopped", "failed"]


def test_a_job_that_never_used_the_card_is_told_so(job):
    _, verdict, _ = job("print(1)", Setup(Limits(), (Gpu("A100", "8.0"),)))
    assert verdict.not_tried == ("the simulated card (the job put nothing on it)",)


def test_trackers_are_offline_whatever_the_job_asks(job):
    code = "import os, wandb\nprint(os.environ['WANDB_MODE'], wandb.init(mode='online'))"
    assert job(code, wandb="def init(mode): return mode")[2] == "offline offline\n"
