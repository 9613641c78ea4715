"""Build a C++ program with the printed settings against a wheel's libraries, and compare it with Python.

Set ENVSOLVE_TORCH_PYTHON to a Python that has torch. It is a download of a gigabyte or more, so CI has none.
"""

import json
import os
import subprocess

import pytest
from packaging.version import Version

PYTHON = os.environ.get("ENVSOLVE_TORCH_PYTHON")
pytestmark = pytest.mark.skipif(not PYTHON, reason="needs ENVSOLVE_TORCH_PYTHON")

TRACE = """
import json, os, torch
from torch import nn
torch.manual_seed(0)
net = nn.Sequential(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Conv2d(4, 2, 1)).eval()
image = torch.arange(192.0).sin().reshape(1, 3, 8, 8)
torch.jit.trace(net, image).save("net.pt")
print(json.dumps({"version": torch.__version__, "cuda": torch.version.cuda,
                  "root": os.path.dirname(torch.__file__),
                  "abi": torch.compiled_with_cxx11_abi(), "output": net(image).flatten().tolist()}))
"""
MAIN = """
#include <torch/script.h>
#include <cstdio>
int main() {
  auto image = torch::arange(192.0).sin().reshape({1, 3, 8, 8});
  auto output = torch::jit::load(std::string("net.pt")).forward({image}).toTensor().flatten();
  for (int i = 0; i < output.numel(); i++) std::printf("%.9g\\n", output[i].item<float>());
}
"""


def run(command, folder, **variables):
    done = subprocess.run(
        command, shell=True, cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


@pytest.fixture
def wheel(tmp_path):
    (tmp_path / "main.cpp").write_text(MAIN)
    return json.loads(run('"$PYTHON" -c "$TRACE"', tmp_path, PYTHON=PYTHON, TRACE=TRACE))


@pytest.fixture
def settings(cli, wheel):
    machine = ["--gpu", "t4", "--cuda", wheel["cuda"]] if wheel["cuda"] else ["--gpu", "cpu"]
    abi = "--cxx11-abi" if wheel["abi"] else "--no-cxx11-abi"
    result = cli("libtorch", *machine, abi, "--traced-with", wheel["version"], "--json").json
    assert result["version"] == wheel["version"].partition("+")[0]
    return result


def check_program(path, wheel, folder):
    assert list(map(float, run(path, folder).split())) == pytest.approx(wheel["output"], abs=1e-6)
    assert ("libtorch_cuda" in run(f"ldd {path}", folder)) == bool(wheel["cuda"])


def test_with_cmake(wheel, settings, tmp_path):
    head = "cmake_minimum_required(VERSION 3.18)\nproject(demo)\nadd_executable(app main.cpp)\n"
    (tmp_path / "CMakeLists.txt").write_text(head + settings["cmake"])
    run('cmake -B build -DLIBTORCH="$LIBTORCH" && cmake --build build', tmp_path, LIBTORCH=wheel["root"])
    check_program("build/app", wheel, tmp_path)


def test_with_the_compiler_alone(wheel, settings, tmp_path):
    run(f"g++ -Wl,--as-needed main.cpp -o app {settings['compiler_flags']}", tmp_path, LIBTORCH=wheel["root"])
    check_program("./app", wheel, tmp_path)


def test_the_model_is_dated_correctly(cli, wheel, tmp_path):
    chosen = cli("libtorch", "--gpu", "cpu", "--model", tmp_path / "net.pt", "--json").json["version"]
    assert Version(chosen) >= Version(Version(wheel["version"]).public)
