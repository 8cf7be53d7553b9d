"""Records the two bundled traces: a digits classifier trained by PyTorch and by Keras.

    python examples/record_traces.py [FOLDER]

Needs torch, keras, jax, scikit-learn and safetensors. The data are the UCI handwritten digits
(E. Alpaydin and C. Kaynak), as scikit-learn ships them.
"""

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file
from sklearn.datasets import load_digits

Floats = NDArray[np.float32]
Batch = tuple[Floats, NDArray[np.int64]]

STEPS = 20
BATCH = 64
HIDDEN = 8


def batches() -> Iterator[Batch]:
    images, labels = load_digits(return_X_y=True)
    random = np.random.default_rng(0)
    for _ in range(STEPS):
        rows = random.choice(len(labels), BATCH, replace=False)
        yield (images[rows] / 16).astype(np.float32), labels[rows]


def record(
    path: Path,
    rule: str,
    weights: Callable[[], dict[str, Floats]],
    train_step: Callable[[Batch], dict[str, Floats]],
) -> None:
    """A trace holds each tensor before the first step and after every step, and its gradients."""
    params = [weights()]
    grads = []
    for batch in batches():
        grads.append(train_step(batch))
        params.append(weights())
    arrays = {}
    for name in params[0]:
        arrays[f"{name}/param"] = np.stack([step[name] for step in params])
        arrays[f"{name}/grad"] = np.stack([step[name] for step in grads])
    save_file(arrays, path, metadata={"rule": rule, "truestep_format": "1"})


def record_torch(path: Path) -> None:
    import torch

    torch.manual_seed(0)
    model = torch.nn.Sequential(
        torch.nn.Linear(64, HIDDEN), torch.nn.Tanh(), torch.nn.Linear(HIDDEN, 10)
    )
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)

    def weights() -> dict[str, Floats]:
        return {name: p.detach().numpy().copy() for name, p in model.named_parameters()}

    def train_step(batch: Batch) -> dict[str, Floats]:
        images, labels = map(torch.from_numpy, batch)
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(images), labels).backward()
        grads = {name: p.grad.numpy().copy() for name, p in model.named_parameters()}
        optimizer.step()
        return grads

    record(path, "torch.adamw lr=1e-3", weights, train_step)


def record_keras(path: Path) -> None:
    os.environ["KERAS_BACKEND"] = "jax"
    import jax
    import keras

    keras.utils.set_random_seed(0)
    model = keras.Sequential(
        [
            keras.Input([64]),
            keras.layers.Dense(HIDDEN, activation="tanh", name="hidden"),
            keras.layers.Dense(10, name="output"),
        ],
        name="digits",
    )
    optimizer = keras.optimizers.Adam(learning_rate=1e-3)
    variables = model.trainable_variables
    cross_entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)

    def by_name(values: list[Floats]) -> dict[str, Floats]:
        names = [variable.path.replace("/", ".") for variable in variables]
        return {name: np.array(value) for name, value in zip(names, values, strict=True)}

    def weights() -> dict[str, Floats]:
        return by_name([variable.value for variable in variables])

    def train_step(batch: Batch) -> dict[str, Floats]:
        images, labels = batch
        gradient = jax.grad(lambda w: cross_entropy(labels, model.stateless_call(w, [], images)[0]))
        grads = gradient([variable.value for variable in variables])
        optimizer.apply(grads, variables)
        return by_name(grads)

    record(path, "keras.adam lr=1e-3", weights, train_step)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "traces"
    folder.mkdir(parents=True, exist_ok=True)
    record_torch(folder / "torch-adamw.safetensors")
    record_keras(folder / "keras-adam.safetensors")
