unpinned packages are those of the date:
  repo: {requirements.txt: "tqdm\n"}
  index: {tqdm: {"4.0": 2020-01-01, "4.5": 2021-02-01, "4.6": 2021-04-01}}
  expect: {tqdm: "4.5"}

Python is chosen with the pins:
  date: 2022-12-01
  repo: {requirements.txt: "scipy==1.2\n"}
  index: {scipy: {"1.2": {date: 2019-01-01, wheels: ["3.6", "3.7"]}, "1.9": {date: 2022-08-01, wheels: ["3.8", "3.10"]}}}
  expect: {python: "3.7", scipy: "1.2", relaxed: []}

a pin without a wheel takes the nearest that has one:
  repo: {requirements.txt: "numpy==1.13.3\n"}
  expect: {python: "3.8", sdists: [], relaxed: [numpy==1.13.3]}
  says: ["relaxed: it has no wheel for Python 3.8"]

the one pin that contradicts two others gives way:
  repo: {requirements.txt: "aa==1\nbb==1\ncc==1\n"}
  index:
    aa: {"1": {date: 2020-01-01, requires: [cc>=2]}, "0.5": 2019-01-01}
    bb: {"1": {date: 2020-01-01, requires: [cc>=2]}, "0.5": 2019-01-01}
    cc: {"1": 2019-01-01, "2": 2019-06-01, "3": 2021-01-01}
  expect: {aa: "1", bb: "1", cc: "2", relaxed: [cc==1]}
  says: ["needs cc>=2"]

two separate contradictions cost two pins:
  repo: {requirements.txt: "aa==1\nbb==1\ncc==1\ndd==1\n"}
  index:
    aa: {"1": {date: 2020-01-01, requires: [bb>=2]}}
    bb: {"1": 2019-01-01, "2": 2019-06-01}
    cc: {"1": {date: 2020-01-01, requires: [dd>=2]}}
    dd: {"1": 2019-01-01, "2": 2019-06-01}
  expect: {relaxed: [bb==1, dd==1]}

a flag beats a pin:
  repo: {requirements.txt: "tqdm==4.0\n"}
  options: {extra: [tqdm>4]}
  index: {tqdm: {"4.0": 2020-01-01, "4.5": 2021-02-01}}
  expect: {tqdm: "4.5"}

flags that contradict each other:
  options: {extra: [aa, bb<2]}
  index: {aa: {"1": {date: 2020-01-01, requires: [bb>=2]}}, bb: {"1": 2019-01-01, "2": 2019-06-01}}
  fails: ["you asked for bb<2", "aa 1 needs bb>=2", Loosen or leave out --with]

a listed package that doesn't exist is left out:
  repo: {requirements.txt: "no-such-thing==1.0\n"}
  expect: {no-such-thing: null}
  says: ["lists no-such-thing, which is left out: the index has no such package"]

an older wheel beats a newer sdist:
  gpu: 2080ti
  options: {python: "3.6"}
  repo: {train.py: "import torch, cv2\n"}
  index:
    opencv-python:
      "4.3": {date: 2020-07-01, wheels: ["3.6"], files: {cv2/cv2.so: "", cv2/__init__.py: "from .cv2 import *"}}
      "4.5": {date: 2021-01-01, wheels: ["3.8"], sdist: true}
  expect: {opencv-python: "4.3", sdists: []}

one provider for cv2:
  repo: {train.py: "import torch, cv2, albumentations\n", requirements.txt: "opencv-python\n"}
  index:
    albumentations: {"1": {date: 2020-01-01, requires: [opencv-python-headless>=4]}}
    opencv-python: &opencv {"4.3": {date: 2020-07-01, files: {cv2/__init__.py: ""}}}
    opencv-python-headless: *opencv
  expect: {opencv-python: "4.3", opencv-python-headless: null}

yanked files and pre-releases need asking for:
  repo: {requirements.txt: "aa\nbb==2\n"}
  index:
    aa: {"1": 2019-01-01, "2": {date: 2020-01-01, yanked: true}, 3rc1: 2020-06-01}
    bb: {"1": 2019-01-01, "2": {date: 2020-01-01, yanked: true}}
  expect: {aa: "1", bb: "2"}

extras and markers follow the target:
  platform: win-64
  gpu: cpu
  repo: {requirements.txt: "aa[fast]\n"}
  index:
    aa: {"1": {date: 2020-01-01, requires: ['bb; extra == "fast"', 'cc; extra == "docs"', 'dd; os_name == "nt"', 'ee; os_name != "nt"']}}
    bb: &one {"1": 2019-01-01}
    cc: *one
    dd: *one
    ee: *one
  expect: {bb: "1", cc: null, dd: "1", ee: null}

a much newer package gets dependencies of its own time:
  date: 2019-01-01
  repo: {requirements.txt: "aa>=2\n"}
  index:
    aa: {"2": {date: 2023-01-01, requires: [bb]}}
    bb: {"1": 2018-01-01, "2": 2022-12-01, "3": 2024-01-01}
  expect: {bb: "2"}

a pin outranks a git line in the README:
  repo: {requirements.txt: "einops==0.3\n", README.md: "```\npip install git+https://example.org/a/einops.git\n```\n", train.py: "import torch, einops\n"}
  index: {einops: {"0.3": 2020-09-01}}
  expect: {einops: "0.3", warnings: []}

