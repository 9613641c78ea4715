"""What CUDA runs. Each function must pass on two simulated cards, as it would on two real ones."""

import contextlib
import copy
import io
import json
import os
import pickle
import sys
import threading
import traceback

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint
from torch.utils.data import DataLoader, TensorDataset

FIRST, SECOND = torch.device("cuda:0"), torch.device("cuda:1")


def small_net():
    torch.manual_seed(0)
    layers = [
        nn.Conv2d(3, 4, 3),
        nn.BatchNorm2d(4),
        nn.ReLU(),
        nn.Dropout(0.1),
        nn.Flatten(),
        nn.Linear(16, 2),
    ]
    return nn.Sequential(*layers)


def losses(model, device, make_optimizer, steps=3):
    optimizer, seen = make_optimizer(model.parameters()), []
    for _ in range(steps):
        images, labels = torch.randn(4, 3, 4, 4).to(device), torch.tensor([0, 1, 1, 0], device=device)
        loss = functional.cross_entropy(model(images), labels)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        seen.append(loss.item())
    return seen


def raises(kind, action):
    try:
        action()
    except kind as error:
        return str(error) or "no text"
    raise AssertionError("it wasn't refused")


def check_the_card_is_the_locked_one():
    assert torch.cuda.is_available() and torch.cuda.device_count() == 2
    assert (torch.cuda.get_device_name(1), torch.cuda.get_device_capability()) == (
        "GeForce RTX 5090",
        (12, 0),
    )
    assert torch.cuda.get_device_properties(FIRST).total_memory > 0
    assert torch.cuda.is_bf16_supported()


def check_every_way_of_moving():
    data, there = torch.ones(2), torch.ones(2).cuda()
    moved = [
        data.cuda(),
        data.cuda(0),
        data.to("cuda"),
        data.to(FIRST, torch.half),
        data.to(device=0),
        data.to(there),
    ]
    moved += [data.type_as(there), data.type(torch.cuda.LongTensor), data.type("torch.cuda.FloatTensor")]
    moved += [there.double(), there.type(torch.int), there[1:], there.data, there.T, copy.deepcopy(there)]
    assert [each.device for each in moved] == [FIRST] * len(moved)
    back = [there.cpu(), there.to("cpu"), there.to(data), there.type(torch.FloatTensor), data.view_as(there)]
    assert not any(each.is_cuda for each in [data, *back])
    assert there.cuda() is there and there.to(SECOND).get_device() == 1 and there.device == FIRST
    there.add_(1)
    assert moved[0].tolist() == back[0].tolist() == data.tolist() == [1, 1]
    assert (there.type(), repr(there)) == ("torch.cuda.FloatTensor", "tensor([2., 2.], device='cuda:0')")


def check_every_way_of_making():
    there, array = torch.zeros(2, device="cuda"), np.zeros(2)
    made = [
        torch.arange(3, device=FIRST),
        torch.ones_like(there),
        there.new_zeros(2),
        there.new(3),
        there.new([1.0]),
    ]
    made += [torch.cuda.FloatTensor(2, 3), torch.as_tensor(array, device="cuda"), torch.as_tensor(there)]
    made += [
        nn.Linear(2, 2, device="cuda").weight,
        nn.Parameter(there),
        torch.normal(0, 1, (2,), device="cuda"),
    ]
    made += [torch.eye(2).to_sparse().cuda().to_dense(), torch.autograd.Variable(there)]
    assert [each.device for each in made] == [FIRST] * len(made)
    made[6].add_(1)
    assert not array.any()
    assert isinstance(there, torch.cuda.FloatTensor) and not isinstance(there.cpu(), torch.cuda.FloatTensor)
    assert not any(each.is_cuda for each in [torch.ones_like(there, device="cpu"), torch.tensor([there[0]])])
    with torch.cuda.device(1):
        assert torch.ones(1).cuda().device == SECOND
    assert torch.cuda.current_device() == 0


