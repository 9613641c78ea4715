"""What build scripts meet, beside a stand-in for torch's helper that compiles as its ninja file does."""

import os
import subprocess
import sys

import pytest

from envsolve.install import INSIDE

HELPER = """import subprocess
def _write_ninja_file_and_compile_objects(sources, objects, cflags, verbose=True):
    for source, built in zip(sources, objects):
        if subprocess.call(["c++", *cflags, "-c", source, "-o", built]):
            raise RuntimeError("Error compiling objects for extension")
"""
SETUP = """import torch.utils.cpp_extension as helper
helper._write_ninja_file_and_compile_objects(sources=["a.c", "b.cpp"], objects=["a.o", "b.o"], cflags=[])
print(torch.cuda.get_device_capability())
"""


@pytest.mark.parametrize(
    ("code", "symbol"),
    [
        ("int *plain(void *new) { return new; }", b"\0plain\0"),
        ("void plain(int &n) {}", b"_Z5plain"),
        ("?", None),
    ],
)
def test_a_c_file_is_compiled_in_the_language_that_it_is_written_in(make_repo, code, symbol):
    torch = {"torch/__init__.py": "class cuda: ...\n", "torch/utils/cpp_extension.py": HELPER}
    root = make_repo(torch | {"setup.py": "import torch\n" + SETUP, "a.c": code, "b.cpp": "class B {};"})
    environ = os.environ | {"PYTHONPATH": str(INSIDE / "build_site"), "ENVSOLVE_BUILD_FOR": "8.9"}
    built = subprocess.run([sys.executable, "setup.py"], cwd=root, env=environ, capture_output=True)
    assert built.stdout == (b"(8, 9)\n" if symbol else b"")
    assert not symbol or (symbol in (root / "a.o").read_bytes() and (root / "b.o").exists())


@pytest.mark.parametrize(
    "search",
    [
        "[name for _, _, names in os.walk('.') for name in names]",
        "glob.glob('**/*.pyx', recursive=True)",
        "list(pathlib.Path().rglob('*.pyx'))",
        "os.listdir('out') + [entry.name for entry in os.scandir('src')]",
    ],
)
def test_a_search_for_sources_passes_over_the_environment(make_repo, search):
    root = make_repo({"src/own.pyx": "", "out/env/pandas/theirs.pyx": ""})
    code = (
        f"import glob, os, pathlib, sys; sys.base_prefix = os.path.abspath('out/env'); print(len({search}))"
    )
    environ = os.environ | {"PYTHONPATH": str(INSIDE / "build_site")}
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, env=environ) == b"1\n"
