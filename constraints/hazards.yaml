# Builds whose kernels match a card, and which fail on it all the same.
# cc, cuda and torch are PEP 440 ranges; one that is left out matches everything.
- id: cuda9-on-turing
  cc: "==7.5"
  cuda: "<10"
  why: CUDA 9 predates Turing, and fails on it with "cuda runtime error (11)" and cuDNN errors
  source: public reports against github.com/pytorch/pytorch
  status: documented
- id: cuda-before-11.8-on-ada
  cc: "==8.9"
  cuda: "<11.8"
  why: CUDA before 11.8 predates Ada, so FFTs fail with CUFFT_INTERNAL_ERROR and nvrtc refuses the architecture
  source: https://github.com/pytorch/pytorch/issues/88038
  status: documented
