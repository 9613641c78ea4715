"""What the lock and the packages' own releases add to a log."""

import re
from datetime import date

import pytest
from diagnose.test_messages import EXAMPLES, messages
from msgspec.structs import replace
from packaging.version import Version

from envsolve.audit.diagnose.diagnosis import diagnose, diagnose_with_index
from envsolve.audit.diagnose.finding import Setting
from envsolve.audit.diagnose.stack import Flags
from envsolve.facts.behaviour import behaviours
from envsolve.facts.signatures import ordinary_changes
from envsolve.lock import Gap, Lock, Package, Toolchain, Torch
from envsolve.lock import file as lockfile
from envsolve.records.profile import Project
from envsolve.records.target import Gpu, Target


def release(number, text):
    return {"date": date(2020, 1, 1 + number), "files": {"lib/__init__.py": text}}


OLD = "def legacy(): ...\nclass Trainer:\n    def __init__(self, gpus=0): ...\n    def tune(self): ...\n"
MIDDLE = "class Trainer:\n    def __init__(self): ...\n"
NEW = "def modern(): ...\nclass Trainer:\n    def __init__(self, devices=0): ...\n    def scale(self): ...\n"
WORLD = {
    "lib": {f"1.{n}": release(n, OLD if n < 5 else MIDDLE if n < 14 else NEW) for n in range(20)},
    "holder": {"1.0": {"date": date(2020, 1, 1), "files": {"holder/__init__.py": ""}}},
    "namesake": {"1.0": {"date": date(2020, 1, 1), "files": {"other/__init__.py": ""}}},
}


def lock_of(**versions):
    versions = {"torch": "2.8.0", "torchvision": "0.23.0", "numpy": "1.23.5"} | versions
    return Lock(
        project=Project("repo"),
        target=Target((Gpu("GeForce RTX 5090", "12.0"),)),
        python="3.11.9",
        torch=Torch("2.8.0", "cu128", "pypi", "12.8", ("70", "80", "90", "120")),
        toolchain=Toolchain("12.8", "13.3.0"),
        packages=tuple(
            Package(name, version, "pypi", f"{name}-{version}-py3-none-any.whl")
            for name, version in versions.items()
        ),
    )


def traceback(code, error, file="train.py"):
    return f'Traceback (most recent call last):\n  File "{file}", line 2, in <module>\n    {code}\n{error}\n'


@pytest.fixture
def ask(serve, make_repo):
    serve(WORLD)
    root = make_repo({"train.py": "import lib\nfrom lib import Trainer as T\nimport own\n", "own.py": ""})
    return lambda log, lock: diagnose_with_index(log, Flags(), lock, root, offline=False, patience=None)


def wanted(diagnosis):
    return [
        each.package + each.specifier for finding in diagnosis.mending[:1] for each in finding.constraints
    ]


KEYWORD = "TypeError: {}__init__() got an unexpected keyword argument '{}'"


@pytest.mark.parametrize(
    ("code", "error", "cause", "requirement"),
    [
        ("f()", "AttributeError: module 'lib' has no attribute 'legacy'", "dependency-too-new", "lib<1.5"),
        ("f()", "ImportError: cannot import name 'modern' from 'lib'", "dependency-too-old", "lib>=1.14"),
        ("T(**options)", KEYWORD.format("Trainer.", "gpus"), "dependency-too-new", "lib<1.5"),
        ("lib.Trainer(devices=1)", KEYWORD.format("", "devices"), "dependency-too-old", "lib>=1.14"),
        (
            "t.tune()",
            "AttributeError: 'Trainer' object has no attribute 'tune'",
            "dependency-too-new",
            "lib<1.5",
        ),
        (
            "t.x",
            "AttributeError: 'Trainer' object has no attribute 'scale'",
            "dependency-too-old",
            "lib>=1.14",
        ),
    ],
)
def test_the_releases_tell_too_old_from_too_new(ask, code, error, cause, requirement):
    diagnosis = ask(traceback(code, error), lock_of(lib="1.9"))
    assert (diagnosis.findings[0].cause, wanted(diagnosis)) == (cause, [requirement])
    assert diagnosis.findings[0].fix == f'`envsolve add "{requirement}"`.'
    assert str(diagnosis.findings[0].constraints[0].origin) == "train.py:2"


