"""When `run` locks again, what it may move, and what it leaves alone."""

import json
import os
import sys
from types import SimpleNamespace

import pytest

from envsolve.cli.app import main

SIX = "import importlib.metadata, six; print(importlib.metadata.version('six'))\n"
PYTHON = ("--python", "{}.{}".format(*sys.version_info))


@pytest.fixture
def run(cli):
    def checked(*arguments, status=0):
        outcome = cli("run", *arguments)
        assert outcome.status == status, outcome.err
        return outcome

    return checked


@pytest.fixture
def cli(capfd):
    """In process, with the command's own output."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        return SimpleNamespace(status=stop.value.code or 0, out=out, err=err)

    return run


def test_a_pin_that_changes_in_an_included_file_is_followed(clone, run, first_flags):
    repo = clone({"train.py": SIX, "requirements.txt": "-r deps/base.in\n", "deps/base.in": "six==1.15\n"})
    assert run(*first_flags, "train.py").out == "1.15\n"
    assert run("train.py").err == ""
    (repo.root / "deps/base.in").write_text("six==1.16\n")
    assert run("train.py").out == "1.16\n"


def test_a_pin_that_cannot_be_locked_is_not_passed_over(clone, run, first_flags):
    repo = clone({"train.py": SIX, "requirements.txt": "six\n"})
    run(*first_flags, "train.py")
    repo.index.stop()
    (repo.root / "requirements.txt").write_text("six\ntqdm==4.0\n")
    refused = run("train.py", status=3)
    assert (refused.out, "--frozen" in refused.err) == ("", True)
    assert run("--frozen", "train.py").out == "1.16\n"


def test_a_script_adds_packages_and_moves_no_pin(clone, run, cli, first_flags):
    repo = clone({"train.py": "import numpy, timm\n"})
    run(*first_flags, "train.py")
    before, scratch = repo.pins, repo.root / "scratch.py"
    for text in ("import six, numpy\nnumpy.trapezoid()\n", "import six, tqdm, timm\ntimm.modern()\n"):
        scratch.write_text(text)
        assert "AttributeError" in run("scratch.py", status=1).err
        assert before.items() <= repo.pins.items() and "six" in repo.pins
    scratch.write_text("import einops\n")  # its release of the day wants an older timm
    run("scratch.py")
    assert before.items() <= repo.pins.items() and repo.pins["einops"] == "1.0"
    assert "you asked" not in cli("why", "timm").out

    scratch.write_text("import numpy\nnumpy.trapezoid()\n")
    assert "envsolve add 'numpy>=2" in run("train.py").err + run("scratch.py", status=1).err
    run("--entry", "scratch.py", "scratch.py")
    assert repo.pins["numpy"] == "2.0.0"


def test_a_package_that_would_move_a_pin_is_not_added_and_each_run_says_so(clone, run, first_flags):
    repo = clone({"train.py": "import timm\n"})
    run(*first_flags, "train.py")
    before = repo.lock_file.read_bytes()
    (repo.root / "scratch.py").write_text("print('ran')\nimport kornia\n")
    for _ in range(2):
        ran = run("scratch.py", status=1)
        assert (ran.out, "move the lock's timm 0.2" in ran.err) == ("ran\n", True)
    assert repo.lock_file.read_bytes() == before


def nvidia_smi(tmp_path, script):
    (tmp_path / "tools/nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "tools/nvidia-smi").chmod(0o755)


A100 = "case $1 in *name) echo NVIDIA A100 ;; *compute_cap) echo 8.0 ;; *driver_version) echo 550.54 ;; esac"


def test_a_failing_nvidia_smi_is_not_taken_for_no_gpu(clone, run, tmp_path):
    repo = clone({"train.py": SIX})
    nvidia_smi(tmp_path, "echo Driver/library version mismatch; exit 18")
    assert "version mismatch" in run(*PYTHON, "train.py", status=2).err
    assert not repo.lock_file.exists()


@pytest.mark.parametrize(("asked", "cards"), [((), ["8.0"]), (("--gpu", "cpu"), [])])
def test_a_cpu_lock_outlives_the_sight_of_a_gpu_only_if_asked_for(clone, run, cli, tmp_path, asked, cards):
    repo = clone({"train.py": SIX})
    run(*asked, *PYTHON, "train.py")
    assert cli("add", "pyyaml").status == 0
    run("train.py")
    nvidia_smi(tmp_path, A100)
    run("train.py")
    assert [gpu["cc"] for gpu in json.loads(repo.lock_file.read_text())["target"]["gpus"]] == cards


def test_a_frozen_job_does_not_run_on_the_cpu_unasked(clone, run, tmp_path, monkeypatch):
    clone({"train.py": SIX})
    run(*PYTHON, "train.py")
    nvidia_smi(tmp_path, A100)
    monkeypatch.setattr("envsolve.audit.check.unfit_for", lambda *_: ["This torch has no CUDA."])
    refused = run("--frozen", "train.py", status=1)
    assert (refused.out, "envsolve install --gpu sm_80" in refused.err) == ("", True)


def test_a_relock_loses_no_line_of_a_changed_file_and_keeps_modes(clone, cli, first_flags):
    repo = clone({"train.py": SIX})
    cli("for", ".", *first_flags)
    out = repo.lock_file.parent
    for name in ("Dockerfile", "requirements.txt"):
        (out / name).write_text((out / name).read_text() + "# my own step\n")
    (out / "environment.yml").write_bytes((out / "environment.yml").read_bytes().replace(b"\n", b"\r\n"))
    modes = {"envsolve.lock": 0o664, "requirements.txt": 0o640}
    for name, mode in modes.items():
        (out / name).chmod(mode)
    usual = os.umask(0o077)
    try:
        added = cli("add", "tqdm", "--no-install")
    finally:
        os.umask(usual)
    assert {name: (out / name).stat().st_mode & 0o777 for name in modes} == modes
    assert "my own step" in (out / "Dockerfile").read_text()  # the new lock has the same one
    assert "tqdm" in (out / "requirements.txt").read_text() and "replaced: requirements.txt" in added.err
    cli("for", ".", *PYTHON, "--gpu", "t4")
    assert sorted(os.listdir(out / "replaced")) == ["Dockerfile", "requirements.txt"]
    assert all("my own step" in file.read_text() for file in (out / "replaced").iterdir())
