"""truestep.optim's CUDA path, bit for bit against its CPU path. The GPU kit runs this file too."""

import contextlib
import copy

import pytest
import torch
from _truestep import kernels
from optim_runs import CASES, bits, give_gradients, make, new_params, params_of, run
from truestep import InputError, optim
from truestep.optim import _devices

needs_a_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

# What keeps each class's scalars on the device.
ON_DEVICE = {
    name: {"capturable" if name == "RMSprop" else "fused": True}
    for name in CASES
    if name != "AdagradScalar"
}
# Each step's lr, grad_scale and found_inf. All are float32 numbers.
SCALARS = (
    (0.125, 4.0, 1.0),
    (0.125, 4.0, 0.0),
    (0.25, 3.0, 1.0),
    (0.5, 3.0, 0.0),
    (0.0625, 1.0, 0.0),
)


@pytest.fixture(params=["emulator", pytest.param("gpu", marks=needs_a_gpu)])
def cuda_path(request, monkeypatch):
    """A context in which tensors on the device that it yields take the CUDA path."""

    @contextlib.contextmanager
    def context():
        with monkeypatch.context() as patch:
            patch.setattr(_devices, "EMULATES_CUDA", request.param == "emulator")
            yield "cpu" if request.param == "emulator" else "cuda"

    return context


def in_two_groups(name, device, **options):
    groups = [new_params(dtype, device=device) for dtype in (torch.float32, torch.bfloat16)]
    return make(name, [{"params": params} for params in groups], seed=1, **options)


def bits_and_counts(optimizer):
    """A count's dtype depends on where it is kept."""
    counts = [float(optimizer.state[p].get("step", 0)) for p in params_of(optimizer)]
    return [{k: x for k, x in one.items() if k != "step"} for one in bits(optimizer)], counts


def run_scaled(optimizer, device):
    """The first tensor misses a gradient, so the counts differ."""
    for t, scalars in enumerate(SCALARS):
        lr, optimizer.grad_scale, optimizer.found_inf = torch.tensor(scalars, device=device)
        for group in optimizer.param_groups:
            group["lr"] = lr
        give_gradients(params_of(optimizer), t)
        if t == 3:
            params_of(optimizer)[0].grad = None
        optimizer.step()
    return bits_and_counts(optimizer)


@pytest.mark.parametrize("name", CASES)
def test_the_cuda_path_has_the_cpus_bits(cuda_path, monkeypatch, name):
    expected = bits(run(in_two_groups(name, "cpu")))
    queues = []
    set_queue = kernels.Call.set_queue
    monkeypatch.setattr(kernels.Call, "set_queue", lambda *given: queues.append(set_queue(*given)))
    with cuda_path() as device:
        assert bits(run(in_two_groups(name, device))) == expected
    assert len(queues) == 6


@pytest.mark.parametrize("stays", [False, True])
@pytest.mark.parametrize("name", ON_DEVICE)
def test_scalars_on_the_device_give_the_cpus_bits(cuda_path, name, stays):
    expected = run_scaled(in_two_groups(name, "cpu"), "cpu")
    assert expected[1] == [*([0, 0, 0] if name == "SGD" else [2, 3, 3]), 3, 3, 3]
    with cuda_path() as device:
        optimizer = in_two_groups(name, device, **ON_DEVICE[name] if stays else {})
        assert run_scaled(optimizer, device) == expected
    counts = (state["step"] for state in optimizer.state.values() if "step" in state)
    kept = {(count.device.type, count.dtype) for count in counts}
    assert kept == {(device, torch.float64) if stays else ("cpu", torch.float32)}


def test_a_long_list_of_mixed_formats_keeps_each_count(cuda_path):
    def result(device):
        params = [
            param
            for dtype in (torch.float16, torch.float64, torch.float32)
            for param in new_params(dtype, [(j % 7,) for j in range(350)], device)
        ]
        optimizer = optim.AdamW(params[::2] + params[1::2], eps=0.01, fused=True, seed=1)
        for t in 2, 3, 5:
            give_gradients(params, t)
            for param in params[::t]:
                param.grad = None
            optimizer.step()
        return bits_and_counts(optimizer)

    expected = result("cpu")
    assert set(expected[1]) == {0, 1, 2, 3}
    with cuda_path() as device:
        assert result(device) == expected


@pytest.mark.parametrize("name", ON_DEVICE)
def test_a_step_reads_no_scalar_that_is_on_the_device(cuda_path, monkeypatch, name):
    with cuda_path() as device:
        optimizer = run(in_two_groups(name, device, **ON_DEVICE[name]))
        scalars = torch.tensor([0.5, 2, 0], device=device)
        lr, optimizer.grad_scale, optimizer.found_inf = scalars
        for group in optimizer.param_groups:
            group["lr"] = lr
        before, item = bits(optimizer), torch.Tensor.item

        def item_of_an_integer(tensor):
            assert not tensor.is_floating_point()
            return item(tensor)

        with monkeypatch.context() as patch:
            patch.setattr(torch.Tensor, "item", item_of_an_integer)
            optimizer.step()
    assert bits(optimizer) != before


