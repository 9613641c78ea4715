# Builds on PyTorch's own index (download.pytorch.org/whl). None was opened: all are documented.
status: documented
source:
  listing: >-
    which files exist, for every row: a scrape of the index up to 2.13.0 in data/compatibility_matrix.csv of
    github.com/racinmat/pytorch-compatibility; previous-versions.md of github.com/pytorch/pytorch.github.io;
    generate_binary_build_matrix.py of github.com/pytorch/test-infra; URLs in public files
  builder: the build scripts of github.com/pytorch/builder, on the release's branch or at its date
  scripts: >-
    the build scripts under .ci/ of github.com/pytorch/pytorch. For Windows they were not read at each
    release's tag: where the revisions read differ, the row has the architectures common to them
  sbsa: pull requests 140844, 146378, 157830, 161257, 162364 and 162455 of github.com/pytorch/pytorch
  output: >-
    what torch itself prints, as quoted in public reports (github.com/nikopueringer/CorridorKey/pull/141);
    the release matrix in github.com/pytorch/pytorch/pull/164471
  reported: >-
    torch's own list of capabilities in github.com/open-mmlab/mmcv/issues/1558 (its other torch, a CUDA 10.2
    nightly of 1.11, is taken to lack 7.5 as that release does). The build script lacked 7.5 for CUDA 10.1 on
    the day of the release, and gained it two days later (github.com/pytorch/builder/pull/472)
  twin: taken to equal the measured PyPI wheel of the same release and CUDA version
  table: PYTORCH_RELEASES_CODE_CC in torch/cuda/__init__.py of the release's PyPI wheel

# Releases that PyPI lacks. The others take their date, Pythons and ABI from torch_pypi.json.
# These five dates are recalled, not read from a source; they serve only to place a release in time.
releases:
  "0.3.0": {released: 2017-12-05, pythons: ["3.5", "3.6"]}
  "0.3.1": {released: 2018-02-14, pythons: ["3.5", "3.6"]}
  "0.4.0": {released: 2018-04-24, pythons: ["3.5", "3.6"]}
  "0.4.1": {released: 2018-07-26, pythons: ["3.5", "3.6", "3.7"]}
  "1.8.2": {released: 2021-08-17, pythons: ["3.6", "3.7", "3.8", "3.9"]}

