"""With no options, training in any dtype follows float32's.

All elements get the same gradients, and independent noise. A stochastic store errs by a mean of 0,
within a range of one spacing. The state is linear in those errors, so by the Azuma-Hoeffding
inequality it stays within sqrt(L W / 2) of the float32 run's. Here W sums the squared ranges as the
state decays them, and L = ln(2 events / ALPHA). The mean of N elements stays within that over
sqrt(N). A weight may differ by what those bounds allow its steps, and by its own stores' noise.
"""

import itertools
import math

import numpy as np
import pytest
import torch
from optim_runs import CASES
from truestep import optim

N, STEPS, ALPHA = 1024, 200, 1e-6
L = math.log(2 * 3 * STEPS * (N + 1) / ALPHA)  # three arrays; each element, and their mean
ROUNDOFF = 16 * 2.0**-24  # of a step of both runs, each with at most eight operations in a chain
SPACING = {torch.bfloat16: 2.0**-7, torch.float16: 2.0**-10}  # at most, relative to a normal value
KINDS = "shrink", "vanish", "spike"
DECAYS = {"exp_avg": 0.9, "exp_avg_sq": 0.999, "square_avg": 0.99, "sum": 1}


def gradients(kind, seed):
    """Positive, so that the steps add up, and powers of 2, which every dtype has."""
    sizes = 2.0 ** np.random.default_rng(seed).integers(-1, 2, STEPS)
    t = np.arange(STEPS)
    factors = {
        "shrink": 2.0 ** -(t // 16),
        "vanish": np.where(t < 60, 2.0**-10, 0),
        "spike": np.where(t % 70 == 5, 2.0**10, 2.0**-3),
    }
    return sizes * factors[kind]


def direction(name, t, g, state, old):
    """What lr multiplies. It is monotone in each array."""
    m, v = state.get("exp_avg"), max(state.get("exp_avg_sq", 0), 0)
    match name:
        case "SGD":
            return g
        case "Adagrad" | "AdagradScalar":
            return g / (math.sqrt(max(state["sum"], 0)) + 1e-10)
        case "RMSprop":
            return g / (math.sqrt(max(state["square_avg"], 0)) + 1e-8)
        case "Adamix":
            return m / math.sqrt(math.sqrt(v) + 1e-8)
        case "Lion":
            return np.sign(0.9 * old.get("exp_avg", 0) + 0.1 * g)
    return m / (1 - 0.9**t) / (math.sqrt(v / (1 - 0.999**t)) + 1e-8)


def corners(state, bounds):
    for signs in itertools.product((-1, 1), repeat=len(state)):
        yield {key: state[key] + sign * bounds[key] for key, sign in zip(state, signs, strict=True)}


def departures(name, dtype, grads, **options):
    """What leaves its bound, and at which step."""
    params = [torch.nn.Parameter(torch.ones(N, dtype=one) / 8) for one in (torch.float32, dtype)]
    exact, ours = getattr(optim, name)(params[:1]), getattr(optim, name)(params[1:], **options)
    lr, decays = exact.defaults["lr"], DECAYS | ({"exp_avg": 0.99} if name == "Lion" else {})
    is_noisy = dtype == torch.bfloat16 and name != "AdagradScalar"
    squares, roundoff = dict.fromkeys(decays, 0.0), dict.fromkeys(decays, 0.0)
    state, bounds = {}, {}
    drift = weight_squares = noise_of_a_weight = 0.0
    for t, g in enumerate(grads, start=1):
        for param, optimizer in zip(params, (exact, ours), strict=True):
            param.grad = torch.full_like(param, g)
            optimizer.step()
        old, old_bounds = state, dict(bounds)
        kept = exact.state[params[0]]
        state = {key: kept[key].flatten()[0].item() for key in decays if key in kept}
        for key, value in state.items():
            spacing = is_noisy * SPACING[torch.bfloat16] * (abs(value) + bounds.get(key, 0))
            squares[key] = decays[key] ** 2 * squares[key] + spacing**2
            terms = N if name == "AdagradScalar" else 1
            roundoff[key] = decays[key] * roundoff[key] + terms * ROUNDOFF * abs(value)
            noise = math.sqrt(L * squares[key] / 2)
            bounds[key] = noise + roundoff[key]
            mean = ours.state[params[1]][key].double().mean().item()
            if not abs(mean - value) <= noise / math.sqrt(N) + roundoff[key]:
                return key, t
        step = direction(name, t, g, state, old)
        possible = itertools.product(corners(state, bounds), corners(old, old_bounds))
        drift += lr * max(abs(direction(name, t, g, *both) - step) for both in possible)
        size = abs(params[0][0].item()) + drift + noise_of_a_weight + lr * abs(step)
        drift += ROUNDOFF * size
        weight_squares += (SPACING.get(dtype, 0) * max(size, 2.0**-14)) ** 2
        noise_of_a_weight = math.sqrt(L * weight_squares / 2)
        noise = noise_of_a_weight / math.sqrt(N)
        if not abs(params[1].double().mean().item() - params[0][0].item()) <= drift + noise:
            return "param", t
    return None


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float64], ids=str)
@pytest.mark.parametrize("name", CASES)
def test_default_training_follows_float32(name, dtype):
    for seed, kind in enumerate(KINDS):
        assert not departures(name, dtype, gradients(kind, seed)), f"gradients({kind!r}, {seed})"


