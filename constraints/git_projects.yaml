# Projects to take from git. `why` is given where PyPI has something under the same name.
source: >-
  Each repository and the place of its build script were confirmed in a stored copy of GitHub.
  Module names and reasons are model-labelled.
status: documented
projects:
  - name: apex
    modules: [apex]
    url: https://github.com/NVIDIA/apex
    builds_against_torch: true
    why: PyPI's apex is an unrelated project
  - name: clip
    modules: [clip]
    url: https://github.com/openai/CLIP
    why: PyPI's clip is an unrelated project
  - name: detectron2
    modules: [detectron2]
    url: https://github.com/facebookresearch/detectron2
    builds_against_torch: true
  - name: nvdiffrast
    modules: [nvdiffrast]
    url: https://github.com/NVlabs/nvdiffrast
    builds_against_torch: true
  - name: pytorch3d
    modules: [pytorch3d]
    url: https://github.com/facebookresearch/pytorch3d
    builds_against_torch: true
    why: PyPI has only a few of its releases, built for one torch each
  - name: segment-anything
    modules: [segment_anything]
    url: https://github.com/facebookresearch/segment-anything
  - name: taming-transformers
    modules: [taming]
    url: https://github.com/CompVis/taming-transformers
    why: PyPI's copy lacks classes that repos use
