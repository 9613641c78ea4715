"""Whatever happens to an install, the user keeps their files and an environment that works."""

import hashlib
import json
import os
import shutil
import signal
import subprocess

import pytest
from msgspec.structs import replace
from render.small_extension import BUILD_SCRIPT, EXTENSION, KERNEL, MODULE
from render.small_locks import HASH, commit, conda_package, make_lock

from envsolve.errors import InputError
from envsolve.install import stamp
from envsolve.lock import Edit
from envsolve.records.profile import Project
from envsolve.render.bundle import write_bundle

PYTHON = make_lock().conda
OLD_CODE = "from collections import Mapping\nVALUE = Mapping.__name__\n"
EDIT = Edit("own.py", 1, "collections-abc", hashlib.sha256(OLD_CODE.encode()).hexdigest())


def site_of(machine):
    return next(machine.prefix.glob("lib/*/site-packages"))


def contents(prefix):
    files = (path for path in prefix.rglob("*") if path.is_file() and not path.is_symlink())
    return {path: path.read_bytes() for path in files if path.suffix not in (".pyc", ".log")}


def test_a_failure_at_any_stage_shows_its_cause_and_leaves_the_old_environment(machine, make_repo):
    wheel, checkout = machine.index.wheel, make_repo({"own.py": OLD_CODE})
    first = machine.write(
        checkout, packages=(wheel("alpha"), wheel("gone")), conda=(*PYTHON, conda_package("a"))
    )
    machine.install()
    (machine.prefix / "results.csv").write_text("my own")
    before = contents(machine.prefix)
    alpha, broken = wheel("alpha", "2.0"), wheel("broken", files={"broken.py": "raise OSError('no libGL')"})
    failures = [
        ((alpha,), {"CONDA_FAILS": "1"}, "could not fetch"),
        ((alpha,), {"PIP_INDEX_URL": "http://127.0.0.1:9/"}, "Connection refused"),
        ((replace(alpha, sha256=HASH),), {}, "Hash mismatch"),
        ((alpha, machine.index.sdist("able", needs="absent")), {}, "No module named 'absent'"),
        ((alpha, broken), {}, "no libGL"),
    ]
    for number, (packages, environ, cause) in enumerate(failures):
        conda = (*PYTHON, conda_package("a", "2.0"))
        machine.write(checkout, packages=packages, conda=conda, imports=("broken",), edits=(EDIT,))
        output = machine.install(status=1, **environ)
        assert cause in output and cause in (machine.prefix / ".envsolve/failure.log").read_text()
        assert ("Installing" in output) == (number >= 3)  # nothing is touched until all is fetched
        assert contents(machine.prefix) == before
        assert (checkout / "own.py").read_text() == OLD_CODE
        assert stamp.is_current(first, machine.prefix)
    assert "no libGL" in machine.install("--allow-gaps", status=1)
    assert machine.value("alpha") == "2.0"


def test_the_conda_layer_changes_in_place(machine):
    packages = (machine.index.wheel("alpha"), machine.index.sdist("able", needs="alpha"))
    machine.write(packages=packages, conda=(*PYTHON, conda_package("old")))
    machine.install()
    mine = [machine.prefix / "share/notes.txt", site_of(machine) / "mine.py"]
    for file in mine:
        file.write_text("my own")
    (machine.prefix / "conda-meta/ffmpeg-1-0.json").write_text(
        '{"name": "ffmpeg", "version": "1", "build": "0"}'
    )
    machine.write(packages=packages, conda=(*PYTHON, conda_package("libgl")))
    output = machine.install()
    assert "Installing 1 conda package" in output and " wheel" not in output and "able" not in output
    assert sorted(os.listdir(machine.prefix / "share")) == [
        "libgl-1.0-0",
        "notes.txt",
        f"python-{PYTHON[0].version}-0",
    ]
    assert (machine.prefix / "conda-meta/ffmpeg-1-0.json").exists()
    assert all(file.read_text() == "my own" for file in mine)


