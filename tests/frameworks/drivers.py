"""Steps each real library on given gradients. State is reported under the library's own names."""

import os
import re

os.environ["KERAS_BACKEND"] = "jax"

import jax
import jax.numpy as jnp
import keras
import numpy as np
import optax
import torch
from safetensors.torch import save_file
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer, SGDOptimizer

jax.config.update("jax_enable_x64", True)

SHAPE = (7, 67)
STEPS = 14


def to_torch(array):
    array = np.array(array)
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.astype(np.float32)).bfloat16()
    return torch.from_numpy(array)


def to_jax(tensor):
    return jnp.asarray(tensor.double().numpy()).astype(str(tensor.dtype).removeprefix("torch."))


class Torch:
    def __init__(self, name, x, arguments):
        classes = {
            key.lower(): value for key, value in vars(torch.optim).items() if key[0].isupper()
        }
        self.x = torch.nn.Parameter(x.clone())
        self.optimizer = classes[name]([self.x], **arguments)

    def step(self, grad, lr):
        if lr is not None:
            self.optimizer.param_groups[0]["lr"] = lr
        self.x.grad = grad.clone()
        self.optimizer.step()

    def arrays(self):
        state = {k: v.clone() for k, v in self.optimizer.state[self.x].items() if k != "step"}
        return {"param": self.x.detach().clone(), **state}


class Optax:
    def __init__(self, name, x, arguments):
        arguments = dict(arguments)
        jit = arguments.pop("jit", False)
        self.lr = arguments.pop("learning_rate", None)

        def update(grad, state, x, lr):
            updates, state = getattr(optax, name)(lr, **arguments).update(grad, state, x)
            return optax.apply_updates(x, updates), state

        self.update = jax.jit(update) if jit else update
        self.x = to_jax(x)
        self.state = getattr(optax, name)(self.lr, **arguments).init(self.x)

    def step(self, grad, lr):
        self.x, self.state = self.update(to_jax(grad), self.state, self.x, lr or self.lr)

    def arrays(self):
        leaves = jax.tree_util.tree_leaves_with_path(self.state)
        state = {path[-1].name: to_torch(leaf) for path, leaf in leaves if leaf.size > 1}
        return {"param": to_torch(self.x), **state}


class Keras:
    def __init__(self, name, x, arguments):
        classes = {key.lower(): value for key, value in vars(keras.optimizers).items()}
        dtype = str(x.dtype).removeprefix("torch.")
        keras.config.set_floatx(
            arguments.get("floatx", "float64" if dtype == "float64" else "float32")
        )
        self.x = keras.Variable(to_jax(x), dtype=dtype, name="x")
        self.optimizer = classes[name](**{k: v for k, v in arguments.items() if k != "floatx"})
        self.optimizer.build([self.x])

    def step(self, grad, lr):
        if lr is not None:
            self.optimizer.learning_rate = lr
        self.optimizer.apply([to_jax(grad)], [self.x])

    def arrays(self):
        state = [v for v in self.optimizer.variables if tuple(v.shape) == SHAPE]
        named = {re.sub("^x_", "", v.name): to_torch(v.value) for v in state}
        if isinstance(self.optimizer, keras.optimizers.Adafactor):  # its factors have no names
            by_shape = {tuple(v.shape): to_torch(v.value) for v in self.optimizer.variables}
            named = {"row": by_shape[SHAPE[:1]], "col": by_shape[SHAPE[1:]]}
        return {"param": to_torch(self.x.value), **named}


class Sklearn:
    def __init__(self, name, x, arguments):
        self.x = x.numpy().copy()
        self.optimizer = {"sgd": SGDOptimizer, "adam": AdamOptimizer}[name]([self.x], **arguments)

    def step(self, grad, lr):
        if lr is not None:
            self.optimizer.learning_rate = self.optimizer.learning_rate_init = lr
        self.optimizer.update_params([self.x], [grad.numpy()])

    def arrays(self):
        lists = {k: v for k, v in vars(self.optimizer).items() if isinstance(v, list)}
        return {"param": to_torch(self.x), **{k: to_torch(v[0]) for k, v in lists.items()}}


def inputs(dtype, smallest=-10):
    """Gradients that fall, change sign and vanish, over many decades; some weights start at 0."""
    random = torch.Generator().manual_seed(0)

    def normal(*shape):
        return torch.randn(*shape, generator=random, dtype=torch.float64)

    def uniform(*shape):
        return torch.rand(*shape, generator=random, dtype=torch.float64)

    x = normal(*SHAPE) * 10 ** (-4 * uniform(*SHAPE)) * (uniform(*SHAPE) > 0.3)
    grads = normal(STEPS, *SHAPE) * 10 ** (1 + (smallest - 1) * uniform(*SHAPE))
    grads[4:, :2] *= 0.01
    grads *= uniform(STEPS, *SHAPE) > 0.05
    return x.to(dtype), grads.to(dtype)


def record(folder, dialect, arguments, dtype=torch.float32, rates=None, smallest=-10):
    """Returns two traces of one run: with the state hidden, and from step 3 with it shown."""
    library, name = dialect.split(".")
    x, grads = inputs(dtype, smallest)
    drivers = {"torch": Torch, "optax": Optax, "keras": Keras, "sklearn": Sklearn}
    driver = drivers[library](name, x, arguments)
    history = [driver.arrays()]
    for t, grad in enumerate(grads):
        driver.step(grad, rates[t] if rates else None)
        history.append(driver.arrays())

    def save(file, names, skipped):
        arrays = {key: torch.stack([row[key] for row in history[skipped:]]) for key in names}
        arrays["grad"] = grads[skipped:].clone()
        arrays["step"] = torch.arange(skipped + 1, STEPS + 1)
        if rates:
            arrays["lr"] = torch.tensor(rates[skipped:], dtype=torch.float64)
        save_file(arrays, folder / file)
        return folder / file

    return save("hidden.safetensors", ["param"], 0), save("shown.safetensors", history[-1], 2)
