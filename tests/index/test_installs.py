"""Locks from random indexes, installed by uv and judged by `uv pip check`."""

import random
import subprocess
import sys
from datetime import date, timedelta

import pytest

from envsolve import api

NAMES = ["aa", "bb", "cc", "dd", "ee", "ff"]


def random_case(seed):
    chance = random.Random(seed)

    def some(names):
        picked = chance.sample(names, min(len(names), 2))
        return [name + chance.choice(["", "", ">=2", "<3", "==2"]) for name in picked]

    world = {
        name: {
            str(version): {
                "date": date(2020, 1, 1) + timedelta(days=300 * version),
                "requires": some(NAMES[position + 1 :]),
            }
            for version in (1, 2, 3)
        }
        for position, name in enumerate(NAMES)
    }
    return world, [f"{name}=={chance.randint(1, 3)}" for name in chance.sample(NAMES, 4)]


@pytest.mark.parametrize("seed", range(6))
def test_uv_installs_the_lock_by_hash_and_finds_it_consistent(seed, serve, cli, make_repo, tmp_path):
    world, pins = random_case(seed)
    index = serve(world)
    repo = make_repo({"requirements.txt": "\n".join(pins)})
    python = f"3.{sys.version_info.minor}"
    assert cli("for", repo, "--gpu", "cpu", "--python", python, "--out", tmp_path / "out").status == 0

    def uv(*arguments):
        done = subprocess.run(
            [sys.executable, "-m", "uv", "--no-cache", *arguments],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    uv("venv", "--python", sys.executable, "env")
    uv(
        "pip",
        "sync",
        "-p",
        "env",
        "--require-hashes",
        "--index-url",
        f"{index.url}/simple",
        "out/requirements.txt",
    )
    uv("pip", "check", "-p", "env")
    locked = {f"{each.name}=={each.version}" for each in api.read_lock(tmp_path / "out").packages}
    assert set(uv("pip", "freeze", "-p", "env").split()) == locked
