# One entry for each rule of src/envsolve/migrate/rules/; docs/migrations.md explains the fields.

# Vendored operators

- &dcnv2
  id: dcnv2-ffi
  package: torch
  needed_when: ">=1.0"
  requires: {torchvision: ">=0.9"}
  problem: loads a DCNv2 extension built with torch.utils.ffi
  summary: Replace the vendored DCNv2 with a module on torchvision.ops.deform_conv2d; checkpoints still load.
  source: &ffi_source torch/utils/ffi/__init__.py in torch's wheels, which from 1.0.0 only raises
  status: measured
- <<: *dcnv2
  id: dcnv2-thc-stream
  needed_when: ">=1.5"
  problem: loads a DCNv2 extension that calls THCState_getCurrentStream
  source: &headers the headers in torch's wheels, one for each series from 1.0 to 2.16
- <<: *dcnv2
  id: dcnv2-thc-blas
  needed_when: ">=1.8"
  problem: loads a DCNv2 extension that calls THC's matrix products
  source: *headers
- <<: *dcnv2
  id: dcnv2-thc
  needed_when: ">=1.11"
  problem: loads a DCNv2 extension that includes THC/THC.h
  source: *headers
- <<: *dcnv2
  id: dcnv2-aten
  needed_when: "<0"  # never by version: taken only where the extension can't be built
  problem: loads a DCNv2 extension that has to be compiled
  source: *headers

- &ffi
  id: ffi-nms
  package: torch
  needed_when: ">=1.0"
  requires: {torchvision: ">=0.5"}
  problem: loads an nms built with torch.utils.ffi
  summary: Run it on torchvision.ops.nms, keeping its +1 pixel convention.
  source: *ffi_source
  status: measured
- <<: *ffi
  id: ffi-roi-pool
  problem: loads a RoI pool built with torch.utils.ffi
  summary: Run it on torchvision.ops.roi_pool.
- <<: *ffi
  id: ffi-roi-align
  problem: loads a RoI align built with torch.utils.ffi
  summary: Run it on torchvision.ops.roi_align, or in plain torch where its kernel samples other points.
- <<: *ffi
  id: ffi-crop-and-resize
  requires: {torch: ">=1.2"}
  problem: loads a crop_and_resize built with torch.utils.ffi
  summary: Compute the same samples in plain torch.
- <<: *ffi
  id: ffi-roi-crop
  requires: {torch: ">=1.3"}
  problem: loads a RoI crop built with torch.utils.ffi
  summary: Run it on torch's grid_sample.

# C++ and CUDA

- id: thc
  in_builds: true
  package: torch
  needed_when: ">=1.11"
  requires: {torch: ">=1.11"}
  covers: ["THC/*", "TH/*"]
  problem: uses THC
  summary: Replace THC's headers, checks, allocation and state with ATen's and c10's.
  source: *headers
  status: measured
- id: thc-stream
  in_builds: true
  package: torch
  needed_when: ">=1.5"
  problem: calls THCState_getCurrentStream
  summary: Call at::cuda::getCurrentCUDAStream.
  source: *headers
  status: measured
- id: thc-blas
  package: torch
  needed_when: ">=1.8"
  problem: calls one of THC's matrix products
  summary: Port it by hand to at::addmm or at::bmm.
  source: *headers
  status: measured
- id: at-check
  in_builds: true
  package: torch
  needed_when: ">=1.5"
  requires: {torch: ">=1.2"}
  problem: uses AT_CHECK
  summary: Use TORCH_CHECK.
  source: *headers
  status: measured
- id: dispatch-type
  in_builds: true
  package: torch
  needed_when: ">=2.6"
  requires: {torch: ">=1.1"}
  problem: passes .type() to a dispatch macro
  summary: Pass .scalar_type().
  source: *headers
  status: measured
