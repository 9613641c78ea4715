# CUDA toolkits: the driver released with each, what its nvcc compiles for, and the gcc that it takes.
source:
  drivers: >-
    CUDA 13.1 release notes, tables 2 and 3 (docs.nvidia.com/cuda/cuda-toolkit-release-notes); from 13.2,
    the installer names in github.com/spack/spack-packages and public quotations of later release notes.
    All documented. Where NVIDIA names only a branch, so does this file.
  measured: the --gpu-name values of ptxas and the guard in crt/host_config.h, in NVIDIA's wheels on PyPI
  documented: >-
    architectures from CUDACore/src/compatibility.jl of github.com/JuliaGPU/CUDA.jl; gcc from
    build_systems/cuda.py of github.com/spack/spack-packages, which also rules out releases that pass
    nvcc's own guard and then fail (gcc 10 up to CUDA 11.4.0, gcc 11.2 and later up to CUDA 11.5)
  last_branch: public quotations of NVIDIA's end-of-support notices (documented)

# Minor-version compatibility: from CUDA 11, a driver at this floor runs every toolkit of the major version.
floors:
  "11": {linux: "450.80.02", windows: "452.39"}
  "12": {linux: "525.60.13", windows: "528.33"}
  "13": {linux: "580.65.06", windows: "580"}

# The last driver branch for each compute capability. A card's first driver is taken to be that of the
# first toolkit that compiles for it.
last_branch: {"3.0": "470", "3.5": "470", "3.7": "470",
              "5.0": "580", "5.2": "580", "6.0": "580", "6.1": "580", "7.0": "580"}

# `status` is that of `sm` and `gcc`.
toolkits:
  "7.5": {linux: "352.31", windows: "353.66", status: documented}
  "8.0": {linux: "367.48", windows: "369.30", gcc: "<6", status: documented,
    sm: "20 21 30 32 35 37 50 52 53 60 61 62"}
  "9.0": {linux: "384.81", windows: "385.54", gcc: "<7", status: documented,
    sm: "30 32 35 37 50 52 53 60 61 62 70"}
  "9.1": {linux: "390.46", windows: "391.29", gcc: "<7", status: documented,
    sm: "30 32 35 37 50 52 53 60 61 62 70"}
  "9.2": {linux: "396.26", windows: "397.44", gcc: "<8", status: documented,
    sm: "30 32 35 37 50 52 53 60 61 62 70 72"}
  "10.0": {linux: "410.48", windows: "411.31", gcc: "<8", status: documented,
    sm: "30 32 35 37 50 52 53 60 61 62 70 72 75"}
  "10.1": {linux: "418.39", windows: "418.96", gcc: "<9", status: documented,
    sm: "30 32 35 37 50 52 53 60 61 62 70 72 75"}
  "10.2": {linux: "440.33", windows: "441.22", gcc: "<9", status: documented,
    sm: "30 32 35 37 50 52 53 60 61 62 70 72 75"}
  "11.0": {linux: "450.51.05", windows: "451.48", gcc: "<10", status: documented,
    sm: "35 37 50 52 53 60 61 62 70 72 75 80"}
  "11.1": {linux: "455.23", windows: "456.38", gcc: "<10", status: documented,
    sm: "35 37 50 52 53 60 61 62 70 72 75 80 86"}
  "11.2": {linux: "460.27.03", windows: "460.82", gcc: "<10", status: documented,
    sm: "35 37 50 52 53 60 61 62 70 72 75 80 86"}
  "11.3": {linux: "465.19.01", windows: "465.89", gcc: "<10", status: documented,
    sm: "35 37 50 52 53 60 61 62 70 72 75 80 86"}
  "11.4": {linux: "470.42.01", windows: "471.11", gcc: "<10", status: documented,
    sm: "35 37 50 52 53 60 61 62 70 72 75 80 86 87"}
  "11.5": {linux: "495.29.05", windows: "496.04", gcc: "<11", status: documented,
    sm: "35 37 50 52 53 60 61 62 70 72 75 80 86 87"}
  "11.6": {linux: "510.39.01", windows: "511.23", gcc: "<12", status: documented,
    sm: "35 37 50 52 53 60 61 62 70 72 75 80 86 87"}
  "11.7": {linux: "515.43.04", windows: "516.01", gcc: "<12", status: measured,
    sm: "35 37 50 52 53 60 61 62 70 72 75 80 86 87"}
  "11.8": {linux: "520.61.05", windows: "520.06", gcc: "<12", status: measured,
    sm: "35 37 50 52 53 60 61 62 70 72 75 80 86 87 89 90"}
  "12.0": {linux: "525.60.13", windows: "527.41", gcc: "<13", status: measured,
    sm: "50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a"}
  "12.1": {linux: "530.30.02", windows: "531.14", gcc: "<13", status: measured,
    sm: "50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a"}
  "12.2": {linux: "535.54.03", windows: "536.25", gcc: "<13", status: measured,
    sm: "50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a"}
  "12.3": {linux: "545.23.06", windows: "545.84", gcc: "<13", status: measured,
    sm: "50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a"}
  "12.4": {linux: "550.54.14", windows: "551.61", gcc: "<14", status: measured,
    sm: "50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a"}
  "12.5": {linux: "555.42.02", windows: "555.85", gcc: "<14", status: measured,
    sm: "50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a"}
  "12.6": {linux: "560.28.03", windows: "560.76", gcc: "<14", status: measured,
    sm: "50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a"}
  "12.8": {linux: "570.26", windows: "570.65", gcc: "<15", status: measured,
    sm: "50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a 100 100a 101 101a 120 120a"}
  "12.9": {linux: "575.51.03", windows: "576.02", gcc: "<15", status: measured,
    sm: "50 52 53 60 61 62 70 72 75 80 86 87 89 90 90a 100 100a 100f 101 101a 101f 103 103a 103f 120 120a 120f 121 121a 121f"}
  "13.0": {linux: "580.65.06", windows: "580", gcc: "<16", status: measured,
    sm: "75 80 86 87 88 89 90 90a 100 100a 100f 103 103a 103f 110 110a 110f 120 120a 120f 121 121a 121f"}
  "13.1": {linux: "590.44.01", windows: "590", gcc: "<16", status: measured,
    sm: "75 80 86 87 88 89 90 90a 100 100a 100f 103 103a 103f 110 110a 110f 120 120a 120f 121 121a 121f"}
  "13.2": {linux: "595.45.04", windows: "595", gcc: "<16", status: measured,
    sm: "75 80 86 87 88 89 90 90a 100 100a 100f 103 103a 103f 110 110a 110f 120 120a 120f 121 121a 121f"}
  "13.3": {linux: "610.43.02", windows: "610", gcc: "<16", status: measured,
    sm: "75 80 86 87 88 89 90 90a 100 100a 100f 103 103a 103f 110 110a 110f 120 120a 120f 121 121a 121f"}
  "13.4": {linux: "615", windows: "615", gcc: "<17", status: measured,
    sm: "75 80 86 87 88 89 90 90a 100 100a 100f 103 103a 103f 107 107a 107f 110 110a 110f 120 120a 120f 121 121a 121f"}
  "13.5": {linux: "620", windows: "620", gcc: "<17", status: measured,
    sm: "75 80 86 87 88 89 90 90a 100 100a 100f 103 103a 103f 107 107a 107f 110 110a 110f 120 120a 120f 121 121a 121f"}
