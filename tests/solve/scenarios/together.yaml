a dependency has the day of the pinned package that needs it:
  repo: {requirements.txt: "aa==1\n"}
  index:
    aa: {"1": {date: 2020-11-01, requires: [bb]}, "2": 2021-01-01}
    bb: {"1": 2020-10-01, "2": 2021-02-01}
  expect: {bb: "1"}

and of a package that was abandoned long before:
  repo: {requirements.txt: "aa\n"}
  options: {python: "3.7"}
  index:
    aa: {"1": {date: 2019-06-01, requires: [bb]}}
    bb: {"1": 2019-05-01, "2": 2021-02-01}
  expect: {bb: "1"}

a maximum that a package asserts binds:
  repo: {train.py: "import aa\n", requirements.txt: "aa\nbb\n"}
  index:
    aa: {"1": {date: 2020-12-01, files: {aa/__init__.py: "import bb\nassert parse(bb.__version__) < parse('2.0')\n"}}}
    bb: {"1.0": 2020-10-01, "2.0": 2021-02-01}
  expect: {bb: "1.0"}
  says: ["aa 1 insists on bb <2.0 as it is imported (aa/__init__.py:2)"]

and so does the minimum of a package that only another imports:
  repo: {train.py: "import cc\n", requirements.txt: "cc\n"}
  index:
    cc: {"1": {date: 2020-12-01, requires: [aa]}}
    aa: {"1": {date: 2020-12-01, requires: [bb], files: {aa/__init__.py: "", aa/version.py: "_minimum_bb_version = '2.0'\n"}}}
    bb: {"1.0": 2020-10-01, "2.0": 2021-06-01}
  expect: {bb: "2.0"}
  says: ["aa 1 insists on bb >=2.0 as it is imported (aa/version.py:1)"]

a minimum that it asserts moves it back to suit the authors' pin:
  repo: {train.py: "import aa\n", requirements.txt: "aa\nbb==1.0\n"}
  index:
    aa:
      "1": 2020-09-01
      "2": &asserting {date: 2020-12-01, files: {aa/__init__.py: "import bb\nassert bb.__version__ >= '2.0'\n"}}
      "3": *asserting
      "4": *asserting
    bb: {"1.0": 2020-10-01, "2.0": 2021-02-01}
  expect: {aa: "1", bb: "1.0", relaxed: []}

the minimums of an extra that is in use bind:
  date: 2023-12-01
  repo: {train.py: "import torch, aa\n", requirements.txt: "aa\ntorch==1.13.1\n"}
  index:
    aa:
      "1": {date: 2023-01-01, requires: ["torch>=1.9,<1.12; extra == 'torch'"]}
      "2": {date: 2023-10-01, requires: ["torch>=2.0; extra == 'torch'"]}
      "3": {date: 2023-11-01, requires: ["torch>=2.1; extra == 'torch'"]}
  expect: {aa: "1", torch: 1.13.1+cu117}

a keyword that a release dropped:
  repo: {train.py: "import aa\naa.Trainer(gpus=1)\n", requirements.txt: "aa\n"}
  index:
    aa:
      "1": {date: 2020-09-01, files: {aa/__init__.py: "class Trainer:\n def __init__(self, gpus): ...\n"}}
      "2": {date: 2021-02-01, files: {aa/__init__.py: "class Trainer:\n def __init__(self, devices): ...\n"}}
  expect: {aa: "1"}
  says: ["train.py:2 passes gpus= to aa.Trainer"]

a pin on a source package holds:
  repo: {requirements.txt: "aa==2\n"}
  index: {aa: {"1": 2020-01-01, "2": {date: 2020-06-01, wheels: ["3.8"], platforms: [win-64], sdist: true}}}
  expect: {aa: "2", sdists: [aa], relaxed: []}

a source package with a malformed requirement is built with the tools of its day:
  date: 2025-06-01
  repo: {train.py: "import aa\n", requirements.txt: "aa\n"}
  index: {aa: {"1": {date: 2021-10-01, wheels: [], requires: ["bb>=3.; extra == 'other'"]}}}
  expect: {setuptools: 59.5.0, python: "3.11"}

