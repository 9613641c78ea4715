"""Runs on the audited Python, from 3.6 on. Answers argv[2:], a JSON line each, into the file argv[1]."""

import sys

if __name__ == "__main__" and sys.path[0].endswith("doctor"):
    del sys.path[0]  # this file's neighbours must not shadow the environment's modules

import importlib
import importlib.machinery
import json
import os
import platform
import re
import warnings


def interpreter() -> object:
    return {
        "executable": sys.executable,
        "version": platform.python_version(),
        "path": sys.path,
        "standard_library": os.path.dirname(os.__file__),
        "suffixes": importlib.machinery.EXTENSION_SUFFIXES,
    }


def kernels() -> object:
    torch = importlib.import_module("torch")
    if hasattr(torch._C, "_cuda_getArchFlags"):
        return re.findall(r"sm_(\w+)", torch._C._cuda_getArchFlags() or "")
    return re.findall(r"code=sm_(\w+)", torch.__config__.show()) if hasattr(torch, "__config__") else []


def numpy_bridge() -> object:
    importlib.import_module("torch").from_numpy(importlib.import_module("numpy").ones(1)).numpy()
    return None


def cuda() -> object:
    torch = importlib.import_module("torch")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if not torch.cuda.is_available():
            raise RuntimeError(caught[-1].message if caught else "torch.cuda.is_available() is False")
    return None


def answer(question: str) -> object:
    if question.startswith("import "):
        importlib.import_module(question.split()[1])
        return None
    return {"interpreter": interpreter, "kernels": kernels, "numpy": numpy_bridge, "cuda": cuda}[question]()


if __name__ == "__main__":
    destination, questions = sys.argv[1], sys.argv[2:]
    del sys.argv[1:]
    for question in questions:
        try:
            line = json.dumps({"value": answer(question)})
        except BaseException as error:
            line = json.dumps({"error": f"{type(error).__name__}: {error}"})
        with open(destination, "a") as answers:
            answers.write(line + "\n")
    os._exit(0)