@pytest.mark.parametrize(("lr", "count"), [(float("nan"), 3), (-1.0, 3), (0.5, -1), (0.5, 2.5)])
def test_what_the_device_refuses_changes_nothing_and_the_next_step_raises(cuda_path, lr, count):
    with cuda_path() as device:
        optimizer = run(make("AdamW", new_params(device=device), capturable=True))
        optimizer.param_groups[0]["lr"] = torch.tensor(lr, device=device)
        for state in optimizer.state.values():
            state["step"].fill_(count)
        before = bits(optimizer)
        optimizer.step()
        assert bits(optimizer) == before
        with pytest.raises(InputError, match="the device refused an earlier step"):
            optimizer.step()
        optimizer.param_groups[0]["lr"].fill_(0.5)
        for state in optimizer.state.values():
            state["step"].fill_(3)
        assert bits_and_counts(run(optimizer, [4, 5]))[1] == [5, 5, 5]


def test_a_count_on_the_device_goes_on_past_float32(cuda_path):
    with cuda_path() as device:
        optimizer = run(make("AdamW", new_params(device=device), fused=True))
        saved = copy.deepcopy(optimizer.state_dict())
        for state in saved["state"].values():
            state["step"] = torch.tensor(2.0**24)
        optimizer.load_state_dict(saved)
        assert bits_and_counts(run(optimizer))[1] == [2**24 + 3] * 3


def test_a_checkpoint_with_counts_on_the_device_resumes_there_on_a_cpu_and_in_pytorch(cuda_path):
    def resumed(kind, device):
        params = [torch.nn.Parameter(weight.to(device, copy=True)) for weight in weights]
        optimizer = kind(params, fused=True)
        optimizer.load_state_dict(copy.deepcopy(saved))
        return bits_and_counts(run(optimizer, [4, 5]))

    with cuda_path() as device:
        whole = run(make("AdamW", new_params(device=device), fused=True))
        saved = copy.deepcopy(whole.state_dict())
        weights = [param.detach().clone() for param in params_of(whole)]
        expected = bits_and_counts(run(whole, [4, 5]))
        assert resumed(optim.AdamW, device) == expected
    assert resumed(optim.AdamW, "cpu") == expected
    assert resumed(torch.optim.AdamW, device)[1] == [5, 5, 5]


@needs_a_gpu
@pytest.mark.parametrize("name", CASES)
def test_a_step_is_on_the_current_stream(name):
    def result(device):
        optimizer = in_two_groups(name, device)
        for t in 1, 2, 3:
            give_gradients(params_of(optimizer), t)
            torch.cuda._sleep(10**7)  # a step on another stream would overtake the negation
            for param in params_of(optimizer):
                param.grad.neg_()
            optimizer.step()
        return bits(optimizer)

    with torch.cuda.stream(torch.cuda.Stream()):
        assert result("cuda") == result("cpu")


@needs_a_gpu
@pytest.mark.filterwarnings("ignore:Synchronization debug mode")
def test_under_gradscaler_only_a_fused_step_never_waits_and_both_have_the_same_bits():
    def trained(fused, sync_mode):
        torch.manual_seed(0)
        model = torch.nn.Linear(64, 8).cuda()
        optimizer = optim.AdamW(model.parameters(), fused=fused)
        scaler = torch.amp.GradScaler(init_scale=2.0**22)  # the first steps overflow
        for _ in range(20):
            optimizer.zero_grad()
            with torch.autocast("cuda", torch.float16):
                loss = model(torch.randn(16, 64, device="cuda")).float().square().mean()
            scaler.scale(loss).backward()
            torch.cuda.set_sync_debug_mode(sync_mode)
            try:
                scaler.step(optimizer)
            finally:
                torch.cuda.set_sync_debug_mode("default")
            scaler.update()
        return bits_and_counts(optimizer)

    expected = trained(False, "default")
    assert 0 < expected[1][0] < 20
    assert trained(True, "error") == expected
    with pytest.raises(RuntimeError, match="synchronizing"):
        trained(False, "error")


@needs_a_gpu
@pytest.mark.parametrize("name", ON_DEVICE)
def test_replays_of_a_graph_have_the_cpus_bits(name):
    def result(device):
        scalars = torch.tensor(SCALARS[1], device=device)
        optimizer = in_two_groups(name, device, **ON_DEVICE[name], lr=scalars[0])
        _, optimizer.grad_scale, optimizer.found_inf = scalars
        step = run(optimizer, [1]).step
        if device == "cuda":
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                step()
            step = graph.replay
        for values in SCALARS:
            scalars.copy_(torch.tensor(values))
            for param in params_of(optimizer):
                param.grad.mul_(-0.5)
            step()
        return bits_and_counts(optimizer)

    assert result("cuda") == result("cpu")


@needs_a_gpu
@pytest.mark.filterwarnings("ignore:The CUDA Graph is empty")
@pytest.mark.parametrize(
    ("name", "options", "steps", "words"),
    [
        ("AdamW", {}, [1], "give capturable=True"),
        ("AdamW", {"capturable": True}, [], "take one step before the capture"),
        ("AdamW", {"capturable": True, "eps": "a tensor"}, [1], "eps is a CUDA tensor"),
        ("AdagradScalar", {}, [1], "norm is added on the host"),
    ],
)
def test_a_capture_that_would_replay_wrongly_is_refused(name, options, steps, words):
    if "eps" in options:
        options = options | {"eps": torch.tensor(0.01, device="cuda")}
    optimizer = run(make(name, new_params(device="cuda"), **options), steps)
    give_gradients(params_of(optimizer), 2)
    before = bits(optimizer)
    with torch.cuda.graph(torch.cuda.CUDAGraph()), pytest.raises(InputError, match=words):
        optimizer.step()
    assert bits(optimizer) == before
