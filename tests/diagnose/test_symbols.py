import pytest
from hypothesis import given
from hypothesis import strategies as st

from envsolve.audit.symbols import Symbol, classify


@pytest.mark.parametrize(
    ("mangled", "readable", "owner"),
    [
        ("_ZN3c105ErrorC2ENS_14SourceLocationESs", "c10::Error::Error", "torch"),
        ("_ZNK2at6Tensor8data_ptrIfEEPT_v", "at::Tensor::data_ptr", "torch"),
        ("__ZN2at4_ops5zeros4callEv", "at::_ops::zeros::call", "torch"),
        ("_ZTIN5torch8autograd4NodeE", "torch::autograd::Node", "torch"),
        ("_Z16THPVariable_WrapN2at6TensorE", "THPVariable_Wrap", "torch"),
        ("THPVariableClass", "THPVariableClass", "torch"),
        ("??0Error@c10@@QEAA@XZ", "c10::Error::Error", "torch"),
        ("void at::native::copy<float>(at::Tensor&)", "at::native::copy", "torch"),
        ("_Z12pool_forwardRKN2at6TensorE", "pool_forward", "own"),
        ("_ZN5myops7roi_gpuERKN2at6TensorE", "myops::roi_gpu", "own"),
        ("?pool@myops@@YAXXZ", "myops::pool", "own"),
        ("nms_cuda_compute", "nms_cuda_compute", "own"),
        ("__cudaRegisterFatBinaryEnd", "__cudaRegisterFatBinaryEnd", "cuda"),
        ("cudaMalloc@libcudart.so.12", "cudaMalloc", "cuda"),
        ("__nvJitLinkAddData_12_1", "__nvJitLinkAddData_12_1", "cuda"),
        ("PySlice_Unpack", "PySlice_Unpack", "python"),
        ("_ZSt28__throw_bad_array_new_lengthv", "std::__throw_bad_array_new_length", "cxx-runtime"),
        ("_ZNSs4_Rep10_M_destroyERKSaIcE", "std::string::_Rep::_M_destroy", "cxx-runtime"),
        ("_ZdlPvm", "operator", "cxx-runtime"),
        ("iJIT_NotifyEvent", "iJIT_NotifyEvent", "other"),
        ("_ZN2cv3MatD1Ev", "cv::Mat::~Mat", "other"),
    ],
)
def test_name_and_owner(mangled, readable, owner):
    assert classify(mangled) == Symbol(readable, owner)


@given(st.sampled_from(["_Z", "_ZN", "?", "??", ""]), st.text("0129NSKEtC@$:<>(a_ ", max_size=20))
def test_a_damaged_symbol_still_gets_an_owner(start, rest):
    assert classify(start + rest).owner in {"torch", "cuda", "python", "cxx-runtime", "other", "own"}