- id: data-pointer
  package: torch
  needed_when: "<0"  # deprecated, and still in every release; give the range here once it goes
  requires: {torch: ">=1.3"}
  problem: calls Tensor.data<T>()
  summary: Call data_ptr<T>().
  source: *headers
  status: measured
- id: arch-flags
  in_builds: true
  package: torch
  needed_when: ">=0"  # whatever the version: one such flag turns TORCH_CUDA_ARCH_LIST off
  problem: hard-codes the GPU architectures to compile for
  summary: Compile for the locked GPUs, from TORCH_CUDA_ARCH_LIST.
  source: torch/utils/cpp_extension.py in torch's wheels, one for each series from 1.0 to 2.16
  status: documented
- &standard
  id: std-cxx11
  in_builds: true
  package: torch
  needed_when: ">=1.5"
  problem: compiles as C++11
  summary: Drop the -std flag, so that torch sets the standard that its headers need.
  source: the standard that ATen.h demands and cpp_extension.py sets, in torch's wheels from 1.0 to 2.16
  status: documented
- <<: *standard
  id: std-cxx14
  needed_when: ">=2.1"
  problem: compiles as C++14
- <<: *standard
  id: std-cxx17
  needed_when: ">=2.14"
  problem: compiles as C++17

# torch

- id: legacy-function
  package: torch
  needed_when: ">=1.5"
  problem: defines a legacy autograd Function
  summary: Make it a plain callable that runs as before, with its own backward if it has one.
  source: &ran run before and after the edit; see docs/migrations.md
  status: measured
- id: data-0
  package: torch
  needed_when: ">=1.0"
  requires: {torch: ">=0.4"}
  problem: reads a scalar with .data[0]
  summary: Read it with .item().
  source: *ran
  status: measured
- id: async-keyword
  package: python
  needed_when: ">=3.7"
  requires: {torch: ">=0.4"}
  problem: uses async as a name
  summary: Rename it non_blocking.
  source: *ran
  status: measured
- id: mask-before-reshape
  package: torch
  needed_when: ">=0.4.1"
  problem: applies a mask before the reshape that it needs
  summary: Give the mask the shape of the tensor that it indexes.
  source: *ran
  status: measured
- id: shuffle-generator
  package: torch
  needed_when: ">=1.9"
  requires: {torch: ">=1.9"}
  problem: shuffles under a CUDA default tensor type
  summary: Pass a generator on the default device, seeded from torch's own stream.
  source: torch/utils/data/sampler.py in torch's wheels; https://github.com/pytorch/pytorch/issues/62152
  status: documented
- id: shuffle-randperm
  package: torch
  needed_when: "==0.4.0"
  problem: shuffles under a CUDA default tensor type, where randperm runs only on the CPU
  summary: Use torch 0.4.1.
  source: https://github.com/pytorch/pytorch/issues/6874
  status: documented
- id: to-non-blocking
  package: torch
  needed_when: "<0.4.1"
  problem: passes non_blocking to Tensor.to
  summary: Use torch 0.4.1 or later.
  source: https://github.com/xingyizhou/CenterNet/issues/31; https://github.com/pytorch/pytorch/pull/7312
  status: documented
- id: torch-load
  package: torch
  needed_when: ">=2.6"
  requires: {torch: ">=1.13"}
  problem: calls torch.load, which now refuses most objects other than tensors
  summary: Pass weights_only=False, the earlier default.
  caution: With weights_only=False a checkpoint can run any code as it loads. Load only files that you trust.
  source: &modules the Python modules in torch's wheels, one for each series from 1.0 to 2.16
  status: measured
- id: stft-complex
  package: torch
  needed_when: ">=2.0"
  requires: {torch: ">=1.7"}
  problem: calls torch.stft without return_complex
  summary: Ask for a complex result, and view it as the pairs of reals that the code expects.
  source: *ran
  status: measured
- id: torch-rfft
  package: torch
  needed_when: ">=1.8"
  requires: {torch: ">=1.8"}
  covers: [torch.rfft, torch.irfft]
  problem: calls torch.rfft or torch.irfft
  summary: Compute the same layout with torch.fft.
  source: &api constraints/api/, measured from the wheels
  status: measured