no-deps brings no constraints, and what the package imports is still locked:
  repo: {install.sh: "pip install --no-deps aa\n"}
  index:
    aa: {"1": {date: 2020-01-01, requires: [numpy<1, bb], files: {aa/__init__.py: "import tqdm\n"}}}
    tqdm: {"4.0": 2020-01-01}
  expect: {aa: "1", tqdm: "4.0", bb: null}

a freeze's backends stay, and the rest of the machine doesn't:
  repo: {train.py: "import aa\n", requirements.txt: "Package Version\naa 1\nbb 1\ncc 1\ndd 1\n"}
  index:
    aa: {"1": {date: 2020-01-01, requires: ["bb; extra == 'excel'", "cc; extra == 'test'"]}}
    bb: {"1": 2019-01-01, "2": 2020-01-01}
    cc: {"1": 2019-01-01}
    dd: {"1": 2019-01-01}
  expect: {bb: "1", cc: null, dd: null}

a likely import is locked if it changes nothing else:
  repo:
    train.py: "import torch\nif kind == 'a':\n import tqdm\nelif kind == 'b':\n import lmdb\nelif kind == 'c':\n import yacs\n"
  index:
    tqdm: {"4.0": 2020-01-01}
    lmdb: {"1.0": {date: 2020-01-01, wheels: [], languages: [c]}}
    yacs: {"1.0": {date: 2020-01-01, requires: [numpy<1.14]}}
  expect: {tqdm: "4.0", lmdb: null, yacs: null, warnings: []}

a call implies its backend:
  repo: {train.py: "import pandas\npandas.read_excel(x).to_parquet(y)\n"}
  index: {pandas: {"1": 2020-01-01}, openpyxl: {"3": 2020-01-01}, pyarrow: {"2": 2020-01-01}}
  expect: {openpyxl: "3", pyarrow: "2"}

a backend that only later releases load:
  date: 2026-06-01
  repo: {train.py: "import torchaudio\ntorchaudio.load(x)\n", requirements.txt: "torch==2.9.1\n"}
  index: {soundfile: {"0.13": 2025-01-01}, torchcodec: {"0.9.1": 2025-12-10, "0.11.0": 2026-03-24}}
  expect: {torchcodec: 0.9.1}

a package that predates a change in torch keeps the older torch:
  date: 2025-04-01
  repo: &loads {train.py: "import torch, aa\naa.restore(x)\n", requirements.txt: "aa==1\n"}
  index: &restores {aa: {"1": {date: 2022-06-01, files: {aa/__init__.py: "import torch\ndef restore(x):\n return torch.load(x)\n"}}}}
  expect: {torch: 2.5.1+cu124, package_edits: []}

and is edited where the card forbids that:
  date: 2025-04-01
  gpu: "5090"
  repo: *loads
  index: *restores
  expect: {package_edits: ["aa/__init__.py:3 torch-load"]}

and is edited too, and not moved forward, when no one pins it:
  gpu: "5090"
  date: 2022-07-01
  repo: {train.py: "import torch, aa\naa.restore(x)\n", requirements.txt: "aa\n"}
  index:
    aa:
      "1": {date: 2022-06-01, files: {aa/__init__.py: "import torch\ndef restore(x):\n return torch.load(x)\n"}}
      "2": {date: 2025-06-01, files: {aa/__init__.py: "def restore(x):\n return x\n"}}
  expect: {aa: "1", package_edits: ["aa/__init__.py:3 torch-load"]}

a program that the code runs is locked:
  repo: {train.py: "import os\nos.system('ffmpeg -i a b')\nos.system('blender -b')\n"}
  expect: {conda: [ffmpeg, python, uv]}
  says: ["ffmpeg: train.py:2 runs ffmpeg"]

an empty submodule that nothing needs only warns:
  repo: {.gitmodules: "path = viewer\npath = ops\n", train.py: "import ops\n"}
  expect: {}
  says: ["viewer is a git submodule that isn't checked out. The main code doesn't", "ops is a git submodule that isn't checked out, so"]

