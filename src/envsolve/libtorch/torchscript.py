"""What a TorchScript file shows from outside. Nothing is unpickled, and the weights are never read."""

import re
import zipfile
import zlib
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import Struct

from envsolve.errors import InputError
from envsolve.libtorch.archives import Mark, facts

LARGEST_INFLATED = 128 * 2**20  # of code and pickles, in all
_READ = ("version", ".data/version", "data.pkl", "constants.pkl", "model.json", "code/*")
_BUILT_IN = {"aten", "prim", "prims", "quantized", "prepacked", "mkldnn", "profiler"}
_OPERATOR = re.compile(rb"(?<![\w.])ops\.(\w+)\.(\w+)\(")
_FIXED_DEVICE = re.compile(rb'torch\.device\("([a-z]+(?::\d+)?)"\)')
_GPU_STORAGE = re.compile(rb'(?:X[\x06\x07]\0\0\0|"device": ?")cuda:\d')
_CHECKPOINT = (
    "is a checkpoint from torch.save, which libtorch can't run. "
    "Load it in Python, and save torch.jit.trace(model, example) instead"
)


class Model(Struct, frozen=True):
    name: str
    format: int
    marks: tuple[Mark, ...]  # those that the file has
    operators: tuple[str, ...]  # from outside libtorch: "torchvision::nms"
    fixed_devices: tuple[str, ...]
    saved_on_gpu: bool


def _describe_other(head: bytes) -> str:
    if head.startswith(b"\x80"):
        return _CHECKPOINT
    if head.startswith(b"version https://git-lfs"):
        return "is a Git LFS pointer. Fetch the model with `git lfs pull`"
    if head.startswith(b"PK"):
        return "is a damaged or incomplete archive"
    return "is not a TorchScript file, which is a zip archive written by torch.jit.save"


def _inflate(path: Path, archive: zipfile.ZipFile) -> dict[str, bytes]:
    """Every member by its name below the archive's one folder; empty where it isn't needed."""
    members, room = {}, LARGEST_INFLATED
    for member in archive.infolist():
        name = member.filename.partition("/")[2]
        members[name] = b""
        if not any(fnmatchcase(name, pattern) for pattern in _READ):
            continue
        # torch writes only these two methods, and zipfile can't bound what the others inflate to.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & 1:
            raise InputError(f"{path} was not packed by torch: {name} is encrypted or oddly compressed.")
        room -= member.file_size
        if room < 0:
            raise InputError(
                f"{path} unpacks to over the limit of {LARGEST_INFLATED >> 20} MiB of code and pickles. "
                "Pass --traced-with instead."
            )
        with archive.open(member) as stream:
            members[name] = stream.read(member.file_size)
    return members


def _members(path: Path) -> dict[str, bytes]:
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    with path.open("rb") as file:
        head = file.read(32)
        try:
            return _inflate(path, zipfile.ZipFile(file))
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError):
            raise InputError(f"{path} {_describe_other(head)}.") from None


def read_model(path: Path) -> Model:
    members = _members(path)
    if "constants.pkl" not in members and "model.json" not in members:
        if "data.pkl" in members:
            raise InputError(f"{path} {_CHECKPOINT}.")
        if "archive_format" in members or "serialized_exported_program.json" in members:
            raise InputError(
                f"{path} is a torch.export archive, not TorchScript. Pass --traced-with instead."
            )
        raise InputError(f"{path} {_describe_other(b'')}.")
    version = members.get(".data/version", members.get("version", b"")).strip()
    if not re.fullmatch(rb"\d{1,4}", version):
        raise InputError(f"{path} has no readable format version, so libtorch won't load it.")
    code = b"\n".join(text for name, text in members.items() if fnmatchcase(name, "code/*.py"))
    operators = {(space.decode(), name.decode()) for space, name in _OPERATOR.findall(code)}
    return Model(
        name=path.name,
        format=int(version),
        marks=tuple(
            mark
            for mark in facts().marks
            if any(
                fnmatchcase(name, mark.member) and mark.text.encode() in text
                for name, text in members.items()
            )
        ),
        operators=tuple(sorted(f"{space}::{name}" for space, name in operators if space not in _BUILT_IN)),
        fixed_devices=tuple(sorted({device.decode() for device in _FIXED_DEVICE.findall(code)})),
        saved_on_gpu=any(
            _GPU_STORAGE.search(members.get(name, b""))
            for name in ("data.pkl", "constants.pkl", "model.json")
        ),
    )
