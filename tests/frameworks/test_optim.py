"""truestep.optim's steps, judged by the oracle or bit for bit against a plain run."""

import inspect
import re

import pytest
import torch
from _truestep import kernels
from optim_runs import (
    CASES,
    IN_PYTORCH,
    Trace,
    bits,
    bits_of,
    give_gradients,
    new_params,
    noise,
    params_of,
    run,
)
from truestep import optim, probe
from truestep.optim import _devices

needs_a_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
BETAS = {"betas": (0.8, 0.9), "eps": 1e-3}
RULES = [
    ("SGD", {}, "torch.sgd lr=1e-3"),
    ("SGD", CASES["SGD"], "torch.sgd lr=0.1 momentum=0.9 dampening=0.25 weight_decay=0.1"),
    (
        "SGD",
        {"momentum": 0.5, "nesterov": True, "maximize": True},
        "torch.sgd momentum=0.5 nesterov=true maximize=true",
    ),
    ("Adagrad", CASES["Adagrad"], "torch.adagrad lr=0.1 lr_decay=0.1 initial_accumulator=0.25"),
    (
        "Adagrad",
        {"eps": 1e-3, "weight_decay": 0.1, "maximize": True},
        "torch.adagrad eps=1e-3 weight_decay=0.1 maximize=true",
    ),
    ("RMSprop", CASES["RMSprop"], "torch.rmsprop lr=0.1 momentum=0.5 centered=true"),
    (
        "RMSprop",
        {"alpha": 0.9, "eps": 1e-3, "weight_decay": 0.1, "maximize": True},
        "torch.rmsprop beta2=0.9 eps=1e-3 weight_decay=0.1 maximize=true",
    ),
    ("Adam", CASES["Adam"], "torch.adam lr=0.1 amsgrad=true weight_decay=0.1"),
    ("Adam", {"weight_decay": 0.1, "decoupled_weight_decay": True}, "torch.adamw weight_decay=0.1"),
    ("AdamW", {}, "torch.adamw"),
    ("AdamW", {**BETAS, "maximize": True}, "torch.adamw betas=0.8,0.9 eps=1e-3 maximize=true"),
    ("Adamix", {"gamma": 0.3}, "paper.adamix lr=1e-3 gamma=0.3"),
    ("Adamix", {"gamma": 0}, "paper.adamix lr=1e-3 gamma=0"),
    (
        "Adamix",
        {**BETAS, "amsgrad": True},
        "paper.adamix lr=1e-3 beta1=0.8 beta2=0.9 eps=1e-3 amsgrad=true",
    ),
    ("AdagradScalar", {}, "paper.adagrad-scalar lr=0.01"),
    (
        "AdagradScalar",
        {"norm_scope": "tensor", "eps": 0.5, "initial_accumulator_value": 2},
        "paper.adagrad-scalar lr=0.01 norm_scope=tensor eps=0.5 initial_accumulator=2",
    ),
    ("Lion", {}, "optax.lion lr=1e-4"),
    (
        "Lion",
        {"betas": (0.5, 0.7), "weight_decay": 2},
        "optax.lion lr=1e-4 b1=0.5 b2=0.7 weight_decay=2",
    ),
]
STORAGE = {
    "float64": (torch.float64, {}),
    "bfloat16": (torch.bfloat16, {}),
    "stochastic": (torch.bfloat16, {"rounding": "stochastic", "seed": 7}),
    "narrow state": (torch.float32, {"state_dtype": torch.bfloat16}),
    "wide state": (torch.float16, {"state_dtype": torch.float32}),
    "master": (torch.bfloat16, {"state_dtype": "float32", "master_weights": True}),
}


def make(name, params=None, **options):
    return getattr(optim, name)(params or new_params(), **CASES[name] | options)


def words_of(rule):
    """All of them, with each number spelled in one way."""
    return re.sub(r"(?<==)\d\S*", lambda n: repr(float(n[0])), kernels.complete_rule(rule))


@pytest.fixture
def verdict(truestep, tmp_path):
    return lambda trace, rule: truestep.check(trace.save(tmp_path / "t.safetensors"), rule)[
        "verdict"
    ]


