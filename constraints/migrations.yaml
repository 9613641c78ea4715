# One entry for each rule of src/envsolve/migrate/rules/; docs/migrations.md explains the fields.

# Vendored operators

- &dcnv2
  id: dcnv2-ffi
  package: torch
  needed_when: ">=1.0"
  requires: {torchvision: ">=0.9"}
  problem: loads a DCNv2 extension built with torch.utils.ffi
  summary: Replace the vendored DCNv2 with a module on torchvision.ops.deform_conv2d; checkpoints still load.
  source: torch/utils/ffi/__init__.py in the torch 1.0.0 wheel, which only raises
  status: documented
- <<: *dcnv2
  id: dcnv2-thc-stream
  needed_when: ">=1.5"
  problem: loads a DCNv2 extension that calls THCState_getCurrentStream
  source: the headers in torch's wheels
- <<: *dcnv2
  id: dcnv2-thc-blas
  needed_when: ">=1.7"
  problem: loads a DCNv2 extension that calls THCudaBlas_SgemmBatched
  source: the headers in torch's wheels
- <<: *dcnv2
  id: dcnv2-thc
  needed_when: ">=1.11"
  problem: loads a DCNv2 extension that includes THC/THC.h
  source: the headers in torch's wheels
- <<: *dcnv2
  id: dcnv2-aten
  needed_when: "<0"  # never by version: taken only where the extension can't be built
  problem: loads a DCNv2 extension that has to be compiled
  source: the headers in torch's wheels
