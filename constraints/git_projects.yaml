# Projects to take from git. `why` is given where PyPI has something under the same name.
source: >-
  Each repository, and each subdirectory, was confirmed in a stored copy of GitHub.
  Module names and reasons are model-labelled.
status: documented
projects:
  - name: apex
    modules: [apex]
    url: https://github.com/NVIDIA/apex
    builds_against_torch: true
    why: PyPI's apex is an unrelated project
  - name: autoattack
    modules: [autoattack]
    url: https://github.com/fra31/auto-attack
  - name: baselines
    modules: [baselines]
    url: https://github.com/openai/baselines
    why: PyPI has only an early release
  - name: clip
    modules: [clip]
    url: https://github.com/openai/CLIP
    why: PyPI's clip is an unrelated project
  - name: cotracker
    modules: [cotracker]
    url: https://github.com/facebookresearch/co-tracker
  - name: ctcdecode
    modules: [ctcdecode]
    url: https://github.com/parlance/ctcdecode
    builds_against_torch: true
    why: its authors install it from git
  - name: dassl
    modules: [dassl]
    url: https://github.com/KaiyangZhou/Dassl.pytorch
  - name: detectron2-densepose
    modules: [densepose]
    url: https://github.com/facebookresearch/detectron2
    subdirectory: projects/DensePose
    builds_against_torch: true
  - name: detectron2
    modules: [detectron2]
    url: https://github.com/facebookresearch/detectron2
    builds_against_torch: true
  - name: detrex
    modules: [detrex]
    url: https://github.com/IDEA-Research/detrex
    builds_against_torch: true
  - name: diff-gaussian-rasterization
    modules: [diff_gaussian_rasterization]
    url: https://github.com/graphdeco-inria/diff-gaussian-rasterization
    builds_against_torch: true
  - name: diffvg
    modules: [pydiffvg, diffvg]
    url: https://github.com/BachiLi/diffvg
    builds_against_torch: true
  - name: dinov2
    modules: [dinov2]
    url: https://github.com/facebookresearch/dinov2
    why: PyPI has only a placeholder
  - name: dllogger
    modules: [dllogger]
    url: https://github.com/NVIDIA/dllogger
  - name: dmc2gym
    modules: [dmc2gym]
    url: https://github.com/denisyarats/dmc2gym
  - name: fused-ssim
    modules: [fused_ssim]
    url: https://github.com/rahul-goel/fused-ssim
    builds_against_torch: true
  - name: groundingdino
    modules: [groundingdino]
    url: https://github.com/IDEA-Research/GroundingDINO
    builds_against_torch: true
  - name: guided-diffusion
    modules: [guided_diffusion]
    url: https://github.com/openai/guided-diffusion
  - name: hloc
    modules: [hloc]
    url: https://github.com/cvg/Hierarchical-Localization
  - name: human-body-prior
    modules: [human_body_prior]
    url: https://github.com/nghorbani/human_body_prior
    why: PyPI has only an early release
  - name: imagebind
    modules: [imagebind]
    url: https://github.com/facebookresearch/ImageBind
    why: PyPI has only a placeholder
  - name: kaolin
    modules: [kaolin]
    url: https://github.com/NVIDIAGameWorks/kaolin
    builds_against_torch: true
    why: PyPI has only a placeholder
  - name: knn-cuda
    modules: [knn_cuda]
    url: https://github.com/unlimblue/KNN_CUDA
    builds_against_torch: true
  - name: lietorch
    modules: [lietorch]
    url: https://github.com/princeton-vl/lietorch
    builds_against_torch: true
    why: PyPI's lietorch is an unrelated project
  - name: lightglue
    modules: [lightglue]
    url: https://github.com/cvg/LightGlue
  - name: llava
    modules: [llava]
    url: https://github.com/haotian-liu/LLaVA
    why: PyPI has only a placeholder
  - name: manopth
    modules: [manopth]
    url: https://github.com/hassony2/manopth
  - name: mish-cuda
    modules: [mish_cuda]
    url: https://github.com/thomasbrandon/mish-cuda
    builds_against_torch: true
  - name: mjrl
    modules: [mjrl]
    url: https://github.com/aravindr93/mjrl
  - name: mobile-sam
    modules: [mobile_sam]
    url: https://github.com/ChaoningZhang/MobileSAM
  - name: nvdiffrast
    modules: [nvdiffrast]
    url: https://github.com/NVlabs/nvdiffrast
    builds_against_torch: true
  - name: openfold
    modules: [openfold]
    url: https://github.com/aqlaboratory/openfold
    builds_against_torch: true
    why: PyPI has only an early release
  - name: panopticapi
    modules: [panopticapi]
    url: https://github.com/cocodataset/panopticapi
  - name: pcdet
    modules: [pcdet]
    url: https://github.com/open-mmlab/OpenPCDet
    builds_against_torch: true
  - name: pointnet2-ops
    modules: [pointnet2_ops]
    url: https://github.com/erikwijmans/Pointnet2_PyTorch
    subdirectory: pointnet2_ops_lib
    builds_against_torch: true
  - name: pyrep
    modules: [pyrep]
    url: https://github.com/stepjam/PyRep
    why: PyPI's pyrep is an unrelated project
  - name: pytorch3d
    modules: [pytorch3d]
    url: https://github.com/facebookresearch/pytorch3d
    builds_against_torch: true
    why: PyPI has only a few of its releases, built for one torch each
  - name: r3m
    modules: [r3m]
    url: https://github.com/facebookresearch/r3m
  - name: rlbench
    modules: [rlbench]
    url: https://github.com/stepjam/RLBench
  - name: sam-2
    modules: [sam2]
    url: https://github.com/facebookresearch/sam2
    builds_against_torch: true
    why: its authors install it from git
  - name: segment-anything
    modules: [segment_anything]
    url: https://github.com/facebookresearch/segment-anything
    why: its authors install it from git, and PyPI has a single upload
  - name: slowfast
    modules: [slowfast]
    url: https://github.com/facebookresearch/SlowFast
    why: PyPI has only an early release
  - name: taming-transformers
    modules: [taming]
    url: https://github.com/CompVis/taming-transformers
    why: PyPI's copy lacks classes that repos use
  - name: tinycudann
    modules: [tinycudann]
    url: https://github.com/NVlabs/tiny-cuda-nn
    subdirectory: bindings/torch
    builds_against_torch: true
  - name: torchmcubes
    modules: [torchmcubes]
    url: https://github.com/tatsy/torchmcubes
    builds_against_torch: true
  - name: torchsearchsorted
    modules: [torchsearchsorted]
    url: https://github.com/aliutkus/torchsearchsorted
    builds_against_torch: true
  - name: torchsparse
    modules: [torchsparse]
    url: https://github.com/mit-han-lab/torchsparse
    builds_against_torch: true
  - name: utils3d
    modules: [utils3d]
    url: https://github.com/EasternJournalist/utils3d
    why: PyPI's utils3d is another project
  - name: vggt
    modules: [vggt]
    url: https://github.com/facebookresearch/vggt