def check_default_type():
    torch.set_default_tensor_type("torch.cuda.FloatTensor")
    assert torch.zeros(2).is_cuda and torch.Tensor(2, 2).is_cuda and nn.Linear(2, 2).weight.is_cuda
    assert not torch.from_numpy(np.ones(2)).is_cuda and not torch.FloatTensor(2).is_cuda
    shuffled = DataLoader(range(4), shuffle=True)
    assert "device type for generator" in raises(RuntimeError, lambda: list(shuffled))
    assert len(list(DataLoader(range(4), shuffle=True, generator=torch.Generator("cuda")))) == 4
    torch.set_default_tensor_type(torch.FloatTensor)
    assert not torch.Tensor(2).is_cuda


def check_default_device():
    with torch.device("cuda"):
        assert nn.Linear(2, 2).weight.is_cuda
        with torch.device("meta"):
            unmade = nn.Linear(2, 2)
    assert unmade.weight.is_meta and unmade.to_empty(device="cuda").weight.is_cuda
    torch.set_default_device("cuda:1")
    assert torch.randn(2).device == SECOND
    torch.set_default_device("cpu")
    assert not torch.randn(2).is_cuda


def check_what_may_mix():
    there, here, size = torch.arange(4.0).cuda(), torch.arange(4), torch.tensor(2).cuda()
    assert (there * torch.tensor(2.0)).is_cuda and there[here].is_cuda and there[here > 1].is_cuda
    assert not any(each.is_cuda for each in [here[size], here[:size], here.view(size, -1), torch.zeros(size)])
    assert [each.is_cuda for each in copy.deepcopy([here, there])] == [False, True]
    there[:] = here
    here.copy_(there)
    assert torch.cat([torch.tensor([]), there]).is_cuda and not here.is_cuda
    assert "same device" in raises(RuntimeError, lambda: there.__setitem__(here, here.float()))
    assert "cuda:0 and cuda:1" in raises(RuntimeError, lambda: there + there.to(SECOND))
    assert "same device" in raises(RuntimeError, lambda: here + size)
    assert "to numpy" in raises(TypeError, lambda: np.asarray(there))


def check_saving_and_loading():
    state = {"there": nn.Parameter(torch.ones(2, device=SECOND)), "here": torch.ones(2)}
    for is_zip in (True, False):
        file = io.BytesIO()
        torch.save(state, file, _use_new_zipfile_serialization=is_zip)
        places = [None, "cpu", FIRST, {"cuda:1": "cuda:0"}, lambda storage, _: storage.cuda(0)]
        loaded = [torch.load(io.BytesIO(file.getvalue()), place, weights_only=False) for place in places]
        assert [str(each["there"].device) for each in loaded] == ["cuda:1", "cpu", *["cuda:0"] * 3]
        assert [each["here"].is_cuda for each in loaded] == [False, False, True, False, True]
        assert all(each["there"].tolist() == [1, 1] for each in loaded)
    assert pickle.loads(pickle.dumps(state))["there"].device == SECOND


def check_training_gives_the_losses_of_the_cpu():
    for optimizer in (torch.optim.Adam, lambda weights: torch.optim.SGD(weights, 0.1, momentum=0.9)):
        expected = losses(small_net(), "cpu", optimizer)
        model = small_net().cuda()
        assert np.allclose(losses(model, "cuda", optimizer), expected, atol=1e-6)
        assert all(weight.grad.is_cuda for weight in model.parameters())


def check_capturable_adam():
    expected = losses(small_net(), "cpu", torch.optim.Adam)
    captured = losses(small_net().cuda(), "cuda", lambda weights: torch.optim.Adam(weights, capturable=True))
    assert np.allclose(captured, expected, atol=1e-3)


def check_fused_adamw():
    expected = losses(small_net(), "cpu", lambda weights: torch.optim.AdamW(weights, 0.01))
    fused = losses(small_net().cuda(), "cuda", lambda weights: torch.optim.AdamW(weights, 0.01, fused=True))
    assert np.allclose(fused, expected, atol=1e-4)