@pytest.mark.parametrize("name", CASES)
def test_rounding_to_nearest_would_not(name):
    runs = (gradients(kind, 0) for kind in KINDS)
    assert any(departures(name, torch.bfloat16, grads, rounding="nearest") for grads in runs)


@pytest.mark.parametrize("name", ["Adam", "Adamix", "RMSprop", "Adagrad", "AdagradScalar"])
def test_float16_state_would_not(name):
    assert departures(name, torch.float16, gradients("spike", 2), state_dtype=torch.float16)


def test_bfloat16_state_takes_pytorchs_memory_and_float32_state_has_only_its_keys():
    for dtype, more in (torch.float32, set()), (torch.bfloat16, {"seed"}):
        states = []
        for library in torch.optim, optim:
            param = torch.nn.Parameter(torch.ones(9, dtype=dtype))
            param.grad = torch.ones_like(param)
            optimizer = library.AdamW([param])
            optimizer.step()
            states.append({key: x.nbytes for key, x in optimizer.state[param].items()})
        assert states[1] == states[0] | dict.fromkeys(more, 8)


@pytest.mark.parametrize("copies", [False, True])
def test_an_optimizer_that_is_rebuilt_for_each_step_loses_none(copies):
    """Each step is 1/64 of a spacing, so with one noise for them all, 63 in 64 would never move."""
    param = torch.nn.Parameter(torch.ones(N, dtype=torch.bfloat16))
    for _ in range(256):
        param = torch.nn.Parameter(param.detach().clone()) if copies else param
        param.grad = torch.ones_like(param)
        optim.SGD([param], lr=2**-14).step()
    unmoved = (param == 1).double().mean().item()
    assert abs(unmoved - (63 / 64) ** 256) <= math.sqrt(math.log(2 / ALPHA) / (2 * N))


def test_a_rerun_has_the_same_noise_whatever_pytorchs_seed():
    def trained(torch_seed):
        torch.manual_seed(torch_seed)
        param = torch.nn.Parameter(torch.ones(N, dtype=torch.bfloat16))
        param.grad = torch.ones_like(param)
        optim.AdamW([param]).step()
        return param.tolist()

    assert trained(1) == trained(2)


@pytest.mark.parametrize("options", [{}, {"rounding": "stochastic"}], ids=str)
def test_any_write_to_a_weight_is_where_the_next_step_starts(options):
    param = torch.nn.Parameter(torch.ones(3, dtype=torch.bfloat16))
    param.grad = torch.ones_like(param)
    optimizer = optim.SGD([param], lr=2**-10, master_weights=True, **options)
    optimizer.step()
    param.data[1:] = torch.tensor([5, -0.5])  # which no version counter sees
    optimizer.step()
    assert optimizer.state[param]["master"].tolist() == [1 - 2**-9, 5 - 2**-10, -0.5 - 2**-10]


def test_centered_rmsprop_survives_a_constant_gradient():
    param = torch.nn.Parameter(torch.zeros(N))
    param.grad = torch.linspace(0.1, 1, N)
    optimizer = optim.RMSprop([param], alpha=0.5, centered=True)
    for _ in range(60):
        optimizer.step()
    state = optimizer.state[param]
    assert (state["square_avg"].double() < state["grad_avg"].double() ** 2).any()
    assert param.isfinite().all()