a web framework that only a demo imports is left out:
  repo: &with-demo {requirements.txt: "gradio==3\ngradio-client\n", demo/app.py: "import gradio\n"}
  index: &gradio {gradio: {"3": 2020-01-01, "4": 2021-01-01}, gradio-client: {"1": 2020-01-01}}
  expect: {gradio: null, gradio-client: null}
  says: ["requirements.txt:1 lists gradio, which is left out", --with gradio]

asking for it brings it back, at the authors' version:
  repo: *with-demo
  index: *gradio
  options: {extra: [gradio]}
  expect: {gradio: "3", gradio-client: "1", warnings: []}

it stays when the main code imports it:
  repo: {requirements.txt: "gradio==3\n", train.py: "import torch, model\n", model.py: "import gradio\n"}
  index: *gradio
  expect: {gradio: "3"}

a demo's pin doesn't choose Python:
  date: 2022-12-01
  repo: {requirements.txt: "scipy==1.2\n", demo/show.py: "import scipy\n"}
  index: {scipy: {"1.2": {date: 2019-01-01, wheels: ["3.6", "3.7"]}, "1.9": {date: 2022-08-01, wheels: ["3.8", "3.10"]}}}
  expect: {python: "3.10", scipy: "1.9"}

a gap in the conda layer names its package:
  repo: {requirements.txt: "phonemizer\n"}
  index: {phonemizer: {"2": 2020-01-01}}
  expect: {phonemizer: "2"}
  says: [phonemizer runs espeak]

a clash is found past bystanders that share the package:
  repo: {requirements.txt: "aa==2\nbb\ncc\ndd\nee==6\nshared\n", train.py: "import torch, tqdm\n"}
  index:
    shared: {"1": 2019-01-01, "2": 2020-01-01}
    aa: {"1": 2019-01-01, "2": {date: 2020-01-01, requires: [shared>=2]}}
    tqdm: {"1": {date: 2020-01-01, requires: [shared<2]}}
    bb: &bystander
      {"1": &any {date: 2020-01-01, requires: [shared>=1]}, "2": *any, "3": *any, "4": *any, "5": *any, "6": *any}
    cc: *bystander
    dd: *bystander
    ee: *bystander
  expect: {aa: "1", bb: "6", ee: "6", relaxed: [aa==2]}
  says: ["relaxed: aa 2 needs shared>=2"]

an unpinned package steps back past them, and nothing is relaxed:
  repo: {requirements.txt: "aa\nbb\ncc\ndd\nee\n", train.py: "import torch, tqdm\n"}
  index:
    shared: {"1": 2019-01-01, "2": 2020-01-01}
    aa: {"1": 2019-01-01, "2": {date: 2020-01-01, requires: [shared>=2]}}
    tqdm: {"1": {date: 2020-01-01, requires: [shared<2]}}
    bb: *bystander
    cc: *bystander
    dd: *bystander
    ee: *bystander
  expect: {aa: "1", bb: "6", cc: "6", dd: "6", ee: "6", relaxed: [], warnings: []}

a pin on a package that never has a wheel here is kept:
  repo: {requirements.txt: "aa==2\n"}
  index: {aa: {"1": {date: 2018-01-01, wheels: []}, "2": {date: 2020-01-01, wheels: ["2.7"], sdist: true}}}
  expect: {aa: "2", relaxed: []}

a pure source release is not judged by the compiled ones that follow:
  repo: {requirements.txt: "aa==2\n"}
  index: {aa: {"1": 2018-01-01, "2": {date: 2020-01-01, wheels: []}, "3": {date: 2022-01-01, wheels: ["3.8"]}}}
  expect: {aa: "2", relaxed: []}

a suite of web apps keeps its framework:
  repo: {requirements.txt: "gradio==3\n", gradio_a.py: &app "import gradio\n", gradio_b.py: *app, gradio_c.py: *app}
  index: *gradio
  expect: {gradio: "3"}

a pin gives way when a package newer than the code imports what it lacks:
  options: {extra: [aa>=2]}
  repo: {requirements.txt: "bb==1\n"}
  index:
    aa: {"2": {date: 2023-06-01, requires: [bb], files: {aa/__init__.py: "from bb import later\n"}}}
    bb:
      "1": {date: 2020-01-01, files: {bb/__init__.py: "first = 1\n"}}
      "2": {date: 2021-06-01, files: {bb/__init__.py: "first = later = 1\n"}}
  expect: {bb: "2", relaxed: [bb==1]}
  says: ["aa 2 imports bb.later"]

torch's unstated minimum beats a pin:
  gpu: h100
  options: {torch: "2.1"}
  repo: {requirements.txt: "typing-extensions==3.7.4.3\n"}
  expect: {torch: 2.1.2+cu121, typing-extensions: 4.0.0}

a later release is taken with its quick fix:
  repo: {requirements.txt: "aa\n"}
  index: {aa: {"3.6": 2021-04-07, 3.6.1: 2021-04-08, 3.6.2: 2021-09-01, "3.7": 2021-04-09}}
  expect: {aa: 3.6.1}
