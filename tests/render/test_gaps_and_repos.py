"""What the install makes of a lock's gaps, of its further repos, and of the machine that it finds."""

import hashlib
import subprocess

import pytest
from msgspec.structs import replace
from render.small_extension import BUILD_SCRIPT, EXTENSION, KERNEL, MODULE
from render.small_locks import RTX_3090, commit, conda_package, make_lock, pin

from envsolve.install import activation, stamp
from envsolve.lock import Edit, Gap, LockedProject, Reason
from envsolve.records.profile import Project
from envsolve.records.target import Target
from envsolve.render.containers import Layout
from envsolve.render.installing import install
from envsolve.render.outputs import render
from envsolve.render.scripts import needed_glibc

GAP = Gap("my-clip", "package", "train.py:1", "Its repo can't be reached.", "Lock again with the network.")


def add_program(machine, name, text):
    (machine.root / "tools" / name).write_text(f"#!/bin/sh\n{text}")
    (machine.root / "tools" / name).chmod(0o755)


def test_with_a_gap_all_else_is_installed_and_nothing_says_ready(machine, cli):
    packages = (machine.index.wheel("alpha"),)
    machine.write(packages=packages, imports=("alpha", "my_clip"), gaps=(GAP,), warnings=(str(GAP),))
    for arguments, status in (([], 1), (["--allow-gaps"], 0), (["--stage=verify", "--allow-gaps=0"], 1)):
        output = machine.install(*arguments, status=status)
        assert output.count(str(GAP)) == 1 and "ready" not in output
    assert machine.value("alpha") == "1.0"
    verified = cli("verify", machine.out, "--json")
    assert (verified.status, verified.json["ok"], verified.json["gaps"][0]["subject"]) == (
        1,
        False,
        "my-clip",
    )
    assert cli("verify", machine.out, "--allow-gaps").status == 0


@pytest.mark.parametrize(
    ("subject", "kind", "module", "status"),
    [
        ("numpy", "api", "numpy", 1),
        ("torch", "gpu", "torch", 1),
        ("torch", "gpu", "torch_scatter", 1),
        ("tensorflow", "gpu", "tensorflow", 0),  # it opens the CUDA libraries as it is imported
    ],
)
def test_a_gap_excuses_only_the_failure_that_it_foretells(machine, subject, kind, module, status):
    broken = machine.index.wheel(
        module.replace("torch_", ""), files={f"{module}.py": "raise OSError('damaged')"}
    )
    machine.write(packages=(broken,), imports=(module,), gaps=(replace(GAP, subject=subject, kind=kind),))
    assert "damaged" in machine.install("--allow-gaps", status=status)


def test_images_take_the_leave_for_gaps_as_a_build_argument():
    files = render(make_lock(gaps=(GAP,)), containers=["apptainer"])
    for stage in files["Dockerfile"].split("\nFROM ")[1:]:
        if "--stage project" in stage or "--stage verify" in stage:
            assert "ARG ALLOW_GAPS=0" in stage and '--allow-gaps="${ALLOW_GAPS}"' in stage
    assert "    ALLOW_GAPS=0\n" in files["apptainer.def"]
    assert files["apptainer.def"].count("--allow-gaps={{ ALLOW_GAPS }}") == 2


