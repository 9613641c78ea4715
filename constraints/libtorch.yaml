# libtorch archives. One is taken to exist, with the same kernels, for each confirmed wheel build in
# torch_index.yaml. No archive was downloaded. `versions` are PEP 440 ranges.
status: documented
source: >-
  generate_binary_build_matrix.py of github.com/pytorch/test-infra; manywheel/build_libtorch.sh of
  github.com/pytorch/builder; URLs in the history of github.com/mlverse/torch and in other public files

url: https://download.pytorch.org/libtorch/{folder}/{name}-{version}{suffix}.zip

# The plain Linux name means the old C++ ABI up to 2.6, and the new one from 2.8.
names:
  - {platform: linux-64, versions: ">=1.0,<2.7", cxx11_abi: false, name: libtorch-shared-with-deps}
  - {platform: linux-64, versions: ">=1.2,<2.8", cxx11_abi: true, name: libtorch-cxx11-abi-shared-with-deps}
  - {platform: linux-64, versions: ">=2.8", cxx11_abi: true, name: libtorch-shared-with-deps}
  - {platform: win-64, versions: ">=1.0", name: libtorch-win-shared-with-deps}
  - {platform: win-64, versions: ">=1.2", debug: true, name: libtorch-win-shared-with-deps-debug}
  - {platform: osx-arm64, versions: ">=2.2", name: libtorch-macos-arm64}

# The suffix is %2B and the variant where the wheel has a local tag, except for these, which have none.
no_suffix:
  - {versions: "<=1.2.0"}
  - {platform: osx-arm64}
  - {platform: win-64, versions: "<=1.4.0"}
  - {platform: win-64, versions: "==1.5.0", variant: cpu}

# With --no-as-needed, the first library brings in the CUDA one.
libraries:
  "<1.2": {cpu: [torch, caffe2, c10], cuda: [torch, caffe2, caffe2_gpu, c10]}
  ">=1.2,<1.5": {cpu: [torch, c10], cuda: [torch, c10]}
  ">=1.5": {cpu: [torch, torch_cpu, c10], cuda: [torch, torch_cuda, torch_cpu, c10]}

# Symbols that make MSVC's linker keep the CUDA DLLs (github.com/pytorch/pytorch issues 31611 and 72396).
keep_cuda_symbols:
  ">=1.5": ["?warp_size@cuda@at@@YAHXZ", "?ignore_this_library_placeholder@@YAHXZ"]

# What dates a TorchScript file, which doesn't record its writer: a member, or text in one. `since` is the
# first PyPI wheel whose sources name it (measured; the last is documented). `always`: every later file has it.
marks:
  - {member: .data/serialization_id, since: 2.1.0, always: true, what: a serialization id}
  - {member: "code/*.debug_pkl", text: FORMAT_WITH_STRING_TABLE, since: 1.12.0, what: debug records with a string table}
  - {member: "code/*.py", text: _is_full_backward_hook, since: 1.8.0, what: modules with full backward hooks}
  - {member: constants.pkl, since: 1.3.0, always: true, what: pickled constants}

# A trap is printed when all of `when` hold: the platform, cuda or cpu, old-abi or new-abi,
# and what the model and the CMakeLists.txt show.
traps:
  - id: debug-and-release
    when: [win-64]
    text: >-
      Debug and release don't mix on Windows: their C++ runtimes differ, so a program of the other kind links
      and then crashes or fails in torch::jit::load. This archive is {build_type}: build with --config {config}.
  - id: dlls
    when: [win-64]
    text: The DLLs in libtorch's lib folder must be beside the program or on PATH. The snippet copies them.
  - id: keep-cuda-windows
    when: [win-64, cuda]
    text: >-
      The CUDA library must be kept at link time. MSVC drops a DLL that nothing names, and
      torch::cuda::is_available() is then false. Without CMake, add the snippet's /INCLUDE options to the
      linker, or call LoadLibraryA("torch_cuda.dll") first.
  - id: keep-cuda-linux
    when: [linux-64, cuda]
    text: >-
      The CUDA library must be kept at link time. With --as-needed, Ubuntu's default, the linker drops it and
      torch::cuda::is_available() is false. Keep --no-as-needed ahead of the torch libraries.
  - id: toolkit
    when: [cuda]
    text: >-
      find_package(Torch) on a CUDA archive needs a CUDA toolkit ({cuda}, with nvcc) on the machine that builds,
      even if the program has no CUDA code. The machine that runs it needs only driver {min_driver} or later.
  - id: new-abi
    when: [new-abi]
    text: >-
      This archive uses the C++11 ABI, as the libraries of current distributions do. Code built with
      _GLIBCXX_USE_CXX11_ABI=0, or against a pip wheel of torch 2.6 or earlier, won't link with it.
  - id: old-abi
    when: [old-abi]
    text: >-
      This archive uses the old C++ ABI. Every library that passes a std::string to the program must be built
      with _GLIBCXX_USE_CXX11_ABI=0 too, or linking fails with undefined references.
  - id: old-abi-beside-system-libraries
    when: [old-abi, system-libraries]
    text: The project uses {system_libraries}, whose packaged builds have the C++11 ABI and won't link with this one.
  - id: no-debug-archive
    when: [debug-unavailable]
    text: Only Windows has debug archives. Here a debug build of the program links with the release archive safely.
  - id: tensorrt
    when: [tensorrt, cuda]
    text: >-
      TensorRT and libtorch share one process, so they must agree on the major versions of CUDA and cuDNN. This
      archive has CUDA {cuda}; pass TensorRT's with --cuda if it differs.
  - id: cxx-standard
    when: [old-standard]
    text: The project asks for C++{project_standard}, and this libtorch's headers need C++{standard}.
  - id: custom-operators
    when: [custom-operators]
    text: >-
      The model calls {operators}, which libtorch doesn't have. Build their library against this same libtorch
      and link it in, or torch::jit::load fails with "Unknown builtin op".
  - id: tensors-on-gpu
    when: [saved-on-gpu, cpu]
    text: The model's tensors were saved on a GPU. Load it with torch::jit::load(path, torch::kCPU).
  - id: fixed-device
    when: [fixed-device]
    text: >-
      Tracing wrote the device {devices} into the model's code, and moving the module doesn't change it. Run it
      on that device, or trace it again on the one that you will use.
