"""The Dockerfile, and the definitions for a devcontainer and for Apptainer."""

import json
import re
from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from envsolve.errors import InputError
from envsolve.facts.data import load
from envsolve.lock import Lock
from envsolve.render.scripts import SETUP
from envsolve.render.text import MARK, fill, header, label, slug, title

DEVCONTAINER = ".devcontainer/devcontainer.json"
ON_REQUEST = {"devcontainer": DEVCONTAINER, "apptainer": "apptainer.def"}
NAMES = ("Dockerfile", ".dockerignore", "Dockerfile.dockerignore", *ON_REQUEST.values())

_PLAIN_PATH = re.compile(r"[A-Za-z0-9_./][A-Za-z0-9_./+-]*")
_LEFT_OUT = (".git", "**/.env", "**/.venv", "**/__pycache__", "**/build/temp.*", "**/*.sif")
_CHECKPOINTS = ("**/*.ckpt", "**/*.pth", "**/*.safetensors")


class _Pin(Struct, frozen=True):
    pin: str


class _CudaImages(Struct, frozen=True):
    images: dict[str, str]


class _Images(Struct, frozen=True):
    base: _Pin
    micromamba: _Pin
    rattler: _Pin
    cuda: _CudaImages


class Layout(Struct, frozen=True):
    """Where the checkout is, seen from the output folder, and the other way round."""

    checkout: str = ""  # empty: there is none, and the install script clones it
    outputs: str = ""  # empty unless the output folder is in the checkout

    @property
    def shares_context(self) -> bool:
        """One build context can hold both, unless the path between them would need quoting."""
        return bool(_PLAIN_PATH.fullmatch(self.outputs))


@cache
def _images() -> _Images:
    return load("images.yaml", _Images)


def _can_prune(lock: Lock) -> bool:
    return bool(lock.toolchain and not lock.toolchain.at_run_time)


def _nvidia_settings(lock: Lock) -> str:
    if not lock.target.gpus:
        return ""
    settings = ["NVIDIA_VISIBLE_DEVICES=all", "NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics,video"]
    if lock.torch and lock.torch.cuda:
        major, minor = map(int, lock.torch.cuda.split(".")[:2])
        # From CUDA 11 on, any driver of the major version will do.
        settings.append(f'NVIDIA_REQUIRE_CUDA="cuda>={major}.{0 if major >= 11 else minor}"')
    settings.append("LD_LIBRARY_PATH=/usr/local/nvidia/lib:/usr/local/nvidia/lib64")
    return "ENV " + " \\\n    ".join(settings) + "\n"


def _system_toolkit(lock: Lock) -> dict[str, str]:
    """With --nvcc the lock holds no CUDA compiler, so it is copied out of one of NVIDIA's images."""
    if not (lock.toolchain and lock.toolchain.system_nvcc and lock.toolchain.nvcc):
        return {"cuda_stage": "", "copy_toolkit": "", "run_time_toolkit": ""}
    version = ".".join(re.findall(r"\d+", lock.toolchain.nvcc)[:2])
    home = f"/usr/local/cuda-{version}"
    image = _images().cuda.images.get(version)
    argument = (
        f"ARG CUDA_IMAGE={image}"
        if image
        else f"# No nvidia/cuda image is known for CUDA {version}: name one that has {home}.\nARG CUDA_IMAGE"
    )
    whole = f"COPY --from=cuda {home} {home}\n"
    runtime = f"COPY --from=cuda {home}/lib64/libcudart.so.* {home}/lib64/\n"
    return {
        "cuda_stage": f"{argument}\n\nFROM ${{CUDA_IMAGE}} AS cuda\n",
        "copy_toolkit": whole,
        "run_time_toolkit": runtime if _can_prune(lock) else whole,
    }


def dockerfile(lock: Lock, layout: Layout) -> str:
    image = slug(lock.project.name)
    checkout_stage = ""
    if layout.shares_context:
        arguments = "." if layout.outputs == "." else f"-f Dockerfile {layout.checkout}"
    else:
        checkout = layout.checkout if _PLAIN_PATH.fullmatch(layout.checkout) else "CHECKOUT"
        cloned = lock.project.url and lock.project.commit
        arguments = "." if cloned and not layout.checkout else f"--build-context checkout={checkout} ."
        checkout_stage = (
            "\n# --build-context checkout=DIR takes this stage's place."
            f"{' Without it, the locked commit is cloned.' if cloned else ''}\n"
            "FROM scratch AS checkout\nWORKDIR /\n"
        )
    prune_stage = (
        "\n# The repo compiles nothing while it runs.\nFROM packages AS pruned\n"
        "RUN bash /opt/envsolve/install.sh --stage prune --prefix /opt/env\n"
    )
    architecture = "arm64" if lock.target.platform == "linux-aarch64" else "amd64"
    return fill(
        "Dockerfile",
        title=title(lock),
        image=image,
        base=_images().base.pin,
        build_arguments=f"--platform linux/{architecture} -t {image} {arguments}",
        gpu_flag="--gpus all " if lock.target.gpus else "",
        outputs=f"{layout.outputs}/" if layout.shares_context and layout.outputs != "." else "",
        checkout_stage=checkout_stage,
        source="." if layout.shares_context else "--from=checkout .",
        prune_stage=prune_stage if _can_prune(lock) else "",
        environment_stage="pruned" if _can_prune(lock) else "packages",
        nvidia=_nvidia_settings(lock),
        **_system_toolkit(lock),
    )