def check_stand_in_for_the_fused_kernels():
    kernels = sys.modules["_envsolve_inside.card.fused"].KERNELS
    options = {"lr": 0.1, "beta1": 0.9, "beta2": 0.99, "weight_decay": 0.1, "eps": 1e-8, "maximize": False}
    for name in ("_fused_adam_", "_fused_adamw_"):
        ours = [[torch.rand(3)] for _ in range(5)] + [[torch.tensor(3.0)]]
        theirs = copy.deepcopy(ours)
        kernels[name](*ours, amsgrad=True, grad_scale=torch.tensor(2.0), **options)
        getattr(torch, name)(*theirs, amsgrad=True, grad_scale=torch.tensor(2.0), **options)
        assert all(torch.allclose(one[0], other[0], atol=1e-6) for one, other in zip(ours, theirs))  # noqa: B905


def check_autocast_and_scaling():
    model, scaler = small_net().cuda(), torch.cuda.amp.GradScaler(init_scale=2.0**30)
    optimizer, before = torch.optim.SGD(model.parameters(), 0.1), model[0].weight.clone()
    for _ in range(25):
        with torch.cuda.amp.autocast():
            scores = model(torch.randn(4, 3, 4, 4, device="cuda"))
            loss = functional.cross_entropy(scores, torch.tensor([0, 1, 1, 0]).cuda())
        optimizer.zero_grad()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
    assert (scores.dtype, loss.dtype, model[0].weight.grad.dtype) == (torch.half, torch.float, torch.float)
    assert scaler.get_scale() < 2**30 and not torch.equal(model[0].weight, before)
    with torch.autocast("cuda", torch.bfloat16):
        layer = nn.TransformerEncoderLayer(4, 2, 8).cuda()
        assert layer.linear1(layer(torch.ones(2, 2, 4).cuda())).dtype == torch.bfloat16
        assert (torch.ones(2, 2) @ torch.ones(2, 2)).dtype == torch.float


def check_half_precision():
    model = nn.Sequential(small_net(), nn.LayerNorm(2), nn.GELU(), nn.Softmax(1)).cuda().half()
    result = model(torch.randn(4, 3, 4, 4).cuda().half())
    assert result.dtype == torch.half and result.topk(1).values.is_cuda
    raises(RuntimeError, lambda: model(torch.randn(4, 3, 4, 4).cuda()))


def check_streams_and_pinned_memory():
    start, end, side = (
        torch.cuda.Event(enable_timing=True),
        torch.cuda.Event(enable_timing=True),
        torch.cuda.Stream(),
    )
    pinned = torch.ones(2).pin_memory()
    start.record()
    with torch.cuda.stream(side):
        assert torch.cuda.current_stream() is side
        there = pinned.cuda(non_blocking=True)
    torch.cuda.current_stream().wait_stream(side)
    there.record_stream(torch.cuda.current_stream())
    end.record()
    torch.cuda.synchronize()
    assert start.elapsed_time(end) > 0 and pinned.is_pinned() and not torch.ones(2).is_pinned()
    assert torch.empty(2, pin_memory=True).is_pinned()


def check_loader_workers():
    torch.ones(1).cuda()
    loader = DataLoader(TensorDataset(torch.arange(8)), batch_size=2, num_workers=2, pin_memory=True)
    batches = [batch for (batch,) in loader]
    assert all(batch.is_pinned() for batch in batches) and sum(batch.cuda().sum() for batch in batches) == 28


def check_custom_functions_and_hooks():
    class Doubled(torch.autograd.Function):
        @staticmethod
        def forward(context, values):
            context.save_for_backward(values * 2)
            return values * 2

        @staticmethod
        def backward(context, gradient):
            assert gradient.device == context.saved_tensors[0].device == FIRST
            return gradient * torch.full((2,), 2.0, device="cuda")

    leaf, seen = torch.ones(2, requires_grad=True), []
    there = leaf.cuda()
    there.register_hook(lambda gradient: seen.append(gradient.device))
    Doubled.apply(there).sum().backward()
    assert (seen, leaf.grad.tolist(), leaf.grad.is_cuda) == ([FIRST], [2, 2], False)
    assert torch.autograd.grad((there * there).sum(), there, create_graph=True)[0].is_cuda


