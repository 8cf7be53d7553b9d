"""A function from settings to an Optax GradientTransformation."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from truestep.errors import InputError
from truestep.subjects.base import Setup, Turn, host_view
from truestep.subjects.constructed import Constructed
from truestep.subjects.jax_kernels import compiled

_COMPILED_PER_RUN = 2  # a schedule would otherwise compile at every step


def _device_from(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    platform, _, index = given.partition(":")
    try:
        return jax.devices(platform)[int(index or 0)]
    except (RuntimeError, IndexError, ValueError) as error:
        raise InputError(f"JAX cannot use the device {given!r}: {error}") from error


class OptaxTransformation(Constructed):
    """Optax has no groups, missing gradients or strides, and its state is its checkpoint."""

    framework = "optax"

    def __init__(self, maker: Callable[..., Any], setup: Setup) -> None:
        super().__init__(maker, setup, {"compiles_each_shape"})
        self._device = _device_from(setup.device)
        self._built: dict[Any, tuple[Any, Any, Any]] = {}

    @contextmanager
    def _placed(self) -> Iterator[None]:
        width = jax.enable_x64(True) if self._has_float64 else nullcontext()
        with width, jax.default_device(self._device):
            yield

    def _start(self) -> None:
        self._params = [host_view(tensor.param) for tensor in self._tensors]
        self._grads = [host_view(tensor.grad) for tensor in self._tensors]
        self._own: Any = None
        self._settings_seen: set[Any] = set()

    def _step(self, turns: list[Turn], scale: float, overflow: bool) -> None:
        key = tuple(turns[0].told.items())
        self._settings_seen.add(key)
        with self._placed():
            if key not in self._built:
                transformation = self._construct(**self._spelling.with_options(turns[0].told))

                def step(params: Any, grads: Any, state: Any) -> Any:
                    updates, state = transformation.update(grads, state, params)
                    return optax.apply_updates(params, updates), state

                self._built[key] = transformation.init, step, compiled(step, self.abilities)
            init, eager, jitted = self._built[key]
            params, grads = ([x.copy() for x in given] for given in (self._params, self._grads))
            compiles = self._setup.compiles and len(self._settings_seen) <= _COMPILED_PER_RUN
            if self._own is None or not compiles:  # a compiled function moves them itself
                params, grads = jax.device_put((params, grads), self._device)
            if self._own is None:
                self._own = init(params)
            results, self._own = (jitted if compiles else eager)(params, grads, self._own)
            for param, result in zip(self._params, results, strict=True):
                param[...] = np.asarray(result)
            self._named: dict[int, list[tuple[str, Any]]] = {}
            for path, leaf in jax.tree_util.tree_leaves_with_path(self._own):
                if len(path) > 1 and hasattr(path[-2], "name") and hasattr(path[-1], "idx"):
                    self._named.setdefault(path[-1].idx, []).append((path[-2].name, leaf))

    def _state(self, j: int) -> list[tuple[str, Any]]:
        return self._named.get(j, [])

    def _all_state(self) -> list[tuple[str, Any]]:
        leaves = jax.tree_util.tree_leaves_with_path(self._own)
        return [
            (".".join(key.name for key in path if hasattr(key, "name")) or "array", leaf)
            for path, leaf in leaves
        ]

    def _set_count(self, old: int, new: int) -> bool:
        def is_a_count(leaf: Any) -> bool:
            return bool(np.ndim(leaf) == 0 and leaf == old)

        if not any(map(is_a_count, jax.tree.leaves(self._own))):
            return False
        with self._placed():
            self._own = jax.tree.map(
                lambda leaf: jnp.asarray(new).astype(leaf.dtype) if is_a_count(leaf) else leaf,
                self._own,
            )
        return True

    def _save(self) -> Any:
        return jax.tree.map(np.array, self._own)

    def _load(self, checkpoint: Any) -> None:
        with self._placed():
            self._own = jax.tree.map(jnp.asarray, checkpoint)
