# Bounds that packages' metadata omits.

omitted:
  - package: torch
    requires: numpy
    why: torch converts to and from its arrays, and warns at import without it
    source: import torch in an environment without numpy
    status: measured
  - package: torch
    versions: "<2.3"
    requires: numpy<2
    why: it was compiled against numpy 1, and reports "Numpy is not available" with numpy 2
    source: https://github.com/pytorch/pytorch/issues/132179
    status: documented
  - package: torch
    versions: "<2.2"
    requires: setuptools<70
    why: its extension builder imports packaging from pkg_resources
    source: torch/utils/cpp_extension.py in the wheels, and the files of setuptools 69.5.1 and 70.0.0
    status: measured
  - package: torch
    versions: "<1.11"
    requires: setuptools<59.6
    why: its tensorboard module reads distutils.version without importing it
    source: import torch.utils.tensorboard on torch 1.9.1
    status: measured
  - package: torch-geometric
    versions: "<2.3"
    requires: torch-scatter
    why: it imports torch_scatter
    source: the files of torch-geometric 2.2.0
    status: measured
  - package: torch-geometric
    versions: "<2.3"
    requires: torch-sparse
    why: it imports torch_sparse
    source: the files of torch-geometric 2.2.0
    status: measured

# A release that breaks much of what was published before it. `before` is about the day from which
# packages were built for it.
horizons:
  - package: numpy
    specifier: "<2"
    before: 2024-04-01
    binds: compiled
    why: modules compiled against numpy 1 don't load on numpy 2
    source: https://github.com/pytorch/pytorch/issues/132179
    status: documented
  - package: numpy
    specifier: "<1.24"
    before: 2022-12-18
    why: numpy 1.24 removed np.int, np.float and ragged arrays
    source: api/numpy.json
    status: measured
  - package: pillow
    specifier: "<10"
    before: 2023-07-01
    why: Pillow 10 removed Image.ANTIALIAS, Image.LINEAR and getsize
    source: api/pillow.json
    status: measured
  - package: protobuf
    specifier: "<3.21"
    before: 2022-05-26
    binds: all
    why: protobuf 4.21 refuses code made by older generators
    source: import tensorboardX 2.1 with protobuf 4.21.1
    status: measured
  - package: setuptools
    specifier: "<81"
    before: 2025-11-30
    why: later releases drop pkg_resources, which older packages import without declaring it
    source: the files of setuptools' wheels
    status: measured
