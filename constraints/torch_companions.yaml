# Which torch a companion release belongs with, where its own metadata (torch_pypi.json) is silent or
# too generous. A release that names no torch and has no entry here is never chosen.
status: documented
source: the compatibility tables in the READMEs of github.com/pytorch/vision, pytorch/text and pytorch/audio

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
    0.2.3: ">=0.3"
    0.3.1: ">=0.4"
    0.4.0: ">=0.4.1"
    0.5.0: ">=1.0"
    0.6.0: ">=1.0"
    0.7.0: "==1.6.0"
    0.8.0: "==1.7.0"
    0.18.0: "==2.3.*"           # the last release; says >=2.3.0, but is compiled against 2.3
