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