@pytest.mark.parametrize(("name", "arguments", "rule"), RULES, ids=[row[2] for row in RULES])
def test_the_arguments_spell_the_rule_that_is_computed(verdict, name, arguments, rule):
    for library in [optim, torch.optim] if name in IN_PYTORCH else [optim]:
        params = new_params()
        optimizer = getattr(library, name)(params, **arguments)
        assert verdict(Trace(params).run(optimizer), rule) == "pass", library
    optimizer = getattr(optim, name)(params, **arguments)
    assert words_of(optimizer.rule(optimizer.param_groups[0])) == words_of(rule)


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("SGD", "torch.sgd momentum=0.9"),
        ("Adagrad", "torch.adagrad"),
        ("RMSprop", "torch.rmsprop"),
        ("Adam", "torch.adam"),
        ("AdamW", "torch.adamw"),
        ("Adamix", "paper.adamix"),
        ("AdagradScalar", "paper.adagrad-scalar"),
        ("Lion", "optax.lion"),
    ],
)
def test_each_class_passes_the_probe(name, rule):
    probe(getattr(optim, name), rule).assert_ok()


def test_stochastic_bfloat16_passes_the_probe_and_its_statistics():
    dtypes = {"bfloat16": "rounding=stochastic"}
    probe(optim.AdamW, "torch.adamw", dtypes=dtypes, options={"rounding": "stochastic"}).assert_ok()


@pytest.mark.parametrize("fault", ["a count is reset", "state is lost", "another class"])
def test_the_oracle_would_see_a_fault_in_these_runs(verdict, fault):
    optimizer = make("Adam" if fault == "another class" else "AdamW", amsgrad=False)
    params = params_of(optimizer)
    trace = Trace(params).run(optimizer, [1, 2])
    if fault != "another class":
        optimizer.state[params[1]]["step" if "count" in fault else "exp_avg"].zero_()
    decay = optimizer.defaults["weight_decay"]
    assert verdict(trace.run(optimizer, [3]), f"torch.adamw lr=0.1 weight_decay={decay}") == "fail"


@pytest.mark.parametrize("name", IN_PYTORCH)
def test_the_signature_the_groups_and_the_state_are_pytorchs(name):
    ours, theirs = getattr(optim, name), getattr(torch.optim, name)

    def arguments(cls):
        found = inspect.signature(cls).parameters.values()
        return [(p.name, p.kind, p.default) for p in found if p.kind != p.VAR_KEYWORD]

    def outline(cls):
        saved = run(cls(new_params(), **CASES[name])).state_dict()
        arrays = {
            (j, k): (x.dtype, x.shape) for j, s in saved["state"].items() for k, x in s.items()
        }
        return saved["param_groups"], arrays

    assert arguments(ours) == arguments(theirs)
    assert outline(ours) == outline(theirs)


@pytest.mark.parametrize("storage", STORAGE)
@pytest.mark.parametrize("name", CASES)
def test_each_storage_meets_its_declared_profile(verdict, name, storage):
    dtype, options = STORAGE[storage]
    optimizer = make(name, new_params(dtype), **options)
    trace = Trace(params_of(optimizer)).run(optimizer, [1, 2, 3])
    assert verdict(trace, optimizer.rule(optimizer.param_groups[0])) == "pass"


def test_the_state_has_the_dtype_that_was_asked_for():
    def dtypes(storage):
        dtype, options = STORAGE[storage]
        state = bits(run(make("AdamW", new_params(dtype), **options)))[0]
        return [state[key][0] for key in ("exp_avg", "exp_avg_sq", "master") if key in state]

    assert dtypes("bfloat16") == dtypes("narrow state") == [torch.bfloat16] * 2
    assert dtypes("wide state") == [torch.float32] * 2
    assert dtypes("master") == [torch.float32] * 3