def test_each_repo_gets_its_edits_extensions_and_paths(machine, make_repo, cli):
    code = "from collections import Mapping\nVALUE = Mapping.__name__\n"
    edits = {
        name: (Edit(f"{name}.py", 1, "collections-abc", hashlib.sha256(code.encode()).hexdigest()),)
        for name in "ab"
    }
    first = make_repo({"a.py": code}, "first")
    second = make_repo({"b.py": code, "ops/setup.py": BUILD_SCRIPT, "ops/fast.c": MODULE + KERNEL}, "second")
    third = make_repo({"c.py": "VALUE = 'cloned'"}, "third")
    others = (
        LockedProject(Project("tracker"), edits["b"], (EXTENSION,), (".",)),
        LockedProject(Project("metrics", third.as_uri(), commit(third)), package_roots=(".",)),
    )
    machine.write(
        first,
        second,
        None,
        edits=edits["a"],
        package_roots=(".",),
        other_projects=others,
        reasons=(Reason("x", "y", "demo/c.py:1"), Reason("x", "y", "tracker/b.py:1")),
    )
    for patch, root in (("changes.patch", first), ("changes-2-tracker.patch", second)):
        subprocess.run(["git", "apply", "--check", machine.out / patch], cwd=root, check=True)
    assert "passed   load pkg.fast" in machine.install("-", second.rename(machine.root / "renamed"))
    assert [machine.value(name) for name in "abc"] == ["Mapping", "Mapping", "cloned"]

    (machine.root / "renamed/b.py").write_text(code)
    checks = cli("verify", machine.out, "--json").json["checks"]
    assert [check["name"] for check in checks if check["status"] == "failed"] == ["edits of tracker"]
    machine.write(first)
    assert not list(machine.out.glob("*.patch"))


def test_an_image_holds_each_repo():
    lock = make_lock(other_projects=(LockedProject(Project("tracker")),))
    files = render(lock, Layout("..", "out", ("../../tracker",)), ["apptainer", "devcontainer"])
    assert "--build-context checkout-2=../../tracker -f Dockerfile .." in files["Dockerfile"]
    assert "COPY --from=checkout-2 . /workspace-2/" in files["Dockerfile"]
    assert "--chown=app:app /workspace-2 /workspace-2" in files["Dockerfile"]
    for name in ("Dockerfile", "apptainer.def", ".devcontainer/devcontainer.json"):
        assert "--prefix /opt/env /workspace /workspace-2" in files[name]


def test_a_clone_has_its_submodules(machine, make_repo, serve_folder):
    """Over HTTP, since a repo may not name a submodule on the user's own disk."""
    inner, outer = make_repo({"inner.py": "VALUE = 'inner'"}, "inner"), make_repo({"a.py": ""}, "outer")
    link = f"160000,{commit(inner)},third_party"
    subprocess.run(["git", "update-server-info"], cwd=inner, check=True)
    (outer / ".gitmodules").write_text(
        f'[submodule "x"]\npath = third_party\nurl = {serve_folder(inner)}/.git\n'
    )
    (outer / "third_party").mkdir()
    commit(outer)
    subprocess.run(["git", "update-index", "--add", "--cacheinfo", link], cwd=outer, check=True)
    machine.write(project=Project("demo", outer.as_uri(), commit(outer)), package_roots=("third_party",))
    machine.install()
    assert machine.value("inner") == "inner"


def test_an_old_glibc_or_driver_stops_it_before_anything_is_fetched(machine):
    machine.write(
        conda=(conda_package("python", depends=("__glibc >=2.28,<3.0.a0",)),), min_driver="525.60.13"
    )
    add_program(machine, "getconf", "echo glibc 2.17")
    assert "needs glibc 2.28, and this machine has 2.17" in machine.install(status=2)
    add_program(machine, "getconf", "echo glibc 2.100")
    add_program(machine, "nvidia-smi", "echo 525.9.1; echo 525.9.1")
    assert "needs NVIDIA driver 525.60.13, and this machine has 525.9.1" in machine.install(status=2)
    assert not machine.listing.exists() and not machine.prefix.exists()
    for driver, arguments in (("echo 470.1", ["--allow-gaps"]), ("echo 525.105.17", []), ("exit 9", [])):
        add_program(machine, "nvidia-smi", driver)
        assert "could not fetch" in machine.install(*arguments, status=1, CONDA_FAILS="1")


@pytest.mark.parametrize(
    ("tags", "glibc"),
    [
        ("any", "2.17"),
        ("manylinux_2_27_x86_64.manylinux_2_28_x86_64", "2.27"),
        ("manylinux2014_x86_64.manylinux_2_24_x86_64", "2.17"),
    ],
)
def test_the_glibc_that_is_asked_for_is_the_one_that_the_files_need(tags, glibc):
    assert (
        needed_glibc(make_lock(packages=(replace(pin("a"), filename=f"a-1.0-py3-none-{tags}.whl"),))) == glibc
    )


