# Building from source happens in the locked environment itself, without isolation.

tooling:
  # In every lock. The floors are the last series that run on Python 3.6.
  requires: ["pip>=21.3", "setuptools>=59", "wheel>=0.37"]
  imported_by_builds: [cffi, cython, ninja, numpy, packaging, psutil, pybind11, requests, six, torch]
  # Range of torch -> the oldest gcc to take, where nvcc allows it.
  gcc: {"": 11, ">=2.9": 13}
  source: builds through install.sh of the repos in docs/benchmarks.md
  status: measured

# Needed to build, and not declared.
prerequisites:
  - packages: [torch-scatter, torch-sparse, torch-cluster, torch-spline-conv, detectron2, pytorch3d]
    requires: [torch]
    source: model-labelled
    status: documented
  - packages: [flash-attn]
    requires: [torch, packaging, psutil, ninja]
    source: model-labelled
    status: documented
  - packages: [mmcv-full]
    requires: [torch, "setuptools<82"]
    source: model-labelled
    status: documented
  - packages: [pycocotools]
    requires: [cython, numpy]
    source: model-labelled
    status: documented

# Code that imports these asserts a narrow range of them. They keep the day of the code under a newer torch.
capped:
  packages: [mmcv, mmcv-full]
  source: mmseg/__init__.py of github:NVlabs/SegFormer
  status: documented

# The name that suits torch's CUDA is locked in place of any other of the project's.
cuda_named:
  - plain: spconv
    by_cuda: {"10.2": spconv-cu102, "11.1": spconv-cu111, "11.3": spconv-cu113, "11.6": spconv-cu116,
              "11.7": spconv-cu117, "11.8": spconv-cu118, "12.0": spconv-cu120, "12.1": spconv-cu121,
              "12.4": spconv-cu124, "12.6": spconv-cu126}
    source: the project's names on PyPI; their kernels were not measured
    status: documented
  - plain: cupy
    by_cuda: {"9.0": cupy-cuda90, "10.0": cupy-cuda100, "10.1": cupy-cuda101, "10.2": cupy-cuda102,
              "11.0": cupy-cuda110, "11.1": cupy-cuda111, "11.2": cupy-cuda11x, "12.0": cupy-cuda12x,
              "13.0": cupy-cuda13x}
    source: the project's names on PyPI; their kernels were not measured
    status: documented

# Locked in place of the name on the left.
stand_ins:
  oldest-supported-numpy: numpy
  pillow-simd: pillow
  sklearn: scikit-learn

# Pages of wheels built for one torch and CUDA. ENVSOLVE_<NAME>_INDEX replaces the url.
publishers:
  pyg:
    url: https://data.pyg.org/whl
    page: "torch-{series}.0+{variant}"
    suffix: .html
    packages: [torch-scatter, torch-sparse, torch-cluster, torch-spline-conv]
    source: README of github:rusty1s/pytorch_scatter
    status: documented
  openmmlab:
    url: https://download.openmmlab.com/mmcv/dist
    page: "{variant}/torch{series}.0"
    suffix: /index.html
    packages: [mmcv, mmcv-full]
    source: install lines in public repositories; OpenMMLab's own page was not opened
    status: documented