@pytest.mark.parametrize(("name", "requirement"), [("legacy", "lib<1.5"), ("modern", "lib>=1.14")])
def test_without_a_lock_the_newest_release_decides(ask, name, requirement):
    error = f"ImportError: cannot import name '{name}' from 'lib' (/env/site-packages/lib/__init__.py)"
    assert wanted(ask(error, None)) == [requirement]


def test_a_name_that_no_release_has_is_a_slip(ask):
    diagnosis = ask("AttributeError: module 'lib' has no attribute 'mdoern'", lock_of(lib="1.9"))
    assert (diagnosis.findings[0].cause, diagnosis.mending) == ("not-environment", [])


def test_a_package_that_needs_a_later_one_is_named_too(ask):
    error = "ImportError: cannot import name 'modern' from 'lib'"
    log = traceback("from lib import modern", error, "/env/site-packages/holder/__init__.py")
    finding = ask(log, lock_of(lib="1.9", holder="1.0")).findings[0]
    assert finding.cause == "companion-mismatch"
    assert "holder" in finding.fix


@pytest.mark.parametrize(
    ("module", "packages"),
    [("yaml", ["pyyaml"]), ("holder", ["holder"]), ("namesake", []), ("absent", []), ("own", [])],
)
def test_a_module_brings_a_package_only_on_evidence(ask, module, packages):
    assert (
        wanted(ask(traceback("f()", f"ModuleNotFoundError: No module named '{module}'"), lock_of()))
        == packages
    )


def test_an_index_that_is_down_leaves_a_guess_and_says_so(serve, tmp_path):
    serve(WORLD).fault = lambda path, nth: 503
    log = "AttributeError: module 'lib' has no attribute 'modern'"
    diagnosis = diagnose_with_index(log, Flags(), lock_of(lib="1.9"), tmp_path, offline=False, patience=None)
    assert diagnosis.findings and not diagnosis.mending
    assert "releases weren't read" in diagnosis.notes[-1]


def with_lock(log, lock=None):
    return diagnose(log, Flags(), Setting(lock or lock_of()))


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ("ImportError: ops.so: undefined symbol: __cudaPopCallConfiguration", "nvcc-torch-mismatch"),
        ("a.cu(3): error: texture is not a template", "nvcc-torch-mismatch"),
        ("RuntimeError: CUDA error: invalid device function", "nvcc-torch-mismatch"),
        ("nvcc fatal   : Unsupported gpu architecture 'compute_120'", "nvcc-too-old-for-gpu"),
        ("OSError: CUDA_HOME environment variable is not set.", "cuda-toolkit-missing"),
        ("error: #error -- unsupported GNU version!", "host-compiler"),
        ("AssertionError: Torch not compiled with CUDA enabled", "cpu-only-build"),
        ("RuntimeError: operator torchvision::nms does not exist", "companion-mismatch"),
        ("RuntimeError: Numpy is not available", "dependency-too-new"),
        ("AttributeError: module 'numpy' has no attribute 'float'", "dependency-too-new"),
        ("TypeError: meshgrid() got an unexpected keyword argument 'indexing'", "torch-too-old"),
        ("TypeError: 'type' object is not subscriptable", "python-version"),
    ],
)
def test_what_the_lock_rules_out_is_not_blamed(log, cause):
    assert diagnose(log, Flags()).findings[0].cause == cause
    diagnosis = with_lock(log)
    assert cause not in [each.cause for each in diagnosis.findings]
    assert diagnosis.findings or diagnosis.notes
    assert diagnosis.mending == []


def test_a_log_of_another_environment_leaves_the_lock_out():
    diagnosis = with_lock(
        traceback("f()", "TypeError: 'type' object is not subscriptable", "/python3.8/a.py")
    )
    assert diagnosis.findings[0].cause == "python-version"
    assert "Python 3.8, and the lock has 3.11" in diagnosis.notes[0]


def test_a_missing_module_that_is_a_gap_gets_its_remedy():
    gap = Gap(
        "detectron2", "package", "train.py:1", "Its host can't be reached.", "Lock again with a network."
    )
    diagnosis = with_lock(
        "ModuleNotFoundError: No module named 'detectron2'", replace(lock_of(), gaps=(gap,))
    )
    assert gap.remedy in diagnosis.notes[0]
    assert diagnosis.mending == []


def test_with_a_lock_no_fix_is_one_that_the_next_install_undoes():
    bare = replace(lock_of(numpy="2.2.6"), toolchain=None)
    logs = [*(each["log"] for each in EXAMPLES), *(log for _, log, _ in list(messages())[::3])]
    diagnoses = [with_lock(log, bare) for log in logs]
    fixes = {finding.fix for each in diagnoses if each.stack.locked for finding in each.findings}
    assert len(fixes) > 50
    assert [fix for fix in fixes if re.search(r"pip (un)?install|conda (install|create)|apt-", fix)] == []