def test_what_was_installed_by_hand_stays_unless_it_changed_a_locked_package(machine):
    machine.write(packages=(machine.index.wheel("alpha"),))
    machine.install()
    (
        machine.index.wheel("alpha", "2.0"),
        machine.index.wheel("extra", files={"extra/__init__.py": "VALUE = 1"}),
        machine.index.wheel("fork", files={"alpha.py": "VALUE = 'fork'"}),
    )
    machine.run(
        machine.prefix / "bin/uv",
        "pip",
        "install",
        "--python",
        machine.prefix,
        "alpha==2.0",
        "extra",
        "fork",
        UV_INDEX_URL=machine.index.url,
    )
    assert machine.value("extra") == "1"
    said = machine.install()
    assert "locks a package): fork 1.0, alpha 2.0" in said and "which the lock lacks: extra" in said
    assert (machine.value("alpha"), machine.value("extra")) == ("1.0", "1")


def test_a_moved_folder_says_so_and_is_mended_where_it_is(machine, make_repo):
    checkout = make_repo({"own.py": "VALUE = 'found'"})
    machine.out = checkout / "out"
    lock = machine.write(checkout, packages=(machine.index.wheel("alpha"),), package_roots=(".",))
    machine.install()
    (machine.out / "env/results.csv").write_text("my own")

    def activate(shell):
        return machine.run(shell, "-c", '. "$1" && command -v python', shell, machine.prefix / "activate")

    machine.prefix = shutil.copytree(checkout, machine.root / "copy", symlinks=True) / "out/env"
    assert "has been moved or copied" in activate("bash").stdout
    machine.out = checkout.rename(machine.root / "moved") / "out"
    machine.prefix = machine.out / "env"
    for shell in ("sh", "bash"):
        refused = activate(shell)
        assert refused.returncode == 1 and "Run install.sh again" in refused.stdout
    assert not stamp.is_current(lock, machine.prefix)
    machine.install()
    assert activate("bash").stdout == f"{machine.prefix}/bin/python\n"
    assert (machine.value("own"), machine.value("alpha")) == ("found", "1.0")
    assert (machine.prefix / "results.csv").read_text() == "my own"