- id: torch-fft
  package: torch
  needed_when: ">=1.8"
  requires: {torch: ">=1.8"}
  covers: [torch.ifft]
  problem: calls torch.fft or torch.ifft as a function
  summary: Compute the same pairs of reals with the torch.fft module.
  source: *api
  status: measured
- id: torch-solve
  package: torch
  needed_when: ">=1.12"
  requires: {torch: ">=1.9"}
  covers: [torch.solve]
  problem: calls torch.solve
  summary: Return the same pair from torch.linalg.
  source: *api
  status: measured
- id: torch-eig
  package: torch
  needed_when: ">=1.13"
  requires: {torch: ">=1.9"}
  covers: [torch.eig, torch.lstsq, torch.matrix_rank]
  problem: calls torch.eig, lstsq or matrix_rank
  summary: Return the same layout from torch.linalg.
  source: *api
  status: measured
- id: torch-symeig
  package: torch
  needed_when: ">=2.0"
  requires: {torch: ">=1.9"}
  covers: [torch.symeig]
  problem: calls torch.symeig
  summary: Return the same pair from torch.linalg.eigh.
  source: *api
  status: measured
- id: torch-qr
  package: torch
  needed_when: ">=2.14"
  requires: {torch: ">=1.10"}
  covers: [torch.qr, torch.cholesky]
  problem: calls torch.qr or torch.cholesky
  summary: Call torch.linalg's.
  source: *api
  status: measured
- id: topk-view
  package: torch
  needed_when: ">=1.7"
  requires: {torch: ">=0.4"}
  problem: calls .view on the transposed result of topk
  summary: Call .reshape.
  source: https://github.com/pytorch/examples/issues/836
  status: documented
- id: weight-drop
  package: torch
  needed_when: ">=1.0"
  problem: sets a weight to its own dropout, which fails in the first epoch after an evaluation
  summary: Copy the result, so that it is never taken for a Parameter.
  source: *ran
  status: measured
- id: loader-next
  package: torch
  needed_when: ">=1.13"
  problem: calls .next() on a loader's iterator
  summary: Call .__next__().
  source: *modules
  status: measured
- id: scheduler-verbose
  package: torch
  needed_when: ">=2.7"
  requires: {torch: ">=2.7"}
  covers: [torch.optim.lr_scheduler.*]
  problem: passes verbose to a learning-rate scheduler
  summary: Drop the argument; the scheduler no longer prints each change.
  source: *modules
  status: measured
- id: local-rank
  package: torch
  needed_when: ">=2.0"
  problem: takes --local_rank, which torch.distributed.launch now spells --local-rank
  summary: Accept both spellings.
  source: *modules
  status: measured
- &six
  id: torch-six
  package: torch
  needed_when: ">=2.0"
  covers: [torch._six, torch._six.string_classes, torch._six.inf, torch._six.nan]
  problem: uses torch._six
  summary: Use the builtin or standard-library name that it stood for.
  source: *modules
  status: measured
- <<: *six
  id: torch-six-py2
  needed_when: ">=1.6"
  covers: [torch._six, torch._six.PY2]
  problem: uses torch._six.PY2
- <<: *six
  id: torch-six-py3
  needed_when: ">=1.8"
  covers: [torch._six, torch._six.PY3]
  problem: uses torch._six.PY3
- <<: *six
  id: torch-six-abcs
  needed_when: ">=1.9"
  covers: [torch._six, torch._six.container_abcs*, torch._six.int_classes, torch._six.queue*,
           torch._six.builtins*, torch._six.FileNotFoundError]
  problem: uses a Python 2 alias of torch._six
- <<: *six
  id: torch-six-py37
  needed_when: ">=1.11"
  covers: [torch._six, torch._six.PY37]
  problem: uses torch._six.PY37