a dependency must hold the module that its dependant imports:
  repo: {train.py: "import aa\n", requirements.txt: "aa\n"}
  index:
    aa: {"1": 2020-01-01, "2": {date: 2020-06-01, requires: [bb], files: {aa/__init__.py: "import bb.data\n"}}}
    bb: {"0.1": {date: 2020-01-01, size: 900, files: {sample.py: ""}}}
  expect: {aa: "1", bb: null}

and is a gap where every release that may be taken asks for it:
  repo: {train.py: "import aa\n", requirements.txt: "aa==2\n"}
  index:
    aa: {"1": 2020-01-01, "2": {date: 2020-06-01, requires: [bb], files: {aa/__init__.py: "import bb.data\n"}}}
    bb: {"0.1": {date: 2020-01-01, size: 900, files: {sample.py: ""}}}
  expect: {aa: "2"}
  says: ["aa 2 imports bb (aa/__init__.py:1), which no release of bb holds. Name a copy"]

a known clash is avoided:
  date: 2025-06-01
  repo: {train.py: "import openai, httpx\n", requirements.txt: "openai<1.52\n"}
  index:
    openai: {"1.51.0": {date: 2025-05-01, requires: [httpx]}}
    httpx: {"0.27.2": 2024-08-27, "0.28.1": 2024-12-06}
  expect: {httpx: 0.27.2, warnings: []}

and is named where a flag forces it:
  date: 2025-06-01
  repo: {train.py: "import openai\n"}
  options: {extra: [httpx>=0.28]}
  index:
    openai: {"1.51.0": {date: 2025-05-01, requires: [httpx]}}
    httpx: {"0.27.2": 2024-08-27, "0.28.1": 2024-12-06}
  expect: {httpx: 0.28.1}
  says: ["it passes proxies= to httpx's client, and the lock has httpx 0.28.1"]

logging images needs pillow:
  repo: {train.py: "from torch.utils.tensorboard import SummaryWriter\n"}
  index: {tensorboard: {"2.4": 2020-11-01}, six: {"1.15": 2020-05-01}, pillow: {"8.1.0": 2021-01-02}}
  expect: {pillow: 8.1.0}

a pure package's ceiling on torch gives way where the card leaves no torch under it:
  gpu: "5090"
  repo: {train.py: "import torch, aa\n", requirements.txt: "aa\n"}
  index: {aa: {"1": {date: 2021-01-01, requires: ["torch>=1.7,<2"]}}}
  expect: {aa: "1", torch: 2.8.0+cu128, gaps: []}
  says: ["aa 1 asks for torch<2,>=1.7, and none of those runs on the GeForce RTX 5090"]

so too for its source package, where its older releases clash over something else:
  gpu: "5090"
  repo: {train.py: "import torch, aa, bb\n", requirements.txt: "aa==2\nbb\n"}
  index:
    aa:
      "1": {date: 2020-01-01, requires: ["cc<2"]}
      "2": {date: 2021-01-01, wheels: [], requires: ["torch==1.7.1"]}
    bb: {"1": {date: 2020-01-01, requires: ["cc>=2"]}}
    cc: {"1": {date: 2019-01-01}, "2": {date: 2020-01-01}}
  expect: {aa: "2", torch: 2.8.0+cu128}

so too for a package that is only listed:
  gpu: "5090"
  repo: {train.py: "import torch\n", requirements.txt: "aa\n"}
  index: {aa: {"1": {date: 2021-01-01, requires: ["torch<2"]}}}
  expect: {aa: "1", torch: 2.8.0+cu128}

and holds against a flag that asks for a newer one:
  repo: {train.py: "import torch, aa\n", requirements.txt: "aa\n"}
  options: {torch: ">=2"}
  index: {aa: {"1": {date: 2021-01-01, requires: ["torch>=1.7,<2"]}}}
  fails: ["aa 1 needs torch<2,>=1.7"]