# local_tag: false  the version has no +cuXXX      confirmed: false  expected, but no such file was seen
# cxx11_abi: where it differs from the PyPI wheel (github.com/pytorch/pytorch/pull/142064)
builds:
  linux-64:
    - {variant: cpu, source: listing, local_tag: false, confirmed: false, versions: [0.3.1, 0.4.0]}
    - {variant: cpu, source: listing, local_tag: false, versions: [0.4.1, 1.0.0, 1.0.1, 1.1.0]}
    - {variant: cpu, source: listing,
       versions: [1.2.0, 1.3.0, 1.3.1, 1.4.0, 1.5.0, 1.5.1, 1.6.0, 1.7.0, 1.7.1, 1.8.0, 1.8.1, 1.9.0, 1.9.1, 1.10.0,
         1.10.1, 1.10.2, 1.11.0, 1.12.0, 1.12.1, 1.13.0, 1.13.1, 2.0.0, 2.0.1, 2.1.0, 2.1.1, 2.1.2, 2.2.0, 2.2.1,
         2.2.2, 2.3.0, 2.3.1, 2.4.0, 2.4.1, 2.5.0, 2.5.1, 2.6.0, 2.7.0, 2.7.1, 2.8.0, 2.9.0, 2.9.1, 2.10.0, 2.11.0,
         2.12.0, 2.12.1, 2.13.0, 2.14.0, 2.14.1, 2.15.0, 2.16.0]}
    - {variant: cpu, source: listing, folder: lts/1.8/cpu, versions: [1.8.2]}
    - {variant: cu75, sass: "30 35 50 52", ptx: "52", source: builder, local_tag: false, versions: [0.3.0]}
    - {variant: cu80, sass: "30 35 50 52 60 61", ptx: "52", source: builder, local_tag: false, versions: [0.3.0]}
    - {variant: cu80, sass: "35 52 60 61", ptx: "52", source: builder, local_tag: false, versions: [0.3.1]}
    - {variant: cu80, sass: "35 50 60 61", ptx: "50", source: builder, local_tag: false,
       versions: [0.4.0, 0.4.1, 1.0.0]}
    - {variant: cu80, sass: "35 50 60 61", ptx: "50", source: builder, local_tag: false, confirmed: false,
       versions: [1.0.1]}
    - {variant: cu90, sass: "30 35 50 52 60 61 70", ptx: "52", source: builder, local_tag: false, versions: [0.3.0]}
    - {variant: cu90, sass: "35 52 60 61 70", ptx: "52", source: builder, local_tag: false, versions: [0.3.1]}
    - {variant: cu90, sass: "35 50 60 61 70", ptx: "50", source: builder, local_tag: false, versions: [0.4.0]}
    - {variant: cu90, sass: "35 50 60 70", ptx: "50", source: builder, local_tag: false, versions: [0.4.1]}
    - {variant: cu90, sass: "35 50 60 70", ptx: "50", source: twin, local_tag: false, versions: [1.0.0, 1.0.1, 1.1.0]}
    - {variant: cu91, sass: "35 52 60 61 70", ptx: "52", source: builder, local_tag: false, versions: [0.3.1]}
    - {variant: cu91, sass: "35 50 60 61 70", ptx: "50", source: builder, local_tag: false, versions: [0.4.0]}
    - {variant: cu92, sass: "35 50 60 61 70", ptx: "50", source: builder, local_tag: false, versions: [0.4.1]}
    - {variant: cu92, sass: "35 50 60 61 70", ptx: "50", source: builder, versions: [1.2.0, 1.3.0]}
    - {variant: cu92, sass: "37 50 60 61 70", ptx: "37", source: builder, versions: [1.3.1, 1.4.0, 1.5.0, 1.5.1]}
    - {variant: cu92, sass: "37 50 60 70", source: builder, versions: [1.6.0, 1.7.0, 1.7.1]}
    - {variant: cu100, sass: "35 50 60 61 70 75", ptx: "50", source: builder, local_tag: false,
       versions: [1.0.0, 1.0.1, 1.1.0]}
    - {variant: cu100, sass: "35 50 60 61 70 75", ptx: "50", source: twin, local_tag: false, versions: [1.2.0]}
    - {variant: cu100, sass: "35 50 60 61 70 75", ptx: "50", source: builder, versions: [1.3.0]}
    - {variant: cu100, sass: "37 50 60 61 70 75", ptx: "37", source: builder, versions: [1.3.1, 1.4.0]}
    - {variant: cu101, sass: "35 50 60 61 70 75", ptx: "50", source: twin, local_tag: false, versions: [1.3.0]}
    - {variant: cu101, sass: "37 50 60 61 70 75", ptx: "37", source: twin, local_tag: false, versions: [1.3.1, 1.4.0]}
    - {variant: cu101, sass: "37 50 60 61 70 75", ptx: "37", source: builder, versions: [1.5.0, 1.5.1]}
    - {variant: cu101, sass: "37 50 60 70", source: builder, versions: [1.8.0, 1.8.1]}
    - {variant: cu101, sass: "37 50 60 70 75", source: reported, versions: [1.6.0]}
    - {variant: cu101, sass: "37 50 60 70 75", source: builder, versions: [1.7.0, 1.7.1]}
    - {variant: cu102, sass: "37 50 60 61 70 75", ptx: "37", source: twin, local_tag: false, versions: [1.5.0, 1.5.1]}
    - {variant: cu102, sass: "37 50 60 70 75", source: twin, local_tag: false, versions: [1.6.0, 1.7.0, 1.7.1]}
    - {variant: cu102, sass: "37 50 60 70", source: twin, local_tag: false, versions: [1.8.0]}
    - {variant: cu102, sass: "37 50 60 70", source: twin,
       versions: [1.8.1, 1.9.0, 1.9.1, 1.10.0, 1.10.1, 1.10.2, 1.11.0, 1.12.0, 1.12.1]}
    - {variant: cu102, sass: "37 50 60 70", source: builder, folder: lts/1.8/cu102, versions: [1.8.2]}
    - {variant: cu110, sass: "37 50 60 70 75 80", source: builder, versions: [1.7.0, 1.7.1]}
    - {variant: cu111, sass: "37 50 60 70 75 80 86", source: builder,
       versions: [1.8.0, 1.8.1, 1.9.0, 1.9.1, 1.10.0, 1.10.1, 1.10.2]}
    - {variant: cu111, sass: "37 50 60 70 75 80 86", source: builder, folder: lts/1.8/cu111, versions: [1.8.2]}
    - {variant: cu113, sass: "37 50 60 70 75 80 86", source: builder,
       versions: [1.10.0, 1.10.1, 1.10.2, 1.11.0, 1.12.0, 1.12.1]}
    - {variant: cu115, sass: "37 50 60 70 75 80 86", source: builder, versions: [1.11.0]}
    - {variant: cu116, sass: "37 50 60 70 75 80 86", source: builder, versions: [1.12.0, 1.12.1, 1.13.0, 1.13.1]}
    - {variant: cu117, sass: "37 50 60 70 75 80 86", source: twin, versions: [1.13.0, 1.13.1, 2.0.0, 2.0.1]}
    - {variant: cu118, sass: "37 50 60 70 75 80 86 90", source: builder,
       versions: [2.0.0, 2.0.1, 2.1.0, 2.1.1, 2.1.2, 2.2.0, 2.2.1, 2.2.2, 2.3.0, 2.3.1, 2.4.0, 2.4.1, 2.5.0, 2.5.1]}
    - {variant: cu118, sass: "37 50 60 70 75 80 86 90", source: scripts, versions: [2.6.0, 2.7.0, 2.7.1]}
    - {variant: cu121, sass: "50 60 70 75 80 86 90", source: twin,
       versions: [2.1.0, 2.1.1, 2.1.2, 2.2.0, 2.2.1, 2.2.2, 2.3.0, 2.3.1, 2.4.0, 2.4.1]}
    - {variant: cu121, sass: "50 60 70 75 80 86 90", source: builder, versions: [2.5.0, 2.5.1]}
    - {variant: cu124, sass: "50 60 70 75 80 86 90", source: builder, versions: [2.4.0, 2.4.1]}
    - {variant: cu124, sass: "50 60 70 75 80 86 90", source: twin, versions: [2.5.0, 2.5.1, 2.6.0]}
    - {variant: cu126, sass: "50 60 70 75 80 86 90", source: scripts, cxx11_abi: true, versions: [2.6.0]}
    - {variant: cu126, sass: "50 60 70 75 80 86 90", source: scripts,
       versions: [2.8.0, 2.9.0, 2.9.1, 2.10.0, 2.11.0]}
    - {variant: cu126, sass: "50 60 70 75 80 86 90", source: twin, versions: [2.7.0, 2.7.1]}
    - {variant: cu126, sass: "50 60 70 75 80 86 90", source: table,
       versions: [2.12.0, 2.12.1, 2.13.0, 2.14.0, 2.14.1]}
    - {variant: cu128, sass: "75 80 86 90 100 120", ptx: "120", source: scripts, versions: [2.7.0, 2.7.1]}
    - {variant: cu128, sass: "70 75 80 86 90 100 120", source: twin, versions: [2.8.0, 2.9.0, 2.9.1, 2.10.0]}
    - {variant: cu128, sass: "75 80 86 90 100 120", source: scripts, versions: [2.11.0]}
    - {variant: cu129, sass: "70 75 80 86 90 100 120", ptx: "120", source: scripts,
       versions: [2.8.0, 2.9.0, 2.9.1, 2.10.0]}
    - {variant: cu129, sass: "75 80 86 90 100 120", ptx: "120", source: scripts, versions: [2.11.0]}
    - {variant: cu129, sass: "75 80 86 90 100 120", source: scripts, versions: [2.12.1]}
    - {variant: cu129, sass: "75 80 86 90 100 120", source: table, versions: [2.13.0]}
    - {variant: cu130, sass: "75 80 86 90 100 120", ptx: "120", source: scripts, versions: [2.9.0, 2.9.1, 2.10.0]}
    - {variant: cu130, sass: "75 80 86 90 100 120", source: twin,
       versions: [2.11.0, 2.12.0, 2.12.1, 2.13.0, 2.14.0, 2.14.1]}
    - {variant: cu132, sass: "75 80 86 90 100 120", source: table, versions: [2.12.0, 2.12.1, 2.13.0, 2.14.0, 2.14.1]}
    - {variant: cu132, sass: "75 80 86 90 100 120", source: twin, versions: [2.15.0]}
    - {variant: cu132, sass: "75 80 86 90 100 120", source: twin, confirmed: false, versions: [2.16.0]}
    - {variant: cu134, sass: "75 80 86 90 100 120", source: table, versions: [2.15.0]}
    - {variant: cu134, sass: "75 80 86 90 100 120", source: table, confirmed: false, versions: [2.16.0]}
    - {variant: cu135, sass: "75 80 86 90 100 120", source: table, confirmed: false, versions: [2.16.0]}
  linux-aarch64:
    - {variant: cpu, source: listing,
       versions: [2.6.0, 2.7.0, 2.7.1, 2.8.0, 2.9.0, 2.9.1, 2.10.0, 2.11.0, 2.12.0, 2.12.1, 2.13.0, 2.14.0, 2.14.1]}
    - {variant: cpu, source: listing, confirmed: false, versions: [2.15.0, 2.16.0]}
    - {variant: cu126, sass: "90", source: sbsa, cxx11_abi: true, versions: [2.6.0]}
    - {variant: cu126, sass: "80 90", source: sbsa, versions: [2.9.0, 2.9.1, 2.10.0, 2.11.0]}
    - {variant: cu126, sass: "80 90", source: table, versions: [2.12.0, 2.12.1, 2.13.0, 2.14.0, 2.14.1]}
    - {variant: cu128, sass: "90 100 120", source: sbsa, versions: [2.7.0, 2.7.1]}
    - {variant: cu128, sass: "80 90 100 120", source: sbsa, versions: [2.9.0, 2.9.1, 2.10.0, 2.11.0]}
    - {variant: cu129, sass: "80 90 100 120", source: sbsa, versions: [2.8.0, 2.9.0, 2.9.1, 2.10.0, 2.11.0, 2.12.1]}
    - {variant: cu129, sass: "80 90 100 120", source: table, versions: [2.13.0]}
    - {variant: cu130, sass: "80 90 100 110 120", source: sbsa, versions: [2.9.0, 2.9.1, 2.10.0]}
    - {variant: cu130, sass: "80 90 100 110 120", source: twin,
       versions: [2.11.0, 2.12.0, 2.12.1, 2.13.0, 2.14.0, 2.14.1]}
    - {variant: cu132, sass: "80 90 100 110 120", source: table, versions: [2.12.0, 2.12.1, 2.13.0, 2.14.0, 2.14.1]}
  win-64:
    - {variant: cpu, source: listing,
       versions: [1.2.0, 1.3.0, 1.3.1, 1.4.0, 1.5.0, 1.5.1, 1.6.0, 1.7.0, 1.7.1, 1.8.0, 1.8.1, 1.9.0, 1.9.1, 1.10.0,
         1.10.1, 1.10.2, 1.11.0, 1.12.0, 1.12.1, 1.13.0, 1.13.1, 2.0.0, 2.0.1, 2.1.0, 2.1.1, 2.1.2, 2.2.0, 2.2.1,
         2.2.2, 2.3.0, 2.3.1, 2.4.0, 2.4.1, 2.5.0, 2.5.1, 2.6.0, 2.7.0, 2.7.1, 2.8.0, 2.9.0, 2.9.1, 2.10.0, 2.11.0,
         2.12.0, 2.12.1, 2.13.0,
         2.14.0, 2.14.1, 2.15.0]}
    - {variant: cpu, source: listing, local_tag: false, versions: [0.4.0, 0.4.1, 1.0.0, 1.0.1, 1.1.0]}
    - {variant: cpu, source: listing, confirmed: false, versions: [2.16.0]}
    - {variant: cu80, sass: "35 50 60 61", ptx: "50", source: builder, local_tag: false, versions: [1.0.0]}
    # No build script was found for 0.4.1, so its kernels are unknown and it suits no card.
    - {variant: cu90, source: listing, local_tag: false, versions: [0.4.1]}
    - {variant: cu92, source: listing, local_tag: false, versions: [0.4.1]}
    - {variant: cu90, sass: "35 50 60 70", ptx: "50", source: builder, local_tag: false, versions: [1.0.0, 1.0.1, 1.1.0]}
    - {variant: cu92, sass: "35 50 60 61 70", ptx: "50", source: builder, versions: [1.2.0, 1.3.0, 1.3.1]}
    - {variant: cu92, sass: "37 50 60 61 70", ptx: "37", source: builder, versions: [1.4.0, 1.5.0, 1.5.1]}
    - {variant: cu100, sass: "35 50 60 61 70 75", ptx: "50", source: builder, local_tag: false,
       versions: [1.0.0, 1.0.1, 1.1.0, 1.2.0]}
    - {variant: cu101, sass: "35 50 60 61 70 75", ptx: "50", source: builder, local_tag: false, versions: [1.3.0, 1.3.1]}
    - {variant: cu101, sass: "37 50 60 61 70 75", ptx: "37", source: builder, local_tag: false, versions: [1.4.0]}
    - {variant: cu101, sass: "37 50 60 61 70 75", ptx: "37", source: builder,
       versions: [1.5.0, 1.5.1, 1.6.0, 1.7.0, 1.7.1, 1.8.0, 1.8.1]}
    - {variant: cu102, sass: "37 50 60 61 70 75", ptx: "37", source: builder, local_tag: false,
       versions: [1.5.0, 1.5.1, 1.6.0, 1.7.0, 1.7.1, 1.8.0]}
    - {variant: cu102, sass: "37 50 60 61 70 75", ptx: "37", source: builder,
       versions: [1.8.1, 1.9.0, 1.9.1, 1.10.0, 1.10.1, 1.10.2]}
    - {variant: cu110, sass: "37 50 60 61 70 75 80", ptx: "37", source: builder, versions: [1.7.0, 1.7.1]}
    - {variant: cu111, sass: "37 50 60 61 70 75 80 86", ptx: "37", source: builder,
       versions: [1.8.0, 1.8.1, 1.9.0, 1.9.1, 1.10.0, 1.10.1, 1.10.2]}
    - {variant: cu113, sass: "37 50 60 61 70 75 80 86", ptx: "37", source: builder,
       versions: [1.10.0, 1.10.1, 1.10.2, 1.11.0, 1.12.0, 1.12.1]}
    - {variant: cu115, sass: "37 50 60 61 70 75 80 86", ptx: "37", source: builder, versions: [1.11.0]}
    - {variant: cu116, sass: "37 50 60 61 70 75 80 86", ptx: "37", source: builder,
       versions: [1.12.0, 1.12.1, 1.13.0, 1.13.1]}
    - {variant: cu117, sass: "37 50 60 61 70 75 80 86", ptx: "37", source: builder,
       versions: [1.13.0, 1.13.1, 2.0.0, 2.0.1]}
    - {variant: cu118, sass: "37 50 60 61 70 75 80 86 90", ptx: "37", source: builder,
       versions: [2.0.0, 2.0.1, 2.1.0, 2.1.1, 2.1.2, 2.2.0, 2.2.1, 2.2.2, 2.3.0, 2.3.1, 2.4.0, 2.4.1, 2.5.0, 2.5.1]}
    - {variant: cu118, sass: "37 50 60 61 70 75 80 86 90", ptx: "37", source: scripts, versions: [2.6.0, 2.7.0, 2.7.1]}
    - {variant: cu121, sass: "50 60 61 70 75 80 86 90", source: builder,
       versions: [2.1.0, 2.1.1, 2.1.2, 2.2.0, 2.2.1, 2.2.2, 2.3.0, 2.3.1, 2.4.0, 2.4.1, 2.5.0, 2.5.1]}
    - {variant: cu124, sass: "50 60 61 70 75 80 86 90", source: builder, versions: [2.4.0, 2.4.1, 2.5.0, 2.5.1]}
    - {variant: cu124, sass: "50 60 61 70 75 80 86 90", source: scripts, versions: [2.6.0]}
    - {variant: cu126, sass: "50 60 61 70 75 80 86 90", source: scripts,
       versions: [2.6.0, 2.7.0, 2.7.1, 2.9.0, 2.9.1, 2.10.0, 2.11.0, 2.12.0, 2.12.1, 2.13.0, 2.14.0, 2.14.1]}
    # Whether 2.8.0 kept sm_50 and sm_60 on Windows is not established, so they are left out.
    - {variant: cu126, sass: "61 70 75 80 86 90", source: scripts, versions: [2.8.0]}
    - {variant: cu128, sass: "50 60 61 70 75 80 86 90 100 120", source: output, versions: [2.7.1]}
    - {variant: cu128, sass: "70 75 80 86 90 100 120", source: output, versions: [2.9.0, 2.9.1, 2.10.0]}
    - {variant: cu128, sass: "75 80 86 90 100 120", source: scripts, versions: [2.7.0, 2.8.0, 2.11.0]}
    - {variant: cu129, sass: "75 80 86 90 100 120", source: scripts, versions: [2.8.0, 2.9.0]}
    - {variant: cu130, sass: "75 80 86 90 100 120", source: scripts,
       versions: [2.9.0, 2.9.1, 2.10.0, 2.11.0, 2.12.0, 2.12.1, 2.13.0, 2.14.0, 2.14.1]}
    - {variant: cu132, sass: "75 80 86 90 100 120", source: scripts,
       versions: [2.12.0, 2.12.1, 2.13.0, 2.14.0, 2.14.1, 2.15.0]}
    - {variant: cu132, sass: "75 80 86 90 100 120", source: scripts, confirmed: false, versions: [2.16.0]}
    - {variant: cu134, sass: "75 80 86 90 100 120", source: table, versions: [2.15.0]}
