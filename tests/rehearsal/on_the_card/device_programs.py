"""What `run --device` runs. Each function must pass on the CPU, and on a mock of Apple's GPU.

The mock is torch's `lazy` device, which holds real data apart from the CPU's and refuses to mix with it.
It is made to lack float64 and one operator, in MPS's words.
"""

import contextlib
import copy
import io
import json
import os
import sys

import numpy as np
import torch
import torch._dynamo  # which each check would otherwise import for itself
from cuda_programs import FIRST, losses, raises, report, small_net
from torch import nn
from torch.nn import functional
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.data import DataLoader, TensorDataset

state = sys.modules["_envsolve_inside.card.state"]
GPU = json.loads(os.environ["ENVSOLVE_DEVICE_SETTINGS"])["device"]


class LikeMps(TorchDispatchMode):
    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        result = operator(*args, **(kwargs or {}))
        if isinstance(result, torch.Tensor) and really_on(result) == "lazy":
            if result.dtype == torch.float64:
                raise TypeError(
                    "Cannot convert a MPS Tensor to float64 dtype as MPS doesn't support float64."
                )
            if operator.overloadpacket in (torch.ops.aten.cumsum, torch.ops.aten.erfinv_):
                raise NotImplementedError(f"The operator '{operator}' is not implemented for the MPS device.")
        return result


def really_on(tensor):
    with state.on_the_cpu():
        return tensor.device.type


@contextlib.contextmanager
def said():
    with contextlib.redirect_stderr(io.StringIO()) as stream:
        yield stream


def check_every_way_of_moving_reaches_the_device():
    data, there = torch.ones(2), torch.ones(2).cuda()
    moved = [data.cuda(), data.cuda(3), data.to("cuda:1"), data.to(FIRST, torch.half), data.to(there)]
    moved += [data.to(device=0), data.cuda(non_blocking=True), data.type_as(there), there.to(int)]
    moved += [data.type(torch.cuda.LongTensor), data.type("torch.cuda.FloatTensor"), there.type(torch.int)]
    moved += [torch.cuda.FloatTensor([1, 1]), there.new_ones(2), torch.ones(2, device="cuda"), there[:]]
    moved += [torch.ones_like(there), torch.as_tensor(np.ones(2, "f"), device="cuda"), there.new([1, 1])]
    assert [(one.device, really_on(one), one.tolist()) for one in moved] == [(FIRST, GPU, [1, 1])] * len(
        moved
    )
    back = [there.cpu(), there.to("cpu"), there.to(data), there.type(torch.FloatTensor), data.view_as(there)]
    back += [torch.ones_like(there, device="cpu"), torch.tensor([there[0]])]
    assert {(one.is_cuda, really_on(one)) for one in back} == {(False, "cpu")}
    assert there.cuda() is there and isinstance(there, torch.cuda.FloatTensor)
    assert (there.type(), repr(there)) == ("torch.cuda.FloatTensor", "tensor([1., 1.], device='cuda:0')")


def check_nothing_is_refused():
    there, here = torch.arange(4.0).cuda(), torch.arange(4.0)
    assert (there + here).numpy().tolist() == [0, 2, 4, 6]
    picked = here[there > 1]
    assert picked.tolist() == [2, 3] and not picked.is_cuda
    assert (torch.ones(2, 2).long().cuda() @ torch.ones(2, 2).long().cuda()).sum() == 8
    with torch.autocast("cuda"):
        assert functional.binary_cross_entropy(there / 4, there / 4).dtype == torch.float
    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.EFFICIENT_ATTENTION):
        assert functional.scaled_dot_product_attention(*[there.view(1, 1, 2, 2)] * 3).is_cuda


def check_the_job_s_own_errors_stay():
    assert "size" in raises(RuntimeError, lambda: torch.ones(2).cuda() + torch.ones(3).cuda())


def check_the_authors_cards_are_all_this_one():
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
    assert not torch.cuda.is_available()
    os.environ["CUDA_VISIBLE_DEVICES"] = "4,5"
    torch.cuda.set_device(1)
    assert torch.cuda.device_count() == 1 and not torch.backends.mps.is_available()
    result = nn.DataParallel(nn.Linear(2, 1).cuda(1), device_ids=[1, 0])(torch.ones(5, 2))
    assert (result.shape, really_on(result)) == ((5, 1), GPU)


def check_training_gives_the_losses_of_the_cpu():
    def net():
        return nn.Sequential(*(layer for layer in small_net() if not isinstance(layer, nn.Dropout)))

    for optimizer in (torch.optim.AdamW, lambda weights: torch.optim.SGD(weights, 0.1, momentum=0.9)):
        expected = losses(net(), "cpu", optimizer)
        model = net().cuda()
        assert np.allclose(losses(model, "cuda", optimizer), expected, atol=1e-4)
        assert {really_on(weight.grad) for weight in model.parameters()} == {GPU}


