# Which torch a companion release belongs with, where its own metadata (torch_pypi.json) is silent or
# too generous. A release that names no torch and has no entry here is never chosen.
status: documented
source: >-
  each release's own metadata and upload date, beside torch's; the install commands for 1.8.2 on
  PyTorch's "previous versions" page, as quoted in public files

belongs_with:
  torchvision:
    0.2.0: "<0.4.1"
    0.2.1: ">=0.3.1,<1.2"
    0.2.2.post3: ">=0.4.1,<1.2"
    0.3.0: "==1.1.0"            # says >=1.1.0, but is compiled against it
  torchaudio:
    2.11.0: ">=2.11"            # built on torch's stable ABI, and declares nothing
  torchtext:
    # Up to 0.6.0 it is pure Python, and runs on later torch too.
    0.2.1: "<0.4.1"
    0.3.1: ">=0.4"
    0.4.0: ">=0.4.1"
    0.5.0: ">=1.0"
    0.6.0: ">=1.0"
    0.7.0: "==1.6.0"
    0.8.0: "==1.7.0"
    0.18.0: "==2.3.*"           # the last release; says >=2.3.0, but is compiled against 2.3

# Companions that are only on PyTorch's index, by torch release.
not_on_pypi:
  1.8.2: {torchvision: 0.9.2, torchaudio: 0.8.2}