def test_a_master_keeps_small_steps_and_is_made_anew_if_it_is_deleted():
    param = torch.nn.Parameter(torch.ones(3, dtype=torch.bfloat16))
    param.grad = torch.ones_like(param)
    optimizer = optim.SGD([param], lr=2**-10, master_weights=True)  # a quarter of a spacing
    for start in 1, 0.75:
        for _ in range(4):
            optimizer.step()
        assert param.tolist() == [start - 2**-8] * 3
        param.detach().fill_(0.75)
        del optimizer.state[param]["master"]


@pytest.mark.parametrize("name", ["SGD", "AdamW"])
def test_the_noise_differs_between_seeds_and_between_twin_tensors(name):
    def twins(seed):
        params = [new_params(torch.bfloat16)[0] for _ in range(2)]
        optimizer = make(name, [{"params": [p]} for p in params], rounding="stochastic", seed=seed)
        for param in params:
            give_gradients([param], 1)
        optimizer.step()
        return [bits_of(param) for param in params]

    assert twins(1) == twins(1)
    assert len({*twins(1), *twins(2)}) == 4


def test_stochastic_sgd_has_new_noise_at_each_step():
    param = torch.nn.Parameter(torch.ones(999, dtype=torch.bfloat16))
    param.grad = torch.ones_like(param)
    optimizer = optim.SGD([param], lr=2**-9, rounding="stochastic")  # half a spacing
    results = set()
    for _ in range(3):
        param.detach().fill_(1)
        optimizer.step()
        results.add(bits_of(param))
    assert len(results) == 3


@pytest.mark.parametrize("name", CASES)
def test_groups_have_their_own_settings_and_may_come_late(name):
    options = {"norm_scope": "tensor"} if name == "AdagradScalar" else {}
    first, *rest = new_params()
    grouped = run(make(name, [{"params": [first], "lr": 0.5}], **options), [1])
    grouped.add_param_group({"params": rest})
    run(grouped, [2, 3])

    first, *rest = new_params()
    early, late = run(make(name, [first], lr=0.5, **options), [1]), make(name, rest, **options)
    for t in 2, 3:
        give_gradients([first, *rest], t)
        early.step()
        late.step()
    assert bits(grouped) == bits(early) + bits(late)


def test_a_global_norm_spans_the_groups():
    grouped = make("AdagradScalar", [{"params": [param]} for param in new_params()])
    assert bits(run(grouped)) == bits(run(make("AdagradScalar")))


def test_a_list_may_mix_dtypes_and_hold_empty_tensors():
    dtypes = torch.float64, torch.bfloat16, torch.float32, torch.float16
    shapes = (0,), (5, 3), (3, 0)
    apart = [make("AdamW", new_params(dtype, shapes), eps=1e-3) for dtype in dtypes]
    mixed = make("AdamW", [p for dtype in dtypes for p in new_params(dtype, shapes)], eps=1e-3)
    for t in 1, 2:
        for optimizer in *apart, mixed:
            for j, param in enumerate(params_of(optimizer)):
                param.grad = noise(param.shape, t + j % 3).to(param)
            optimizer.step()
    assert bits(mixed) == [tensor for optimizer in apart for tensor in bits(optimizer)]


@pytest.mark.parametrize("name", [name for name in CASES if name != "AdagradScalar"])
def test_a_tensor_without_a_gradient_keeps_its_state_and_its_own_count(verdict, name):
    optimizer = make(name)
    params = params_of(optimizer)
    trace = Trace(params)
    for t, idle in enumerate([[0], [1], [0, 1, 2], [], [1], []], 1):
        give_gradients(params, t)
        for j in idle:
            params[j].grad = None
        before = bits(optimizer)
        trace.step(optimizer)
        assert [j for j, now in enumerate(bits(optimizer)) if now == before[j]] == idle
    assert verdict(trace, optimizer.rule(optimizer.param_groups[0])) == "pass"


@pytest.mark.parametrize("lr", [0.1, torch.tensor(0.1)], ids=["float", "tensor"])
def test_a_scheduler_changes_lr_and_beta1(verdict, lr):
    params = new_params()
    optimizer = optim.AdamW(params, lr=lr)
    (group,) = optimizer.param_groups
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.1, total_steps=8)
    trace = Trace(params)
    for t in range(1, 7):
        give_gradients(params, t)
        trace.step(optimizer, lr=float(group["lr"]), beta1=group["betas"][0])
        scheduler.step()
    assert verdict(trace, "torch.adamw") == "pass"