def check_autocast_leaves_float32_alone_only_on_the_cpu():
    layer, rows = nn.Linear(2, 2).cuda(), torch.ones(2, 2).cuda()
    with torch.autocast("cuda", torch.bfloat16):
        assert layer(rows).dtype == (torch.float if GPU == "cpu" else torch.bfloat16)
        assert layer(rows.half()).dtype == torch.bfloat16


def check_float64_keeps_its_precision():
    tiny = 2.0**-40
    with said() as stream:
        ways = [
            torch.from_numpy(np.ones(2)).cuda(),
            torch.ones(2).cuda().double(),
            torch.ones(2).cuda().to(float),
        ]
        ways += [torch.ones(2, dtype=torch.double, device="cuda"), torch.tensor(np.ones(2), device="cuda")]
        ways += [torch.cuda.DoubleTensor([1, 1]), torch.ones(1, 2).cuda().sum(0, dtype=torch.double)]
        for ones in ways:
            total = ones * torch.ones(2).cuda() + tiny
            assert total.is_cuda and (total - 1).tolist() == [tiny] * 2
            assert really_on(total.float()) == really_on(total > 0) == GPU
    warning = f"envsolve: float64 stays on the CPU, first at {os.path.abspath(__file__)}:"
    assert [line[: len(warning)] for line in stream.getvalue().splitlines()] == [warning] * (GPU != "cpu")


def check_float64_writes_and_gradients_arrive():
    weight = torch.ones(2, device="cuda", requires_grad=True)
    (weight.double() ** 2).sum().backward()
    assert (weight.grad.tolist(), really_on(weight.grad)) == ([2, 2], GPU)
    for mode in (torch.no_grad, torch.inference_mode)[: 2 if GPU == "cpu" else 1]:
        with mode():
            single, double = torch.zeros(2).cuda(), torch.ones(2).double().cuda()
            assert single.add_(double) is single
            double[:1].mul_(3)
            double[1] = single[1] * 5
            assert (single.tolist(), double.tolist()) == ([1, 1], [3, 5])
            assert single.copy_(double).tolist() == [3, 5]


def check_a_missing_operator_runs_on_the_cpu():
    with said() as stream:
        sums = [torch.ones(3).cuda().cumsum(0) for _ in range(2)]
    assert [(one.tolist(), really_on(one)) for one in sums] == [([1, 2, 3], GPU)] * 2
    assert stream.getvalue().count("cumsum stays on the CPU") == (GPU != "cpu")


def check_default_type_and_generators():
    torch.set_default_tensor_type("torch.cuda.FloatTensor")
    made = [torch.zeros(2), torch.Tensor(2, 2), nn.Linear(2, 2).weight]
    made += [torch.rand(2, generator=torch.Generator("cuda").manual_seed(1)) for _ in range(2)]
    assert {(one.is_cuda, really_on(one)) for one in made} == {(True, GPU)} and torch.equal(*made[-2:])
    assert sorted(map(int, DataLoader(range(4), shuffle=True))) == [0, 1, 2, 3]


def check_a_card_s_checkpoint_loads():
    file = io.BytesIO()
    torch.save({"weights": [nn.Parameter(torch.ones(2))], "sums": torch.ones(2).double()}, file)
    loaded = torch.load(io.BytesIO(file.getvalue()), "cuda:2")
    weight, sums = loaded["weights"][0], loaded["sums"]
    assert (type(weight), really_on(weight), weight.tolist()) == (nn.Parameter, GPU, [1, 1])
    assert sums.is_cuda and copy.deepcopy(sums).dtype == torch.double


def check_loader_workers():
    torch.ones(1).cuda()
    loader = DataLoader(TensorDataset(torch.arange(8)), batch_size=2, num_workers=1, pin_memory=True)
    assert sum(batch.cuda(non_blocking=True).sum() for (batch,) in loader) == 28


def check_nccl_with_one_process():
    torch.distributed.init_process_group("nccl", store=torch.distributed.HashStore(), rank=0, world_size=1)
    model = nn.parallel.DistributedDataParallel(nn.Linear(2, 1).cuda(), device_ids=[1])
    with model.no_sync():
        model(torch.ones(3, 2).cuda()).sum().backward()
    assert model.module.weight.grad.tolist() == [[3, 3]]
    assert list(model.state_dict()) == ["module.weight", "module.bias"]
    gathered = [torch.zeros(2).cuda()]
    torch.distributed.all_gather(gathered, torch.ones(2).cuda())
    assert gathered[0].tolist() == [1, 1]


if __name__ == "__main__":
    report(globals(), LikeMps if GPU != "cpu" else contextlib.nullcontext)
