# Guesses by the kind of message. They are tried in this order when nothing else matches, and the first
# that gives a finding stands. docs/diagnose.md describes the fields.
- id: any-failure-to-load-libtorch-model
  cause: libtorch-mismatch
  rank: 1
  patterns:
    - error loading the model
    - (?:package configuration file provided by 'Torch'|Could NOT find Torch)
    - libtorch[\w-]*/(?:include|lib|share)/[^\n]{0,300}\berror\b
    - \berror\b[^\n]{0,300}libtorch[\w-]*/(?:include|lib|share)/
  unless: Traceback \(most recent
  why: A C++ program fails at its libtorch, which is most often not the version or variant that the code or the model needs.
  fix: Print the exception's what(), and point CMAKE_PREFIX_PATH at the libtorch of the version that exported the model. {libtorch}
  source: https://github.com/jiexiong2016/GCNv2_SLAM/issues/44
- id: any-sign-of-no-toolkit
  cause: cuda-toolkit-missing
  rank: 1
  as_warning: 1
  patterns:
    - (?:No CUDA runtime is found|nvcc was not found)
    - (?:Error|Exception)[^\n]{0,160}?(?:CUDA_HOME|CUDA_PATH|CUDA toolkit|\bnvcc\b(?!' failed|\.exe))
  why: The build looked for a CUDA toolkit, and seems not to have found a whole one.
  fix: "{install_nvcc}"
  source: https://github.com/sshaoshuai/PointRCNN/issues/34
- id: any-error-in-torch-headers
  cause: torch-too-new
  rank: 1
  patterns:
    - '\berror(?: C\d+)?:[^\n]{0,200}?(?-i:\b(?:at|c10|torch)::|\bTH[A-Z]|\bAT_[A-Z])'
  why: The compiler rejects a use of torch's C++ API, which changes between releases. Extensions mostly lag behind it.
  fix: "{lock}"
  source: https://github.com/xiawj-hub/CTLIB/issues/21
- id: any-missing-header
  cause: system-library
  rank: 1
  patterns:
    - (?:fatal error:|Cannot open include file:) '?(?P<file>[\w/.+-]+)'?:? (?:No such file|file not found)
  why: The compiler can't find {file}, which belongs to a development package or to a git submodule.
  fix: Run `git submodule update --init --recursive`, or install the package that `apt-file search {file}` names.
  source: https://github.com/GuanxingLu/ManiGaussian/issues/41
- id: any-error-in-system-headers
  cause: host-compiler
  rank: 1
  patterns:
    - /(?:usr/include|include/c\+\+|torch/include|pybind11)/[^\n]{0,200}?\berror\b
    - (?:Error|Exception)[^\n]{0,100}?(?:\bC\+\+ compiler|\bC compiler|\bMSVC\b|Visual Studio|\bgcc version)
  why: The error is in headers that compile elsewhere, or names the compiler, so the compiler is the likeliest fault.
  fix: "{install_gcc}"
  source: https://github.com/lab4d-org/lab4d/issues/10
- id: any-syntax-error
  cause: python-version
  rank: 1
  patterns:
    - (?:SyntaxError\b|require a different python version)
  why: Code that ran for its authors doesn't parse or install on {python}, so it is probably for another Python.
  fix: "{lock}"
  source: https://github.com/rowanz/r2c/pull/2
- id: any-stated-requirement
  cause: dependency-too-new
  rank: 1
  patterns:
    - (?:Error|Exception)[^\n]{0,200}?(?:\bdeprecated|\bdowngrade|no longer|(?:was|been) (?:removed|renamed))
    - (?:Error|Exception)[^\n]{0,200}?(?:incompatible|not compatible|unsupported|not supported)[^\n]{0,40}\bversion
  why: The message speaks of a library's versions, and most often the library has moved on since the code was written.
  fix: "{lock}"
  source: https://github.com/jart/fabulous/pull/23
- id: any-changed-call
  cause: dependency-too-new
  reason: call
  rank: 1
  patterns:
    - TypeError. (?P<function>[\w.]+)\(\) (?:missing \d+ required|takes (?:from )?\d|got multiple values)
  why: The call doesn't fit the parameters of {function}(). If that is a library's, a later release has probably changed them.
  fix: "{lock}"
  source: https://github.com/patacrep/patacrep/issues/274
- id: any-failed-import
  cause: system-library
  rank: 1
  patterns:
    - (?:ImportError|OSError)[^\n]{0,300}?\.(?:so|dll|dylib|pyd)\b
    - Illegal instruction(?! was)
  why: A compiled library can't be loaded or run on this system.
  fix: "`envsolve doctor` lists the libraries and symbols that an environment can't find."
  source: https://github.com/marcusvlc/pytorch-on-rpi/issues/2
- id: any-ordinary-error
  cause: not-environment
  rank: 1
  patterns:
    - (?<![\w.])(?!ImportError|ModuleNotFoundError|[\w.]*(?:CalledProcess|ChildFailed|Compile|Link|Install)\w*Error)(?-i:[\w.]{0,60}[a-zA-Z](?:Error|Exception)|StopIteration|cv2\.error)\b(?![^\n]{0,40}(?:Error (?:compiling|building)|Failed to import))
    - (?:c10::Error'|\.py. error. (?:the following arguments|unrecognized arguments|argument))
    - DataLoader worker \(pid
  why: Nothing here points to the environment. It reads as an ordinary error in the program, its data or the way it was started.
  fix: Look at the values in the last frame of your own code, with num_workers=0 if it is in a DataLoader.
  source: https://github.com/xingyizhou/CenterNet/issues/459