def dockerignore(lock: Lock, layout: Layout) -> str:
    if layout.shares_context:
        lines = [*_LEFT_OUT, f"{layout.outputs}/env".removeprefix("./")]
        lines += ["# Mount checkpoints when the container runs.", *_CHECKPOINTS]
    else:
        lines = ["*", "!envsolve.lock", "!install.sh", f"!{SETUP}"]
    return header(lock) + "\n".join(lines) + "\n"


def devcontainer(lock: Lock, layout: Layout) -> str:
    if layout.checkout and not _PLAIN_PATH.fullmatch(layout.checkout):
        raise InputError(
            f"A devcontainer can't mount {layout.checkout!r}. Choose an --out inside the checkout."
        )
    source = layout.checkout if layout.checkout[:1] == "/" else f"${{localWorkspaceFolder}}/{layout.checkout}"
    mount = (
        f"type=bind,source={source}" if layout.checkout else f"type=volume,source={slug(lock.project.name)}"
    )
    document = {
        "name": f"{label(lock.project.name)} ({MARK})",
        "build": {
            "dockerfile": "../Dockerfile",
            "context": f"../{layout.checkout}" if layout.shares_context else "..",
            "target": "development",
        },
        "workspaceMount": f"{mount},target=/workspace",
        "workspaceFolder": "/workspace",
        "runArgs": ["--shm-size=8g", *(["--gpus=all"] if lock.target.gpus else [])],
        "remoteUser": "app",
        "postCreateCommand": "bash /opt/envsolve/install.sh --stage project --prefix /opt/env /workspace",
        "customizations": {"vscode": {"settings": {"python.defaultInterpreterPath": "/opt/env/bin/python"}}},
    }
    return json.dumps(document, indent=2) + "\n"


def apptainer(lock: Lock, layout: Layout) -> str:
    copy_source = ""
    if layout.checkout:
        # In octal where it isn't plain: no quoting hides "%post" or "{{" from Apptainer's own parser.
        octal = "".join(f"\\{byte:03o}" for byte in layout.checkout.encode("utf-8", "surrogateescape"))
        folder = layout.checkout if _PLAIN_PATH.fullmatch(layout.checkout) else f"\"$(printf '{octal}')\""
        patterns = " ".join(f"--exclude='{each.removeprefix('**/')}'" for each in _LEFT_OUT + _CHECKPOINTS)
        copy_source = (
            f"    tar -C {folder} --exclude-tag-all=conda-meta \\\n        {patterns} \\\n"
            '        -cf - . | tar -C "$APPTAINER_ROOTFS/workspace" --no-same-owner -xf -\n'
        )
    prune = "    bash /opt/envsolve/install.sh --stage prune --prefix /opt/env\n"
    return fill(
        "apptainer.def",
        title=title(lock),
        image=slug(lock.project.name),
        base=_images().base.pin,
        gpu_flag="--nv " if lock.target.gpus else "",
        copy_source=copy_source,
        prune=prune if _can_prune(lock) else "",
    )


def render(lock: Lock, layout: Layout, extra: Sequence[str]) -> dict[str, str]:
    if unknown := set(extra) - ON_REQUEST.keys():
        raise InputError(f"There is no container kind {min(unknown)!r}. Choose {' or '.join(ON_REQUEST)}.")
    if not lock.target.platform.startswith("linux"):
        if extra:
            raise InputError("Containers run Linux. Lock with --platform linux-64 or linux-aarch64.")
        return {}
    images = _images()
    files = {
        "Dockerfile": dockerfile(lock, layout),
        ".dockerignore": dockerignore(lock, layout),
        f"{SETUP}/bootstrap.sh": fill(
            "bootstrap.sh", rattler=images.rattler.pin, micromamba=images.micromamba.pin
        ),
    }
    if layout.shares_context:  # Docker looks for this one first, and for the other only in the context's root
        files["Dockerfile.dockerignore"] = files[".dockerignore"]
    if "devcontainer" in extra:
        files[DEVCONTAINER] = devcontainer(lock, layout)
    if "apptainer" in extra:
        files[ON_REQUEST["apptainer"]] = apptainer(lock, layout)
    return files
