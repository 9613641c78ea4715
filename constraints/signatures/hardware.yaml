# Cards, drivers and CPU-only builds. docs/database.md describes the fields.
- id: capability-not-in-build
  cause: gpu-too-new
  reason: kernels
  as_warning: 4
  patterns:
    - with CUDA capability sm_(?P<arch>\d+) is not compatible with the current PyTorch installation(?:.{0,80}supports CUDA capabilities(?P<kernels>(?:\s+(?:sm|compute)_\d+\w?)+))?
    - which is of (?:cuda|compute) capability (?:\(CC\) )?(?P<arch>\d+\.\d).{0,120}?Maximum cuda capability supported by this version of PyTorch is (?P<kernels>\(\d+\.\d\) - \(\d+\.\d\))
    - which is of compute capability \(CC\) (?P<arch>\d+\.\d)
  why: This torch build has no kernels for {gpu}.
  fix: "{install_torch}"
  source: https://github.com/open-mmlab/mmcv/issues/1558
- id: no-kernel-image
  cause: gpu-too-new
  reason: kernels
  rank: 3
  patterns:
    - no kernel image is available
    - (?P<function>invalid device function)
    - (?:cudaErrorNoKernelImageForDevice|CUDA_ERROR_NO_BINARY_FOR_GPU|CUBLAS_STATUS_ARCH_MISMATCH|CUDNN_STATUS_ARCH_MISMATCH|CUSPARSE_STATUS_ARCH_MISMATCH)
    - is for sm\d+(?:-sm\d+)?, but was built for sm\d+
    - (?:can't|cannot|failed to) query kernel attributes
    - CUDA Error encountered in <function CompiledLib
    - (?:LAUNCH|CUDA_ERROR)_INVALID_PTX
    - a PTX JIT compilation failed
    - (?:cuda runtime error \((?:209|48)\)|named symbol not found)
    - (?:Error|Exception)[^\n]{0,30}(?:Unsupported|Unknown) (?:GPU|CUDA (?:device|architecture)|compute capability|SM)\b(?! architecture '(?:compute|sm))
    - GPU with CUDA capability (?P<arch>\d+[.\s]\d) is not supported
    - LLVM ERROR. Cannot select. intrinsic %llvm\.nvvm
  why: The code that was launched has no kernels for {gpu}.
  fix: "{install_torch}"
  source: https://github.com/the-full-stack/fsdl-text-recognizer-2021-labs/issues/12
- id: runtime-compiler-refuses-card
  cause: gpu-too-new
  as_warning: 3
  patterns:
    - invalid value for --gpu-architecture
    - ptxas.{0,30}Value 'sm_(?P<arch>\d+)\w?' is not defined for option 'gpu-name'
    - sm_(?P<arch>\d+)\w?' is not a recognized processor
    - requires CUDA_VERSION >= \d+ (?:for|to work)
    - computeCapability not supported
    - requires device with capability <=? \(\d+, \d+\) but your GPU has capability \(\d+, \d+\) \(too new\)
    - GPU, which is not yet supported in this version
  unless: nvcc(?:\.exe)?' failed with exit
  why: The CUDA that came with this torch is older than {gpu}, so it can't compile kernels for it at run time.
  fix: "{install_torch}"
  source: https://github.com/sczhou/CodeFormer/issues/167
- id: old-cuda-library-on-new-card
  cause: gpu-too-new
  reason: library-failure
  rank: 3
  patterns:
    - cublas runtime error :? the GPU program failed to execute
    - cuda runtime error \(11\) :? invalid argument
    - THCGeneral.cpp line=\d+ error=11
    - CUFFT_INTERNAL_ERROR
    - cuDNN error. CUDNN_STATUS_SUCCESS
  why: This is how CUDA's libraries fail on a card that is newer than they are, such as CUDA 9 on Turing or cuFFT 11.7 on Ada.
  fix: "{install_torch}"
  source: https://github.com/pytorch/pytorch/issues/13038
- id: capability-below-build
  cause: gpu-too-old
  as_warning: 4
  patterns:
    - no longer supports this GPU because it is too old
    - The minimum cuda capability (?:supported by this library|that we support) is
  why: This torch build has dropped the kernels for {gpu}.
  fix: "{install_torch}"
  source: https://github.com/pytorch/pytorch/issues/16712
- id: feature-needs-newer-card
  cause: gpu-too-old
  as_warning: 1
  patterns:
    - only supports? (?:Ampere|Hopper|Turing|Ada)\b
    - requires \.target sm_\d+ or higher
    - too old to be supported by the triton
    - only supports devices of CUDA Capability >=
    - (?:only )?supported on (?:NVIDIA |CUDA )?(?:GPUs|devices) with compute capability
    - '(?:Device|GPU) does(?: not|n''t) support (?:bfloat16|bf16)'
    - Your setup doesn't support bf16
    - Expected is_sm\d\w (?:\|\| is_sm\d\w )*to be true
    - (?:is not supported for the current GPU. Minimum capability|requires Ampere or (?:a )?newer)
    - (?:requires?|needs?) (?:a )?(?:GPUs? with )?compute capability (?:of )?(?:>=|at least|\d+\.\d or)
    - type fp8e4nv not supported in this architecture
    - identifier '__(?:hfma2?|hadd2?|hmul2?|dp4a|ldg|shfl\w*)' is undefined
    - (?:bf16|bfloat16|tf32) (?:is only supported on|requires) (?:A100|Ampere)
    - (?:cuda )?compute capability[^\n]{0,40}(?:is too low|not supported|too old)
    - cutlass[FB]. no kernel found to launch
    - (?:Error|Exception)[^\n]{0,160}?(?:requires?|only supported (?:on|for)|only supports?) (?:an? )?(?:NVIDIA )?(?:sm_?\d\d|[AH]100\b|Ampere|Hopper|Volta|Turing|tensor cores)
    - (?:bf16|bfloat16|fp8|fp16|float16|half precision) is not supported (?:on|by) (?:this|your|the current) (?:GPU|device|hardware)
    - do(?:es)? not support efficient (?:b?float16|int8)
    - out of resource. shared memory, Required
  why: The code uses a feature (FlashAttention, bfloat16, fp8 or Triton) that {gpu} lacks in hardware. No version of torch adds it.
  fix: Turn the feature off (ordinary attention, float16 or float32, no torch.compile), or use a newer card.
  source: https://github.com/karpathy/nanoGPT/issues/157
- id: driver-older-than-cuda
  cause: driver-too-old
  as_warning: 4
  patterns:
    - driver on your system is too old
    - driver version is insufficient
    - (?:cudaErrorInsufficientDriver|CUDA_ERROR_INSUFFICIENT_DRIVER|cudaErrorCallRequiresNewerDriver)
    - API call is not supported in the installed CUDA driver
    - forward compatibility was attempted on non.?supported HW
    - (?:unsatisfied condition:) cuda >= (?P<cuda>\d+\.\d)
    - \b(?:undefined symbol:|Can't find) (?-i:cu[A-Z]|nvml[A-Z])\w+
    - '(?:cuda runtime error \(35\)|\berror=35\b|CUDA (?:error|failure)(?: code)?:? 35\b)'
    - driver (?:version )?(?:\(?[\d.]+\)? )?is (?:too old|outdated|out of date|older than)
    - minimum required (?:Nvidia )?driver
  why: The NVIDIA driver is older than the CUDA that the program brings.
  fix: "{update_driver}"
  source: https://github.com/pytorch/pytorch/issues/10971
- id: ptx-newer-than-driver
  cause: driver-too-old
  rank: 5
  patterns:
    - PTX was compiled with an unsupported toolchain
    - (?:cudaErrorUnsupportedPtxVersion|CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
    - device kernel image is invalid
    - (?:cuLinkAddData|cuModuleLoad).{0,200}?Unsupported \.version
  why: The driver has to compile PTX, or load a kernel, that a newer CUDA wrote. Minor-version compatibility doesn't cover that.
  fix: Install a driver for which nvidia-smi shows at least the CUDA that built the code, or rebuild with an older nvcc and {arch_list}.
  source: https://github.com/BachiLi/diffvg/issues/84
- id: driver-half-updated
  cause: system-library
  reason: cuda-unavailable
  as_warning: 3
  patterns:
    - Driver/library version mismatch
    - unsupported display driver / cuda driver combination
    - CUDA driver is a stub library
  why: The libcuda that was loaded doesn't belong to the running kernel driver.
  fix: Reboot to finish a driver update, and take CUDA's compat/ and stubs/ folders out of LD_LIBRARY_PATH.
  source: https://github.com/NVIDIA/nvidia-docker/issues/1515
- id: no-driver-visible
  cause: system-library
  reason: cuda-unavailable
  rank: 2
  as_warning: 1
  patterns:
    - Found no NVIDIA driver on your system
    - No CUDA GPUs are available
    - no CUDA-capable device is detected
    - (?<!dlerror:\s)\b(?:libcuda|libnvidia-ml)\.so(?:\.1)?:? cannot (?:open shared|found)
    - couldn't communicate with the NVIDIA driver
    - could not select device driver
    - CUDA (?:unknown error|driver initialization failed)
    - Error 802. system not yet initialized
  why: torch has CUDA, and this process can't reach a driver or a card.
  fix: >-
    Run nvidia-smi in the same place. Give a container `--gpus all`, ask the scheduler for a GPU, and check CUDA_VISIBLE_DEVICES.
    On a machine with no GPU, `envsolve run --device cpu` runs torch's CUDA calls on the CPU.
  source: https://github.com/aim-uofa/AdelaiDet/issues/348
- id: torch-without-cuda
  cause: cpu-only-build
  rank: 5
  unless_lock: cuda-torch
  patterns:
    - Torch not compiled with CUDA enabled
    - torch\._C' has no attribute '_cuda_\w+
    - without ATen_cuda library
    - type torch\.cuda\.\w+ not available
    - Tried to instantiate dummy base class (?:Stream|Event|CUDAGraph|_Cuda\w+)
    - Could not run 'aten::(?:empty|_copy|to)[\w.]*' with arguments from the 'CUDA' backend
    - PyTorch is not linked with support for cuda devices
    - torch\._C' has no attribute '(?:_scatter|_gather|_broadcast\w*|_nccl_\w+|_Cuda\w+|Cuda\w+Base)\b
    - Device type CUDA is not supported for torch\.Generator
  why: The installed torch is a CPU-only build. PyPI's Windows wheels are, and conda can swap one in unasked.
  fix: "{install_torch}"
  source: https://github.com/pytorch/pytorch/issues/11430
- id: extension-sees-cpu-torch
  cause: cpu-only-build
  as_warning: 3
  unless_lock: cuda-torch
  patterns:
    - with CUDA \d+ \(you have [\d.]+\+cpu\)
    - Invalid CUDA 'device=[\w,]+' requested.{0,600}torch\.cuda\.is_available\(\). False
  why: A CUDA package or option met a torch that has no CUDA.
  fix: "{install_torch}"
  source: https://github.com/open-mmlab/PIA/issues/30
- id: cuda-unavailable
  cause: cpu-only-build
  reason: cuda-unavailable
  rank: 2
  patterns:
    - deserialize object on a CUDA device but torch\.cuda\.is_available\(\) is False
    - Torch is not able to use GPU
    - (?:Error|Exception).{0,30}CUDA (?:is )?(?:not |un)available
    - No supported gpu backend found
    - Invalid CUDA '(?:--)?device
    - torch\.cuda\.is_available\(\) should be True but is False
    - (?:Error|Exception). No GPU (?:found|available|detected)
    - Cannot access accelerator device when none is available
    - parse\(torch\.version\.cuda\).{0,600}?expected string or bytes-like
    - (?:But your machine only has. \[\]|CUDAAccelerator' can not run on your system|No GPUs available|no GPUs found)
    - assert \(?torch\.cuda\.is_available\(\)[^\n]{0,200}[\s^~]*AssertionError
    - torch\.cuda\.is_available\(\)\)?(?::|=|returns|is)? False
    - can only be used on CUDA (?:or NPU )?devices
    - '(?:Error|Exception)[^\n]{0,60}(?:CUDA unavailable|(?:GPU|CUDA)(?: device| support)? is required|requires? (?:a )?(?:CUDA|GPU)(?: device)?[.!]?(?:\n|$))'
    - Distributed package doesn't have NCCL built in
    - make sure torch can access a CUDA device
  why: torch can't use CUDA here, most often because it is a CPU-only build (`torch.version.cuda` is then None).
  fix: "{install_torch}"
  source: https://github.com/junyanz/pytorch-CycleGAN-and-pix2pix/issues/699
- id: cuda-package-on-cpu-torch
  cause: cpu-only-build
  rank: 3
  unless_lock: cuda-torch
  patterns:
    - (?:libc10_cuda|libtorch_cuda)\.so:? cannot open shared object
    - cuda_cmake_macros\.h'?:? No such file
    - cannot find -l(?:c10_cuda|torch_cuda)
  why: A package needs torch's CUDA libraries, which a CPU-only build lacks.
  fix: "{install_torch} With no GPU, install that package's CPU variant."
  source: https://github.com/pyg-team/pytorch_geometric/issues/3904
- id: unexplained-cuda-error
  cause: gpu-too-new
  reason: cuda-failure
  patterns:
    - (?:CUDA error|cuda runtime error|cudaCheckError|CUDA kernel failed|cu(?:DNN|solver|FFT|rand) error|cudaError[A-Z]|GEMM launch failed)(?![^\n]{0,40}(?:out of memory|assert))
  why: The build, the card and the driver don't fit together.
  fix: "{install_torch}"
  source: https://github.com/pytorch/pytorch/issues/29795
- id: gpu-work-on-cpu-torch
  cause: cpu-only-build
  reason: cpu-torch
  rank: 5
  as_warning: 2
  patterns:
    - (?:CUDA_HOME environment variable is not set|CUDA is not available|No CUDA runtime is found)
    - not implemented for 'Half'
    - lib(?:cudart|torch_cuda\w*|c10_cuda)\.so[\d.]*:? cannot open
    - module 'torch\.(?:cuda|_C)[\w.]*' has no attribute
  why: "{torch} is a CPU-only build, so torch neither uses the card nor looks for a toolkit."
  fix: "{install_torch}"
  source: https://github.com/open-mmlab/PIA/issues/30
- id: feature-fails-on-old-card
  cause: gpu-too-old
  cards: <8.0
  rank: 6
  patterns:
    - (?:CUBLAS_STATUS_NOT_SUPPORTED.{0,300}?CUDA_R_16BF|not implemented for N3c108BFloat16)
    - (?:No available kernel|cublasLt ran into an error|Triton Error \[CUDA\]. device kernel image is invalid)
    - (?:LLVM ERROR. Cannot select|Unsupported conversion from b?f16)
    - FlashAttention only supports
  why: The code uses bfloat16, 8-bit or fused kernels that need a newer architecture than {gpu}.
  fix: Turn the feature off (ordinary attention, float16 or float32, no torch.compile), or use a newer card.
  source: https://github.com/InternRobotics/PointLLM/issues/47
- id: card-past-the-known-ones
  cause: gpu-too-new
  cards: ">=10.0"
  rank: 5
  patterns:
    - only supports? (?:Ampere|Turing) GPUs or newer
    - Expected is_sm\d\w (?:\|\| is_sm\d\w )*to be true
  why: The package checks for the architectures that it knew, and {gpu} came later.
  fix: Install a release of that package from after the card, or turn the feature off. {lock}
  source: https://github.com/InternRobotics/PointLLM/issues/47
- id: old-solver-on-ada
  cause: gpu-too-new
  reason: library-failure
  cards: ">=8.9"
  rank: 3
  patterns:
    - when calling 'cusolverDnCreate
  why: A cuSOLVER that is older than {gpu} fails as it starts.
  fix: "{install_torch}"
  source: https://github.com/graphdeco-inria/gaussian-splatting/issues/486