@pytest.mark.parametrize("version", ["2.0.8", "conda 25.1.0", "mamba 1.5.8"])
def test_any_other_conda_only_fetches_micromamba(machine, version):
    machine.write()
    add_program(machine, "micromamba", f'[ "$1" = --version ] && echo {version} || {{ echo "$*"; exit 1; }}')
    output = machine.install(status=1, ENVSOLVE_CONDA_CHANNEL="https://mirror.invalid/conda-forge")
    assert "could not fetch micromamba" in output and "--override-channels" in output


TWO_CARDS = """
class version:
    cuda = "11.8"
class _C:
    _cuda_getArchFlags = lambda: "sm_86"
class cuda:
    is_available = lambda: {available}
    device_count = lambda: 2
    get_device_capability = lambda card: [(6, 1), {second}][card]
    get_device_name = lambda card: f"card {{card}}"
class Tensor:
    def cuda(self, card):
        assert card == 1, "no kernel image"
        return self
    __getitem__ = __sub__ = mm = cpu = abs = lambda self, *_: self
    max = lambda self: 0
manual_seed = rand = lambda *_: Tensor()
"""


@pytest.mark.parametrize(
    ("available", "second", "outcome"),
    [
        (True, (8, 6), ("passed", "on card 1")),
        (True, (7, 5), ("not run", "no visible card is of a kind that the lock is for")),
        (False, (7, 5), ("not run", "no GPU is visible")),
    ],
)
def test_gpu_checks_run_on_the_targets_cards_alone(machine, cli, monkeypatch, available, second, outcome):
    torch = machine.index.wheel(
        "torch", files={"torch.py": TWO_CARDS.format(available=available, second=second)}
    )
    machine.write(packages=(torch,), target=Target((RTX_3090,)))
    machine.install("--stage", "packages")
    add_program(machine, "nvidia-smi", "echo 'GPU 0: Quadro P400 6.1'")
    monkeypatch.setenv("PATH", machine.environ["PATH"])
    checks = {each["name"]: each for each in cli("verify", machine.out, "--json").json["checks"]}
    assert (checks["GPU matrix product"]["status"], checks["GPU matrix product"]["detail"]) == outcome


def test_python_can_install_a_lock_and_run_a_program_in_it(machine, monkeypatch, capfd):
    lock = machine.write(packages=(machine.index.wheel("alpha"),), gaps=(GAP,))
    (machine.out / "install.sh").write_text("exit 9")
    for name, value in machine.environ.items():
        monkeypatch.setenv(name, value)
    assert not stamp.is_current(lock, machine.prefix)
    assert install(lock, machine.out, allow_gaps=True, to_stderr=True) == 0
    printed = capfd.readouterr()
    assert not printed.out and "Installing 1 wheel" in printed.err
    assert stamp.is_current(lock, machine.prefix)
    environ = activation.activated(machine.prefix, {"PATH": "/bin"})
    assert subprocess.run(["python", "-c", "import alpha"], env=environ).returncode == 0


@pytest.mark.parametrize(("kind", "status"), [("system", 0), ("gpu", 1)])
def test_a_build_that_lacks_what_a_gap_names_does_not_stop_the_rest(machine, kind, status):
    packages = (machine.index.sdist("able", needs="simulator"), machine.index.sdist("baker", needs="torch"))
    packages = (replace(packages[0], build_requires=()), packages[1], machine.index.wheel("torch"))
    gap = replace(GAP, subject="able", kind=kind)
    machine.write(packages=packages, imports=("able", "baker"), gaps=(gap,))
    for _ in range(2):
        assert "able 1.0 could not be built" in machine.install("--allow-gaps", status=status)
    if not status:
        assert machine.value("baker") == "1.0"
        assert "ready" not in machine.install(status=1)