- id: torch-hub-download
  package: torch
  needed_when: ">=1.12"
  requires: {torch: ">=1.3"}
  covers: [torch.hub._download_url_to_file]
  problem: uses torch.hub._download_url_to_file
  summary: Use download_url_to_file.
  source: *modules
  status: measured
- id: torch-model-zoo
  package: torch
  needed_when: ">=1.1"
  requires: {torch: ">=1.3"}
  covers: [torch.utils.model_zoo._download_url_to_file, torch.utils.model_zoo.HASH_REGEX*,
           torch.utils.model_zoo.urlparse]
  problem: uses the internals of torch.utils.model_zoo
  summary: Take them from torch.hub and urllib.
  source: *modules
  status: measured
- id: zero-gradients
  package: torch
  needed_when: ">=1.9"
  covers: [torch.autograd.gradcheck.zero_gradients]
  problem: uses torch.autograd.gradcheck.zero_gradients
  summary: Define it in the file.
  source: *modules
  status: measured
- id: torch-accumulate
  package: torch
  needed_when: ">=2.3"
  covers: [torch._utils._accumulate]
  problem: uses torch._utils._accumulate
  summary: Use itertools.accumulate, of which it was a copy.
  source: *api
  status: measured
- id: load-lua
  package: torch
  needed_when: ">=1.0"
  covers: [torch.utils.serialization, torch.utils.serialization.load_lua]
  problem: imports load_lua
  summary: Let the file import; a call of load_lua raises an error that says what to do.
  caution: No torch from 1.0 on reads Lua Torch (.t7) files. Convert any that you need under torch 0.4.1.
  source: *modules
  status: measured

# torchvision

- id: torchvision-load-url
  package: torchvision
  needed_when: ">=0.11"
  requires: {torch: ">=1.1"}
  covers: [torchvision.models.utils, torchvision.models.utils.load_state_dict_from_url]
  problem: uses torchvision.models.utils
  summary: Take load_state_dict_from_url from torch.hub.
  source: &vision the Python modules in torchvision's wheels, one for each series from 0.2 to 0.29
  status: measured
- id: torchvision-family-url
  package: torchvision
  needed_when: ">=0.13"
  requires: {torch: ">=1.1"}
  covers: [torchvision.models.alexnet.load_state_dict_from_url, torchvision.models.densenet.load_state_dict_from_url,
           torchvision.models.inception.load_state_dict_from_url, torchvision.models.resnet.load_state_dict_from_url,
           torchvision.models.squeezenet.load_state_dict_from_url, torchvision.models.vgg.load_state_dict_from_url]
  problem: takes load_state_dict_from_url from a model's module
  summary: Take it from torch.hub.
  source: *vision
  status: measured
- id: torchvision-image-size
  package: torchvision
  needed_when: ">=0.11"
  covers: [torchvision.transforms.functional._get_image_size,
           torchvision.transforms.functional._get_image_num_channels]
  problem: uses _get_image_size or _get_image_num_channels
  summary: Use the same functions under their public names.
  source: api/torchvision.json
  status: measured
- id: torchvision-scale
  package: torchvision
  needed_when: ">=0.12"
  covers: [torchvision.transforms.*Scale, torchvision.transforms.*RandomSizedCrop]
  problem: uses transforms.Scale or RandomSizedCrop
  summary: Use Resize and RandomResizedCrop, of which they were aliases.
  source: *vision
  status: measured
- id: torchvision-keywords
  package: torchvision
  needed_when: ">=0.14"
  requires: {torchvision: ">=0.9"}
  covers: [torchvision.utils.make_grid, torchvision.utils.save_image, torchvision.transforms.*RandomAffine,
           torchvision.transforms.*RandomRotation, torchvision.transforms.functional.affine,
           torchvision.transforms.functional.rotate]
  problem: passes range, fillcolor or resample to torchvision
  summary: Pass value_range, fill and interpolation.
  source: *vision
  status: measured
