"""identify on every optimizer of the libraries: its first match must pass check on another run."""

import inspect
import itertools

import numpy as np
import pytest
import timm.optim  # noqa: F401, since its classes are found as subclasses
import torch
import truestep as ts
from _truestep import core
from drivers import jax, keras, optax

STEPS = 10
SHAPES = [(48, 96), (200, 136)]
GRADIENT_SIZES = [1e-6, 1e-2, 100]
# The survey holds the library's formulas to their classes, in the newest releases.
RULES = {dialect.name for dialect in core.dialects() if dialect.is_on_axes}
IN_CI = {"keras.adafactor", "optax.adamw"}


def classes_in(module, base):
    found = {x for x in vars(module).values() if isinstance(x, type) and issubclass(x, base)}
    return sorted(found - {base}, key=lambda x: x.__name__)


def timm_optimizers(base=torch.optim.Optimizer):
    """Some are reached only through its registry, so these are all that it has defined."""
    for derived in base.__subclasses__():
        if derived.__module__.startswith("timm."):
            yield derived
        yield from timm_optimizers(derived)


def optax_optimizers():
    """The other functions are parts, wrappers, losses and schedules."""
    functions = {x for x in vars(optax).values() if inspect.isfunction(x)}
    whole = (x for x in functions if x.__module__ == optax.adam.__module__)
    return sorted(whole, key=lambda x: x.__name__)


def torch_run(maker, arguments, x, grads):
    param = torch.nn.Parameter(torch.from_numpy(x.copy()))
    optimizer = maker([param], **arguments)
    for grad in grads:
        param.grad = torch.from_numpy(grad.copy())
        if maker is torch.optim.SparseAdam:
            param.grad = param.grad.to_sparse(1)
        optimizer.step()
        yield param.detach().numpy().copy()


def optax_run(maker, arguments, x, grads):
    transformation = maker(*arguments.values())
    state = transformation.init(x)
    for grad in grads:
        updates, state = transformation.update(jax.numpy.asarray(grad), state, x)
        x = optax.apply_updates(x, updates)
        yield np.array(x)


def keras_run(maker, arguments, x, grads):
    variable, optimizer = keras.Variable(x.copy()), maker()
    for grad in grads:
        optimizer.apply([keras.ops.convert_to_tensor(grad)], [variable])
        yield np.array(variable.value)


def every_optimizer():
    libraries = {
        "torch": (classes_in(torch.optim, torch.optim.Optimizer), torch_run),
        "optax": (optax_optimizers(), optax_run),
        "keras": (classes_in(keras.optimizers, keras.optimizers.Optimizer), keras_run),
        "timm": (list(timm_optimizers()), torch_run),
    }
    for library, (makers, run) in libraries.items():
        for maker in makers:
            name = f"{library}.{maker.__name__.lower()}"
            marks = [] if name in IN_CI else [pytest.mark.bulk]
            yield pytest.param(name, maker, run, id=name, marks=marks)


@pytest.mark.parametrize(("name", "maker", "run"), list(every_optimizer()))
def test_the_first_match_passes_on_the_optimizers_own_run(name, maker, run, record_property):
    keras.config.set_floatx("float32")
    try:
        found = ts.identify(maker)
    except ts.InputError as error:
        assert name not in RULES
        pytest.skip(f"it does not step from a gradient alone: {error}")
    record_property("report", str(found))
    record_property("match", found.matches[:1])
    if name in RULES:  # then its defaults are known too
        lr = "".join(f" lr={value}" for value in found.supplied.values())
        assert not ts.diff(found.matches[0], name + lr).differences
        assert found.matches[0].startswith(name + " ")
    cases = itertools.product(found.matches[:1], SHAPES, GRADIENT_SIZES)
    for seed, (rule, shape, size) in enumerate(cases):
        random = np.random.default_rng(seed)
        x = random.normal(0, 0.05, shape).astype(np.float32)
        x[0] = 0  # the shortest steps show only here
        grads = random.normal(0, size, (STEPS, *shape)).astype(np.float32)
        trace = {"param": np.stack([x, *run(maker, found.supplied, x, grads)]), "grad": grads}
        ts.check(trace, rule, evidence=False).assert_ok()
