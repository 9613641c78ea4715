import contextlib
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from envsolve.errors import InputError
from envsolve.libtorch import torchscript
from envsolve.libtorch.cmake_lists import read_cmake_lists

SCRIPT = {"version": "3\n", "data.pkl": b"\x80\x02.", "constants.pkl": b"\x80\x02).", "code/__torch__.py": ""}


def packed(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(f"net/{name}", content)
    return buffer.getvalue()


@pytest.fixture
def with_model(cli, tmp_path):
    def run(content, *flags):
        (tmp_path / "net.pt").write_bytes(content)
        return cli("libtorch", "--platform", "linux-64", "--model", tmp_path / "net.pt", "--json", *flags)

    return run


@pytest.mark.parametrize(
    ("members", "span", "version"),
    [
        ({"version": "1\n", "model.json": "{}"}, "1.0.0 to 1.2.0", "1.2.0"),
        (SCRIPT, "1.5.0 to 2.0.1", "2.0.1"),
        (SCRIPT | {"code/__torch__/a.py": "_is_full_backward_hook : None"}, "1.8.0 to 2.0.1", "2.0.1"),
        (SCRIPT | {".data/version": "10\n"}, "1.12.0 to 2.0.1", "2.0.1"),
        (SCRIPT | {".data/serialization_id": "1"}, "2.1.0 or later", "2.6.0"),
    ],
)
def test_the_model_dates_its_writer(with_model, members, span, version):
    result = with_model(packed(members), "--gpu", "cpu", "--no-cxx11-abi").json
    assert result["version"] == version
    assert any(span in reason["why"] for reason in result["reasons"])


def test_an_archive_too_old_for_the_model_is_never_offered(with_model):
    assert (
        with_model(packed(SCRIPT | {".data/serialization_id": "1"}), "--gpu", "t4", "--cuda", "10.2").status
        == 1
    )
    assert "file format 99" in with_model(packed(SCRIPT | {"version": "99"}), "--gpu", "t4").err


def test_traps_in_the_model_and_nothing_is_unpickled(with_model, tmp_path):
    code = 'a = ops.torchvision.nms(x)\nb = ops.prim.NumToTensor(y)\nc = torch.to(x, torch.device("cuda:1"))'
    pickle = f"cos\nmkdir\n(V{tmp_path}/ran\ntR".encode() + b"X\x06\0\0\0cuda:0."
    result = with_model(packed(SCRIPT | {"code/__torch__.py": code, "data.pkl": pickle}), "--gpu", "cpu").json
    traps = {trap["id"]: trap["text"] for trap in result["traps"]}
    assert "calls torchvision::nms, which" in traps["custom-operators"]
    assert "cuda:1" in traps["fixed-device"]
    assert "tensors-on-gpu" in traps
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (packed({"data.pkl": b".", "version": "3"}), "torch.save"),
        (b"\x80\x02\x8a\nl\xfc", "torch.save"),
        (packed({"archive_format": "pt2"}), "torch.export"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (packed(SCRIPT)[:100], "incomplete"),
        (packed(SCRIPT | {"version": "three"}), "format version"),
        (packed(SCRIPT, zipfile.ZIP_BZIP2), "oddly compressed"),
        (b"", "not a TorchScript file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_named_for_what_they_are(with_model, content, message):
    result = with_model(content, "--gpu", "cpu")
    assert result.status == 2
    assert message in result.err


def test_an_archive_bomb_meets_the_limit_and_weights_do_not(with_model, monkeypatch):
    monkeypatch.setattr(torchscript, "LARGEST_INFLATED", 2**20)
    bomb = {f"code/{number}.py": bytes(2**18) for number in range(5)}
    assert "limit of 1 MiB" in with_model(packed(SCRIPT | bomb), "--gpu", "cpu").err
    assert with_model(packed(SCRIPT | {"data/0": bytes(2**21)}), "--gpu", "cpu").status == 0


@given(st.integers(0, len(packed(SCRIPT)) - 1), st.integers(0, 255))
def test_a_damaged_model_is_read_or_refused(tmp_path_factory, position, byte):
    content = bytearray(packed(SCRIPT))
    content[position] = byte
    path = tmp_path_factory.getbasetemp() / "damaged.pt"
    path.write_bytes(content)
    with contextlib.suppress(InputError):
        assert torchscript.read_model(path).format == 3


ROS_NODE = """\
project(detector)
set(CMAKE_CXX_STANDARD 11)
# add_definitions(-D_GLIBCXX_USE_CXX11_ABI=0)
#[[ find_package(Torch 1.4 EXACT)
]]
FIND_PACKAGE(catkin REQUIRED COMPONENTS roscpp)
find_package(CUDA 11.3 EXACT REQUIRED)
find_package(Torch 1.11 REQUIRED)
message("not /usr/local/cuda-10.2 (old)")
add_executable(viewer viewer.cpp)
add_executable(${PROJECT_NAME}_node
  node.cpp)
target_link_libraries(${PROJECT_NAME}_node nvinfer "${TORCH_LIBRARIES}")
"""


def test_a_ros_node_beside_tensorrt(cli, make_repo):
    flags = ("libtorch", "--gpu", "3090", "--platform", "linux-64", "--json")
    project = make_repo({"CMakeLists.txt": ROS_NODE})
    result = cli(*flags, "--cmake", project, "--traced-with", "1.9.0").json
    assert (result["version"], result["variant"], result["cxx11_abi"]) == ("1.11.0", "cu113", True)
    assert "target_link_libraries(${PROJECT_NAME}_node ${TORCH_LIBRARIES})" in result["cmake"]
    assert {"tensorrt", "cxx-standard", "keep-cuda-linux"} <= {trap["id"] for trap in result["traps"]}
    assert "CMakeLists.txt:7" in {reason["origin"] for reason in result["reasons"]}

    overruled = cli(*flags, "--cmake", project, "--cuda", "11.8", "--no-cxx11-abi").json
    assert (overruled["variant"], overruled["cxx11_abi"]) == ("cu118", False)
    assert "old-abi-beside-system-libraries" in {trap["id"] for trap in overruled["traps"]}


def test_a_windows_debug_project(cli, make_repo):
    text = 'set(CMAKE_BUILD_TYPE Debug)\r\nset(CUDA_TOOLKIT_ROOT_DIR "C:/NVIDIA/CUDA/v11.8")\r\n'
    project = make_repo({"CMakeLists.txt": text.encode("utf-8-sig")})
    result = cli("libtorch", "--gpu", "3060", "--platform", "win-64", "--cmake", project, "--json").json
    assert (result["debug"], result["variant"]) == (True, "cu118")


def test_branches_that_differ_decide_nothing(make_repo):
    text = "if(A)\nset(F -D_GLIBCXX_USE_CXX11_ABI=0)\nelse()\nset(F -D_GLIBCXX_USE_CXX11_ABI={})\nendif()"
    assert read_cmake_lists(make_repo({"CMakeLists.txt": text.format(1)})).cxx11_abi is None
    assert read_cmake_lists(make_repo({"CMakeLists.txt": text.format(0)})).cxx11_abi.value == "0"


def test_an_odd_target_name_stays_out_of_the_snippet(make_repo):
    assert (
        read_cmake_lists(make_repo({"CMakeLists.txt": 'add_executable("a) file(x" a.cpp)'})).target == "app"
    )


def test_missing_and_empty_files(cli, make_repo, tmp_path):
    assert "not a file" in cli("libtorch", "--gpu", "t4", "--model", tmp_path).err
    assert "not a file" in cli("libtorch", "--gpu", "t4", "--cmake", tmp_path).err
    assert (
        "no CMake commands"
        in cli("libtorch", "--gpu", "t4", "--cmake", make_repo({"CMakeLists.txt": ""})).err
    )