- id: torchvision-model-urls
  package: torchvision
  needed_when: ">=0.15"
  requires: {torchvision: ">=0.13"}
  covers: [torchvision.models.alexnet.model_urls*, torchvision.models.densenet.model_urls*,
           torchvision.models.resnet.model_urls*, torchvision.models.squeezenet.model_urls*,
           torchvision.models.vgg.model_urls*]
  problem: uses torchvision's model_urls
  summary: Build the table from the IMAGENET1K_V1 weights.
  source: *vision
  status: measured
- id: torchvision-functional
  package: torchvision
  needed_when: ">=0.17"
  requires: {torchvision: ">=0.15"}
  covers: [torchvision.transforms.functional_tensor*, torchvision.transforms.functional_pil*]
  problem: uses transforms.functional_tensor or functional_pil
  summary: Use the same module under its private name.
  source: *vision
  status: measured
- id: torchvision-version-test
  package: torchvision
  needed_when: ">=0.10"
  problem: reads torchvision's version as a three-character number, so takes 0.10 for 0.1
  summary: Compare the version's parts.
  source: *ran
  status: measured

# numpy

- &aliases
  id: numpy-aliases
  package: numpy
  needed_when: ">=1.24"
  covers: [numpy.int, numpy.float, numpy.complex, numpy.object, numpy.str, numpy.unicode]
  problem: uses np.int, np.float or another alias of a builtin
  summary: Use the builtin.
  source: *api
  status: measured
- <<: *aliases
  id: numpy-bool
  needed_when: ">=1.24,<2"
  covers: [numpy.bool, numpy.long]
  problem: uses np.bool or np.long
- <<: *aliases
  id: numpy-asscalar
  needed_when: ">=1.23"
  covers: [numpy.asscalar]
  problem: uses np.asscalar
  summary: Call .item().
- <<: *aliases
  id: numpy-2-names
  needed_when: ">=2"
  covers: [numpy.float_, numpy.complex_, numpy.cfloat, numpy.longfloat, numpy.unicode_, numpy.string_,
           numpy.Inf, numpy.Infinity, numpy.infty, numpy.PINF, numpy.NINF, numpy.NaN, numpy.NAN,
           numpy.product, numpy.cumproduct, numpy.alltrue, numpy.sometrue, numpy.round_, numpy.mat,
           numpy.math, numpy.math.*]
  problem: uses a second spelling that numpy 2 dropped, such as np.Inf or np.float_
  summary: Use the spelling that remains.
- id: numpy-cython-int
  package: numpy
  needed_when: ">=2"
  problem: declares a Cython variable as np.int_t
  summary: Declare it np.intp_t, the type of numpy 2's default integer.
  source: *ran
  status: measured
- id: numpy-ragged
  package: numpy
  needed_when: ">=1.24"
  problem: makes an array of items with different lengths
  summary: Ask for dtype=object, or draw an index where one item is chosen.
  source: *ran
  status: measured

# Other libraries

- id: pillow-constants
  package: pillow
  needed_when: ">=10"
  covers: [PIL.Image.ANTIALIAS, PIL.Image.LINEAR, PIL.Image.CUBIC]
  problem: uses Image.ANTIALIAS, LINEAR or CUBIC
  summary: Use LANCZOS, BILINEAR and BICUBIC, which have the same values.
  source: *api
  status: measured
- id: pillow-version
  package: pillow
  needed_when: ">=7,!=7.1.*,!=7.2.*,!=8.*"
  requires: {pillow: ">=5.2"}
  covers: [PIL.PILLOW_VERSION*]
  problem: uses PILLOW_VERSION
  summary: Use __version__.
  source: *api
  status: measured
- id: pillow-text-size
  package: pillow
  needed_when: ">=10"
  requires: {pillow: ">=9.2"}
  problem: measures text with textsize or getsize
  summary: Take the far corner of the text's bounding box.
  source: *ran
  status: measured