def check_containers_that_take_torch_s_functions():
    class Batch(dict):
        @classmethod
        def __torch_function__(cls, function, types, args=(), kwargs=None):
            return cls({key: function(value, **(kwargs or {})) for key, value in args[0].items()})

    batch = Batch(there=torch.ones(2).cuda(), here=torch.ones(2))
    for function in (torch.empty_like, torch.exp, functional.relu):
        assert [value.is_cuda for value in function(batch).values()] == [True, False]
    assert torch.zeros_like(batch, device="cuda")["here"].is_cuda
    assert len(torch.fx.symbolic_trace(lambda x: torch.ones_like(x) + x).graph.nodes) == 4


def check_checkpointing():
    model = small_net().cuda()
    for is_reentrant in (True, False):
        images = torch.randn(4, 3, 4, 4, device="cuda", requires_grad=True)
        shifted = lambda x: model(x + torch.ones(4, device="cuda"))  # noqa: E731
        checkpoint(shifted, images, use_reentrant=is_reentrant).sum().backward()
        assert images.grad.is_cuda


def check_data_parallel_has_real_replicas():
    seen = []

    class Net(nn.Linear):
        def forward(self, rows):
            seen.append((str(rows.device), str(self.weight.device), len(rows), self._is_replica))
            return super().forward(rows)

    model = Net(2, 1).cuda()
    result = nn.DataParallel(model)(torch.ones(5, 2))
    result.sum().backward()
    assert sorted(seen) == [("cuda:0", "cuda:0", 3, True), ("cuda:1", "cuda:1", 2, True)]
    assert (result.device, model.weight.grad.tolist()) == (FIRST, [[5, 5]])


def check_recurrent_layers():
    packed = nn.utils.rnn.pack_padded_sequence(torch.ones(3, 2, 2).cuda(), [3, 2])
    output, (hidden, _) = nn.LSTM(2, 2).cuda()(packed)
    padded, lengths = nn.utils.rnn.pad_packed_sequence(output)
    assert padded.is_cuda and hidden.is_cuda and not lengths.is_cuda


def check_threads_and_generators():
    made = []
    thread = threading.Thread(target=lambda: made.append(torch.ones(1).cuda()))
    thread.start()
    thread.join()
    draws = [torch.rand(2, device="cuda", generator=torch.Generator("cuda").manual_seed(1)) for _ in range(2)]
    assert made[0].is_cuda and torch.equal(*draws)
    assert isinstance(torch.default_generator, torch.Generator) and torch.Generator().device.type == "cpu"


def check_torchscript_and_compile():
    @torch.jit.script
    def shifted(values: torch.Tensor, device: torch.device):
        return values + torch.ones(2, device=device)

    assert shifted(torch.ones(2).cuda(), FIRST).is_cuda
    images = torch.randn(4, 3, 4, 4).cuda()
    assert torch.jit.script(small_net().cuda())(images).is_cuda
    compiled = torch.compile(small_net().cuda())
    assert copy.deepcopy(compiled)(images).is_cuda and next(iter(compiled.state_dict())).startswith(
        "_orig_mod."
    )


def check_compiled_operators():
    import torchvision

    boxes = torch.tensor([[0.0, 0, 2, 2], [0, 0, 2, 2.1]]).cuda()
    assert torchvision.ops.nms(boxes, torch.tensor([0.5, 0.9]).cuda(), 0.5).is_cuda
    assert "aten::batch_norm_stats" in raises(RuntimeError, lambda: torch.batch_norm_stats(boxes, 1e-5))


def report(names, around=contextlib.nullcontext):
    """Run each check among the names in a process of its own, and print its traceback if it has one."""
    for name, check in [item for item in names.items() if item[0].startswith("check_")]:
        if not os.fork():
            try:
                with around():
                    check()
                print(json.dumps([name, ""]), flush=True)
            except Exception:
                print(json.dumps([name, traceback.format_exc()]), flush=True)
            os._exit(0)
        os.wait()


if __name__ == "__main__":
    report(globals())