@pytest.mark.parametrize(
    ("log", "requirements"),
    [
        ("ImportError: tokenizers>=0.14,<0.15 is required for a normal functioning of this module, "
         "but found tokenizers==0.19.1.", ["tokenizers<0.15,>=0.14"]),
        ("AssertionError: MMCV==2.2.0 is used but incompatible. Please install mmcv>=2.0.0rc4, <2.2.0.",
         ["mmcv<2.2.0,>=2.0.0rc4"]),
        ("ImportError: Using a `device_map` requires Accelerate: `pip install accelerate`", ["accelerate"]),
        ("ImportError: This needs more: `pip install unheard-of-package`", []),
    ],
)  # fmt: skip
def test_a_stated_need_counts_for_known_packages(log, requirements):
    assert wanted(with_lock(log, lock_of(tokenizers="0.19.1", mmcv="2.2.0"))) == requirements


def test_the_command_finds_the_lock_and_gives_constraints_as_data(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "envsolve-out").mkdir()
    (tmp_path / "envsolve-out/envsolve.lock").write_text(lockfile.dumps(lock_of(numpy="1.26.4")))
    (tmp_path / "log").write_text("AttributeError: module 'numpy' has no attribute 'float'")
    document = cli("diagnose", "log", "--json").json
    assert "numpy 1.26.4 is newer" in document["findings"][0]["why"]
    assert [(each["package"], each["specifier"]) for each in document["constraints"]] == [("numpy", "<1.24")]
    assert "pip install" in cli("diagnose", "log", "--no-lock").out


def test_every_recorded_change_of_behaviour_is_known_by_its_message():
    for change in behaviours().values():
        for message in () if change.id in ordinary_changes() else change.messages:
            alike = [each for each in behaviours().values() if message in each.messages]
            since = max((each.since for each in alike), key=Version)
            assert wanted(diagnose(message, Flags())) == [f"{change.package}<{since}"], message


@pytest.mark.parametrize(("pin", "cause"), [("1.1.0", "torch-too-new"), ("2.8.0", None)])
def test_a_message_that_bugs_give_too_counts_only_for_older_code(make_repo, pin, cause):
    root = make_repo({"train.py": "import torch", "requirements.txt": f"torch=={pin}"})
    log = (
        "ValueError: Expected more than 1 spatial element when training, got input size torch.Size([1, 8, 1])"
    )
    findings = diagnose(log, Flags(), Setting(lock_of(), root)).findings
    assert (findings[0].cause if findings else None) == cause
    assert diagnose(log, Flags()).findings == []


@pytest.mark.parametrize(
    ("error", "cause", "fix"),
    [
        ("AttributeError: 'Trainer' object has no attribute 'tune'", "dependency-too-new", "<1.5"),
        ("AttributeError: type object 'Trainer' has no attribute 'scale'", "dependency-too-old", ">=1.14"),
        (
            "TypeError: Trainer.__init__() got an unexpected keyword argument 'gpus'",
            "dependency-too-new",
            "<1.5",
        ),
        ("TypeError: __init__() got an unexpected keyword argument 'gpus'", None, ""),
        ("AttributeError: 'Trainer' object has no attribute 'mine'", None, ""),
    ],
)
def test_a_bare_message_gets_its_direction_from_a_usual_callees_releases(ask, monkeypatch, error, cause, fix):
    monkeypatch.setattr("envsolve.audit.diagnose.releases.usual_callees", lambda: ("lib.Trainer",))
    findings = ask(error, lock_of(lib="1.8")).findings
    assert [each.cause for each in findings] == ([cause] if cause else [])
    assert all(f"lib{fix}" in each.fix for each in findings)


@pytest.mark.parametrize(("name", "causes"), [("loader", []), ("typo", ["not-environment"])])
def test_a_module_that_the_repo_has_is_not_said_to_be_missing(make_repo, name, causes):
    root = make_repo({"speech/__init__.py": "", "speech/data/loader.py": ""})
    log = f"AttributeError: module 'speech.data' has no attribute '{name}'\nRuntimeError: no voice"
    assert [finding.cause for finding in diagnose(log, Flags(), Setting(lock_of(), root)).findings] == causes