and holds for a compiled package:
  gpu: "5090"
  repo: {train.py: "import torch, aa\n", requirements.txt: "aa\n"}
  index: {aa: {"1": {date: 2021-01-01, wheels: ["3.9"], requires: ["torch>=1.7,<2"]}}}
  fails: ["aa 1 needs torch<2,>=1.7"]

a package that is older than the locked Python gets that Python's edits:
  date: 2024-01-01
  repo: &abstract {train.py: "import torch, aa\n", requirements.txt: "aa\n"}
  options: {python: "3.11"}
  index: &before_abc {aa: {"1": {date: 2021-01-01, files: {aa/__init__.py: "", aa/b.py: "from collections import Sequence\n"}}}}
  expect: {package_edits: ["aa/b.py:1 collections-abc"]}
  says: ["aa 1 takes an abstract base class from collections (aa/b.py:1), which needs Python <3.10"]

or a warning, where edits are refused:
  date: 2024-01-01
  repo: *abstract
  options: {python: "3.11", edits: false}
  index: *before_abc
  expect: {package_edits: []}
  says: [Leave out --no-edits to have its installed copy edited]

and none on a Python that it was written for:
  repo: *abstract
  options: {python: "3.9"}
  index: *before_abc
  expect: {package_edits: []}

a pin gives way where the release is known to fail on the locked Python:
  repo: &pickles {train.py: "import torch, joblib\n", requirements.txt: "joblib==0.13.2\n"}
  options: {python: "3.9"}
  index: &joblib {joblib: {"0.13.2": {date: 2019-02-13}, "0.14.0": {date: 2019-10-01}}}
  expect: {joblib: "0.14.0"}
  says: [makes code objects as earlier Pythons did]

and stays on a Python that it runs on:
  repo: *pickles
  options: {python: "3.7"}
  index: *joblib
  expect: {joblib: "0.13.2"}

a backend follows the torch that the card needs, past the authors' pin:
  gpu: "5090"
  repo: &logs {train.py: "from torch.utils.tensorboard import SummaryWriter\n", requirements.txt: "pillow==8.1.0\n"}
  index: &boards
    pillow: {"8.1.0": 2021-01-02, "9.1.0": 2022-04-01}
    tensorboard: {"2.4.1": 2021-01-14}
    packaging: {"20.9": 2021-01-29}
    six: {"1.15.0": 2020-05-21}
  expect: {pillow: "9.1.0"}

and keeps that pin beside an older torch:
  repo: *logs
  index: *boards
  expect: {pillow: "8.1.0"}

a shared dependency stays below the release that breaks an older dependent:
  date: 2025-09-01
  repo: {train.py: "import datasets, fsspec\n", requirements.txt: "datasets==2.11.0\nfsspec\n"}
  index:
    datasets: {"2.11.0": {date: 2023-03-29, requires: [fsspec]}}
    fsspec: {"2023.9.2": 2023-09-22, "2024.6.1": 2024-06-27}
  expect: {fsspec: "2023.9.2"}

and so does one that it needs only to check the others:
  date: 2023-06-01
  repo: {train.py: "import transformers, packaging\n", requirements.txt: "transformers==4.5.1\npackaging\n"}
  index:
    transformers: {"4.5.1": {date: 2021-04-13}}
    packaging: {"21.3": 2021-11-18, "23.0": 2023-01-08}
  expect: {packaging: "21.3"}

a cuSOLVER is no newer than the cuBLAS that it links to:
  repo: {train.py: "import aa\n", requirements.txt: "aa\n"}
  index:
    aa: {"1": {date: 2021-01-01, requires: ["nvidia-cublas-cu12<12.9", nvidia-cusolver-cu12]}}
    nvidia-cublas-cu12: {"12.8.4.1": 2020-01-01, "12.9.0.13": 2020-02-01}
    nvidia-cusolver-cu12: {"11.7.3.90": 2020-01-01, "11.7.4.40": 2020-02-01}
  expect: {nvidia-cusolver-cu12: "11.7.3.90"}
