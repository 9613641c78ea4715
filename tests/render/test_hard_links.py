"""What an environment keeps of its hard links into uv's cache."""

import contextlib
import hashlib
import os
import shutil
from base64 import urlsafe_b64encode

import pytest

from envsolve.install.hard_links import copy_shared_files
from envsolve.install.prefix import LARGE_FILE, altered_packages, distributions

LARGE = b"x" * (LARGE_FILE + 1)
FILES = {"big/libbig.so.1": LARGE, "big/weights.bin": LARGE, "big/small.so": b"x", "big/__init__.py": b"x"}


@pytest.fixture
def cache(tmp_path):
    files = FILES | {"big-1.dist-info/METADATA": b"Name: big\nVersion: 1\n"}
    digests = {
        name: urlsafe_b64encode(hashlib.sha256(data).digest()).decode() for name, data in files.items()
    }
    record = "".join(f"{name},sha256={digest},\n" for name, digest in digests.items()) + "big/gone.pyc,,\n"
    for name, data in (files | {"big-1.dist-info/RECORD": record.encode()}).items():
        (tmp_path / "cache" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "cache" / name).write_bytes(data)
        os.utime(tmp_path / "cache" / name, (1e9, 1e9))
    return tmp_path / "cache"


def linked(cache, name):
    return shutil.copytree(cache, cache.with_name(name), copy_function=os.link)


def installed(cache, name):
    copy_shared_files(distributions(site := linked(cache, name)).values())
    return site


def test_only_a_large_library_stays_linked(cache):
    site = installed(cache, "one")
    assert {name: (site / name).read_bytes() for name in FILES} == FILES
    assert [name for name in FILES if (site / name).samefile(cache / name)] == ["big/libbig.so.1"]
    assert sorted(os.listdir(site / "big")) == sorted(os.listdir(cache / "big"))


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("patched", [0, 1])
def test_a_patch_reaches_no_other_environment(cache, name, patched):
    sites = [installed(cache, "one"), installed(cache, "two")]
    with contextlib.suppress(PermissionError):
        (sites.pop(patched) / name).write_bytes(b"patched")
    assert (sites[0] / name).read_bytes() == FILES[name]


def test_one_who_cannot_write_to_a_library_shares_it(cache, monkeypatch):
    monkeypatch.setattr(os, "access", lambda file, _: bool(os.stat(file).st_mode & 0o222))  # as for a user
    libraries = [installed(cache, name) / "big/libbig.so.1" for name in ("one", "two")]
    assert libraries[0].samefile(libraries[1]) and not libraries[0].stat().st_mode & 0o222


@pytest.mark.parametrize(("content", "altered"), [(LARGE, []), (LARGE + b"y", ["big"])], ids=["same", "new"])
def test_a_library_that_was_changed_through_its_link_is_noticed(cache, content, altered):
    (installed(cache, "one") / "big/libbig.so.1").write_bytes(content)
    assert altered_packages(distributions(linked(cache, "two")), ["big"]) == altered