- id: yaml-load
  package: pyyaml
  needed_when: ">=6"
  requires: {pyyaml: ">=5.1"}
  problem: calls yaml.load without a Loader
  summary: Pass FullLoader, the default of PyYAML 5.
  source: *ran
  status: measured
- id: linear-assignment
  package: scikit-learn
  needed_when: ">=0.23"
  requires: {scipy: ">=0.17"}
  covers: [sklearn.utils.linear_assignment_, sklearn.utils.linear_assignment_.linear_assignment]
  problem: uses sklearn.utils.linear_assignment_
  summary: Return the same pairs from scipy's linear_sum_assignment.
  caution: Among assignments of equal cost, scipy may choose another than scikit-learn did.
  source: &sklearn the files in the wheels of scikit-learn 0.21 to 0.23
  status: measured
- id: sklearn-joblib
  package: scikit-learn
  needed_when: ">=0.23"
  covers: [sklearn.externals.joblib*]
  problem: uses sklearn.externals.joblib
  summary: Import joblib itself, which scikit-learn installs.
  source: *sklearn
  status: measured
- id: scipy-images
  package: scipy
  needed_when: ">=1.3"
  requires: {pillow: ">=4"}
  covers: [scipy.misc.imread, scipy.misc.imsave, scipy.misc.imresize]
  problem: uses scipy.misc's imread, imsave or imresize
  summary: Define them in the file on Pillow, with scipy's rescaling of the values.
  source: *api
  status: measured
- id: scipy-special
  package: scipy
  needed_when: ">=1.3"
  covers: [scipy.misc.comb, scipy.misc.factorial, scipy.misc.logsumexp]
  problem: uses scipy.misc's comb, factorial or logsumexp
  summary: Take them from scipy.special.
  source: *api
  status: measured
- id: scipy-windows
  package: scipy
  needed_when: ">=1.13"
  requires: {scipy: ">=1.1"}
  covers: [scipy.signal.hann, scipy.signal.hamming, scipy.signal.blackman, scipy.signal.kaiser,
           scipy.signal.gaussian, scipy.signal.tukey]
  problem: takes a window function from scipy.signal
  summary: Take it from scipy.signal.windows.
  source: *api
  status: measured
- id: librosa-keywords
  package: librosa
  needed_when: ">=0.10"
  problem: passes librosa's keyword-only arguments by position
  summary: Name them.
  source: the signatures in the wheels of librosa 0.9 and 0.10
  status: measured

# Python

- id: collections-abc
  package: python
  needed_when: ">=3.10"
  covers: [collections.A*, collections.ByteString, collections.Callable, collections.Collection,
           collections.Container, collections.Coroutine, collections.Generator, collections.Hashable,
           collections.I*, collections.KeysView, collections.M*, collections.Reversible, collections.S*,
           collections.ValuesView]
  problem: takes an abstract base class from collections
  summary: Take it from collections.abc.
  source: &python run on CPython 3.6 to 3.13
  status: measured
- id: imp
  package: python
  needed_when: ">=3.12"
  covers: [imp, imp.*]
  problem: uses the imp module
  summary: Do the same with importlib.
  source: *python
  status: measured
- id: time-clock
  package: python
  needed_when: ">=3.8"
  covers: [time.clock]
  problem: calls time.clock
  summary: Call time.perf_counter.
  caution: perf_counter measures elapsed time, where clock on Linux measured processor time.
  source: *python
  status: measured
- id: fractions-gcd
  package: python
  needed_when: ">=3.9"
  covers: [fractions.gcd]
  problem: calls fractions.gcd
  summary: Call math.gcd, which gives the same for positive integers.
  source: *python
  status: measured
- id: dataclass-default
  package: python
  needed_when: ">=3.11"
  problem: gives a dataclass field a mutable default
  summary: Use field(default_factory=...), after checking that nothing relies on the shared object.
  source: *python
  status: measured