def test_momentum_that_is_turned_on_later_starts_undampened_as_in_pytorch():
    def result(library):
        param = torch.nn.Parameter(torch.ones(3))
        optimizer = library.SGD([param], lr=0.25, dampening=0.5)
        for momentum in 0, 0.5, 0.5, 0, 0.5:  # every operation is exact
            optimizer.param_groups[0]["momentum"] = momentum
            param.grad = torch.tensor([1.0, -2, 3])
            optimizer.step()
        return bits(optimizer)

    assert result(optim) == result(torch.optim)


def test_a_closure_runs_first_with_gradients_on_and_hooks_run_once():
    optimizer, calls = make("AdamW"), []

    def closure():
        calls.append(torch.is_grad_enabled())
        give_gradients(params_of(optimizer), 1)
        return 5

    optimizer.register_step_pre_hook(lambda *_: calls.append("before"))
    optimizer.register_step_post_hook(lambda *_: calls.append("after"))
    with torch.no_grad():
        assert optimizer.step(closure) == 5
    assert calls == ["before", True, "after"]
    assert bits(optimizer) == bits(run(make("AdamW"), [1]))


@pytest.mark.parametrize("unscales_first", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_grad_scaler_unscales_once_and_skips_an_overflow(name, unscales_first):
    optimizer = make(name)
    params = params_of(optimizer)
    scaler = torch.amp.GradScaler("cpu", init_scale=1000)
    plain = make(name)
    for t, overflows in enumerate([True, False, True, False]):
        scale = scaler.scale(torch.ones(()))
        give_gradients(params, t)
        if overflows:
            params[1].grad[3] = torch.inf
        else:
            for twin, param in zip(params_of(plain), params, strict=True):
                twin.grad = param.grad * scale.double().reciprocal().float()
            plain.step()
        if unscales_first:
            scaler.unscale_(optimizer)
        scaler.step(optimizer)
        scaler.update()
        assert bits(optimizer) == bits(plain)
    assert scaler.get_scale() == 250


def sliced(x):
    return torch.full([*x.shape[:-1], 2 * x.shape[-1] + 1], 77.0)[..., 1::2].copy_(x)


LAYOUTS = {
    "transposed": lambda x: x.mT.contiguous().mT,
    "channels last": lambda x: x.contiguous(memory_format=torch.channels_last),
    "sliced": sliced,
    "offset": lambda x: torch.full([x.numel() + 2], 77.0)[1:-1].view(x.shape).copy_(x),
    "negated lazily": lambda x: torch._neg_view(-x),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", ["Adam", "AdagradScalar"])
def test_any_array_may_have_any_strides(name, layout):
    shape = 2, 3, 4, 5

    def result(*moved):
        placed = []

        def place(role, x):
            placed.append(LAYOUTS[layout](x) if role in moved and x.dim() else x)
            return placed[-1]

        param = place("param", noise(shape, 0).float())
        optimizer = make(name, [param])
        for t in 1, 2, 3:
            grad = (9 * noise(shape, t)).round().float()  # so that a norm is exact in any order
            param.grad = place("grad", grad.clone())
            optimizer.step()
            assert torch.equal(param.grad, grad)
            state = optimizer.state[param]
            state.update({key: place("state", x.contiguous()) for key, x in state.items()})
        for x in placed:
            memory = torch.empty(0).set_(x.untyped_storage())
            assert (memory == 77).sum() == memory.numel() - x.numel()
        return bits(optimizer)

    plain = result()
    for moved in ["param"], ["grad"], ["state"], ["param", "grad", "state"]:
        assert result(*moved) == plain, moved


def test_a_gradient_may_be_expanded():
    def result(grad):
        optimizer = make("AdamW", new_params(shapes=[(4, 5)]))
        params_of(optimizer)[0].grad = grad
        optimizer.step()
        return bits(optimizer)

    row = noise((5,), 1).float().expand(4, 5)
    assert result(row) == result(row.contiguous())


def test_the_states_may_be_in_any_order():
    optimizer = run(make("AdamW", new_params(shapes=[(5,)] * 3)), [1])
    first = params_of(optimizer)[0]
    optimizer.state[first] = optimizer.state.pop(first)
    assert bits(run(optimizer, [2, 3])) == bits(run(make("AdamW", new_params(shapes=[(5,)] * 3))))


def test_a_step_follows_a_parameter_to_new_memory():
    optimizer = run(make("AdamW"), [1])
    old = [param.data for param in params_of(optimizer)]
    kept = [bits_of(x) for x in old]
    for param in params_of(optimizer):
        param.data = param.data.clone()
    assert bits(run(optimizer, [2, 3])) == bits(run(make("AdamW")))
    assert [bits_of(x) for x in old] == kept


def test_a_subclass_of_parameter_is_stepped():
    class Tagged(torch.nn.Parameter):
        pass

    tagged = [Tagged(param.data) for param in new_params()]
    assert bits(run(make("AdamW", tagged))) == bits(run(make("AdamW")))


@pytest.mark.parametrize("place", [torch.clone, sliced])
def test_autograd_notices_a_step_between_forward_and_backward(place):
    param = torch.nn.Parameter(place(torch.ones(3)))
    optimizer = run(make("AdamW", [param]), [1])
    loss = param.square().sum()
    optimizer.step()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_compiled_step_has_the_same_bits():
    optimizer = make("AdamW")
    optimizer.step = torch.compile(optimizer.step, backend="eager")
    assert bits(run(optimizer)) == bits(run(make("AdamW")))


def test_the_number_of_threads_changes_no_bit():
    def result(threads):
        torch.set_num_threads(threads)
        return bits(run(make("AdagradScalar", new_params(shapes=[(50_001,), (9,)])), [1]))

    threads = torch.get_num_threads()
    try:
        assert result(1) == result(3)
    finally:
        torch.set_num_threads(threads)


def test_tensors_are_found_without_dlpacks_c_functions(monkeypatch):
    def result():
        transposed = torch.nn.Parameter(noise((3, 5), 0).float().T)
        return bits(run(make("Adam", [transposed, *new_params(torch.bfloat16)])))

    expected = result()
    reader = kernels.Reader(_devices.PLAIN_TYPES, None, _devices.describe)
    monkeypatch.setattr(_devices, "READER", reader)
    assert result() == expected


def in_two_groups(name, device):
    groups = [new_params(dtype, device=device) for dtype in (torch.float32, torch.bfloat16)]
    return make(name, [{"params": params} for params in groups], rounding="stochastic")


@pytest.mark.parametrize("name", CASES)
def test_the_cuda_path_has_the_cpus_bits_in_the_emulator(monkeypatch, name):
    expected = bits(run(in_two_groups(name, "cpu")))
    monkeypatch.setattr(_devices, "EMULATES_CUDA", True)
    queues = []
    set_queue = kernels.Call.set_queue
    monkeypatch.setattr(kernels.Call, "set_queue", lambda *given: queues.append(set_queue(*given)))
    assert bits(run(in_two_groups(name, "cpu"))) == expected
    assert len(queues) == 6


@needs_a_gpu
@pytest.mark.parametrize("name", CASES)
def test_a_gpu_has_the_cpus_bits_on_the_current_stream(name):
    with torch.cuda.stream(torch.cuda.Stream()):
        optimizer = in_two_groups(name, "cuda")
        for t in 1, 2, 3:
            give_gradients(params_of(optimizer), t)
            torch.cuda._sleep(10**7)  # a step on another stream would overtake the negation
            for param in params_of(optimizer):
                param.grad.neg_()
            optimizer.step()
        found = bits(optimizer)
    expected = in_two_groups(name, "cpu")
    for t in 1, 2, 3:
        give_gradients(params_of(expected), t)
        for param in params_of(expected):
            param.grad.neg_()
        expected.step()
    assert found == bits(expected)