def start(machine):
    return subprocess.Popen(
        [machine.out / "install.sh"],
        env=machine.environ,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


@pytest.mark.parametrize("is_new", [True, False])
def test_a_kill_at_each_step_is_mended_by_the_next_run(machine, make_repo, is_new):
    wheel = machine.index.wheel
    if not is_new:
        machine.write(packages=(wheel("alpha"), wheel("gone")))
        machine.install()
        (machine.prefix / "results.csv").write_text("my own")
    source = make_repo({"own.py": OLD_CODE, "ops/setup.py": BUILD_SCRIPT, "ops/fast.c": MODULE + KERNEL})
    machine.write(
        project=Project("demo", source.as_uri(), commit(source)),
        packages=(wheel("alpha", "2.0"), machine.index.sdist("able", needs="alpha")),
        conda=(*PYTHON, conda_package("libgl")),
        edits=(EDIT,),
        extensions=(EXTENSION,),
        package_roots=(".",),
    )
    # Each run starts from what the last kill left, and is killed at the first step that is new.
    killed_at = []
    while True:
        with start(machine) as script:
            steps = (line for line in script.stdout if line.startswith("==>"))
            if not (step := next((line for line in steps if line not in killed_at), None)):
                break
            os.killpg(script.pid, signal.SIGKILL)
            killed_at.append(step)
    assert script.returncode == 0
    assert {"Cloning", "Installing", "Building", "Editing", "Verifying"} <= {
        line.split()[1] for line in killed_at
    }
    assert [machine.value(name) for name in ("alpha", "able", "own")] == ["2.0", "2.0", "Mapping"]
    assert "ModuleNotFoundError" in machine.value("gone")
    assert is_new or (machine.prefix / "results.csv").read_text() == "my own"


def test_a_terminated_install_puts_the_old_environment_back_itself(machine):
    machine.write(packages=(machine.index.wheel("alpha"),))
    machine.install()
    stuck = machine.index.wheel("alpha", "2.0", {"alpha.py": "import time; time.sleep(60)"})
    machine.write(packages=(stuck,), imports=("alpha",))
    with start(machine) as script:
        next(line for line in script.stdout if "Verifying" in line)
        script.stdout.close()
        script.terminate()
    assert script.returncode != 0
    assert machine.value("alpha") == "1.0"


def test_a_prefix_of_the_released_version_is_taken_as_it_is(machine):
    able = machine.index.sdist("able", needs="alpha")
    alpha = machine.index.wheel("alpha")
    machine.write(packages=(alpha, able))
    machine.install()
    shutil.rmtree(machine.prefix / ".envsolve")
    records = {
        "owned": "",
        "conda.txt": f"{machine.prefix}\nnoarch/{PYTHON[0].filename}#{HASH}\n",
        "packages.json": json.dumps(
            {"alpha": alpha.sha256, "able": f'[[["{able.sha256}", null], ["{alpha.sha256}", null]], {{}}]'}
        ),
        "project.json": '{"checkout": "/somewhere", "built": {}}',
        "pruned.json": "{}",
    }
    (machine.prefix / ".envsolve").mkdir()
    for name, text in records.items():
        (machine.prefix / ".envsolve" / name).write_text(text)
    assert machine.install().startswith("==> Verifying")


def test_a_failed_install_leaves_a_released_prefix_its_edited_packages(machine):
    old = machine.index.wheel("own", files={"own.py": OLD_CODE})
    machine.write(packages=(old,), package_edits=(EDIT,))
    machine.install()
    (machine.prefix / ".envsolve/envsolve.lock").unlink()  # the released version kept none
    before = contents(machine.prefix)
    newer, unfetchable = machine.index.wheel("own", "2.0"), replace(machine.index.wheel("alpha"), sha256=HASH)
    for packages in ((old, unfetchable), (newer, machine.index.sdist("able", needs="absent"))):
        machine.write(packages=packages)
        machine.install(status=1)
        assert machine.value("own") == "Mapping"
        assert contents(machine.prefix) == before


def test_a_file_that_comes_back_changed_and_without_its_edits_needs_an_install(machine, make_repo):
    checkout = make_repo({"own.py": OLD_CODE})
    lock = machine.write(checkout, edits=(EDIT,))
    machine.install()
    with (checkout / "own.py").open("a") as file:
        file.write("from collections import deque  # the user's own\n")
    assert stamp.is_current(lock, machine.prefix)
    (checkout / "own.py").write_text(OLD_CODE + "# pulled from upstream\n")
    assert not stamp.is_current(lock, machine.prefix)
    machine.install()
    assert stamp.is_current(lock, machine.prefix) and "collections.abc" in (checkout / "own.py").read_text()


def test_a_link_that_the_user_made_to_a_cuda_library_stays(machine):
    library = "nvidia/cuda_runtime/lib/libcudart.so.12"
    machine.write(packages=(machine.index.wheel("nvidia", files={library: ""}),))
    machine.install()
    target, folder = site_of(machine) / library, machine.prefix / "lib"
    (folder / "libcudart.so").symlink_to(target.relative_to(folder))
    (folder / "libcudart.so.12").symlink_to(target)
    machine.install()
    assert (folder / "libcudart.so").exists() and (folder / "libcudart.so.12").exists()


def test_a_bundle_takes_the_place_of_no_other_lock(machine, monkeypatch, tmp_path):
    monkeypatch.setenv("ENVSOLVE_CONDA_CHANNEL", (tmp_path / "empty").as_uri())
    lock = machine.write()
    before = contents(machine.out)
    with pytest.raises(InputError, match="holds another lock"):
        write_bundle(replace(lock, imports=("six",)), machine.out, force=False, notify=print)
    assert contents(machine.out) == before


def test_two_installs_at_once_take_turns(machine):
    slow = machine.index.wheel("slow", files={"slow.py": "import time; time.sleep(1); VALUE = 1"})
    machine.write(packages=(slow,), imports=("slow",))
    with start(machine) as one, start(machine) as other:
        output = one.stdout.read() + other.stdout.read()
    assert (one.returncode, other.returncode) == (0, 0)
    assert output.count("Installing 1 wheel") == 1


def test_a_full_disk_is_named_and_the_old_environment_stays(machine):
    """On a disk of one megabyte, in a mount namespace of the test's own."""
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("needs user namespaces")
    for version, ballast in (("1.0", ""), ("2.0", "#" * 2**21)):
        machine.out = machine.root / version
        machine.write(
            packages=(machine.index.wheel("alpha", version, {"alpha.py": f"print({version}){ballast}"}),)
        )
    script = """
        mkdir disk && mount -t tmpfs -o size=1m none disk && 1.0/install.sh --prefix disk >/dev/null
        2.0/install.sh --prefix disk || disk/bin/python -c 'import alpha'
        mount -o remount,size=9m disk && 2.0/install.sh --prefix disk >/dev/null
        disk/bin/python -c 'import alpha'
    """
    output = machine.run("unshare", "-rm", "sh", "-c", script).stdout
    assert "No space left on device" in output
    assert output.endswith("\n1.0\n2.0\n")


def test_a_home_that_cannot_be_written_is_no_obstacle(machine):
    machine.write(packages=(machine.index.wheel("alpha"), machine.index.sdist("able", needs="alpha")))
    machine.install(HOME="/proc/self", TMPDIR=str(machine.root))
    assert machine.value("able") == "1.0"
    assert list(machine.root.glob("envsolve-cache-*/builds/able-*"))


def test_extensions_are_built_again_only_for_a_change_and_survive_a_failed_build(machine, make_repo):
    files = {"ops/setup.py": BUILD_SCRIPT, "ops/fast.c": MODULE + '#include "k.h"', "ops/k.h": KERNEL}
    checkout = make_repo(files | {"own.py": OLD_CODE})
    lock = machine.write(checkout, extensions=(EXTENSION,), edits=(EDIT,))
    machine.install()
    built = (checkout / "ops/pkg/fast.so").read_bytes()
    assert "Building" not in machine.install()
    with (checkout / "own.py").open("a") as file:
        file.write("# the user's own work\n")
    assert stamp.is_current(lock, machine.prefix, [checkout])
    assert not stamp.is_current(lock, machine.prefix, [machine.root])
    assert not stamp.is_current(replace(lock, imports=("os",)), machine.prefix)

    (checkout / "ops/k.h").write_text("#error not yet")
    assert not stamp.is_current(lock, machine.prefix)
    assert "not yet" in machine.install(status=1)
    assert (checkout / "ops/pkg/fast.so").read_bytes() == built
    (checkout / "ops/k.h").write_text(KERNEL.replace("1", "2"))
    assert "Building" in machine.install()
    assert stamp.is_current(lock, machine.prefix)
    (checkout / "own.py").write_text(OLD_CODE)
    assert not stamp.is_current(lock, machine.prefix)


@pytest.mark.parametrize("repo", [".", "part", "part/ops"])
def test_no_tracked_file_is_deleted_as_a_stale_product(machine, make_repo, repo):
    """The git repo may be around the checkout, or inside it."""
    files = {
        "setup.py": BUILD_SCRIPT,
        "fast.c": MODULE + KERNEL,
        "pkg/fast.so": "",
        "build/temp.x/kept.o": "",
    }
    root = make_repo({f"part/ops/{name}": text for name, text in files.items()})
    commit(root / repo)
    machine.write(root / "part", extensions=(EXTENSION,))
    machine.install()
    machine.write(root / "part")
    machine.install()
    assert all((root / "part/ops" / name).exists() for name in files)
