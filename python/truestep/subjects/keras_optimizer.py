"""A Keras 3 optimizer class, on the back end that Keras was imported with."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import keras

from truestep import arrays
from truestep.errors import InputError, Unsupported
from truestep.subjects.base import Setup, Told, Turn, host_view
from truestep.subjects.constructed import Constructed


class KerasOptimizer(Constructed):
    """Keras has no groups or strides, and one step count for all tensors by design."""

    framework = "keras"

    def __init__(self, maker: Callable[..., Any], setup: Setup) -> None:
        super().__init__(maker, setup)
        if not isinstance(setup.device, str | None):
            raise InputError("Keras names a device by a string, such as 'gpu:0'")
        self._compiles = setup.compiles and keras.backend.backend() == "jax"
        self._compiled: dict[Any, Callable[..., Any]] = {}
        if self._compiles:
            self.abilities.add("compiles_each_shape")

    @contextmanager
    def _placed(self) -> Iterator[None]:
        with ExitStack() as modes:
            if self._setup.device:
                modes.enter_context(keras.device(self._setup.device))
            if self._has_float64:  # as a float64 model sets it; lr is kept in this format
                modes.callback(keras.config.set_floatx, keras.config.floatx())
                keras.config.set_floatx("float64")
            if self._has_float64 and getattr(keras.config, "x64_mode", str)() == "off":
                modes.callback(keras.config.set_x64_mode, "off")  # which rounds all to 32 bits
                keras.config.set_x64_mode("explicit_x64")
            if self._has_float64 and keras.backend.backend() == "jax":
                import jax

                modes.enter_context(jax.enable_x64(True))
            yield

    def _start(self) -> None:
        self._params = [host_view(tensor.param) for tensor in self._tensors]
        self._grads = [host_view(tensor.grad) for tensor in self._tensors]
        self._optimizer: Any = None
        self._told: Told = {}
        with self._placed():
            self._variables = [
                keras.Variable(param.copy(), dtype=param.dtype.name, name=f"x{j}")
                for j, param in enumerate(self._params)
            ]

    def _step(self, turns: list[Turn], scale: float, overflow: bool) -> None:
        with self._placed():
            self._take_settings(turns[0].told)
            results = self._compiled_step() if self._compiles else self._eager_step()
            for result, param in zip(results, self._params, strict=True):
                bits = arrays.raw("the parameter", result).bits
                param.view(bits.dtype)[...] = bits

    def _assign_params(self) -> None:
        for variable, param in zip(self._variables, self._params, strict=True):
            variable.assign(param.copy())

    def _eager_step(self) -> list[Any]:
        self._assign_params()
        grads = [keras.ops.convert_to_tensor(g.copy(), g.dtype.name) for g in self._grads]
        self._optimizer.apply(grads, self._variables)
        return self._variables

    def _compiled_step(self) -> list[Any]:
        """As `fit` steps on JAX. Optimizers that were built alike share one compiled function."""
        from truestep.subjects.jax_kernels import compiled

        key = *self._built_with.items(), *((x.shape, x.dtype) for x in self._params)
        if key not in self._compiled:
            self._compiled[key] = compiled(self._optimizer.stateless_apply, self.abilities)
        own = self._optimizer.variables
        grads, params = ([x.copy() for x in given] for given in (self._grads, self._params))
        results, values = self._compiled[key]([one.value for one in own], grads, params)
        for variable, value in zip(own, values, strict=True):
            variable.assign(value)
        return list(results)

    def _take_settings(self, told: Told) -> None:
        """Keras lets only a plain learning rate change, so any other is a save and a load."""
        if self._optimizer is None:
            self._build(told)
        elif told == self._told:
            return
        elif self._has_a_schedule or told | {"lr": 0} != self._told | {"lr": 0}:
            self._load((told, self._save()[1]))
        else:
            self._spelling.arguments(told)  # refuses if lr is not ours to set
        is_ours = self._setup.rule is not None and "lr" in told and not self._has_a_schedule
        if is_ours and self._optimizer.iterations > 0:
            self._optimizer.learning_rate = told["lr"]
        self._told = told

    @property
    def _has_a_schedule(self) -> bool:
        return not any(one.name == "learning_rate" for one in self._optimizer.variables)

    def scale_own_lr(self, factor: float) -> None:
        if self._has_a_schedule:
            raise Unsupported("its lr comes from a schedule")
        self._optimizer.learning_rate = self._optimizer.learning_rate * factor

    def _build(self, told: Told) -> None:
        self._optimizer = self._construct(**self._spelling.with_options(told))
        self._assign_params()  # some copy them into their state
        self._optimizer.build(self._variables)
        self._told = self._built_with = told

    def _state(self, j: int) -> list[tuple[str, Any]]:
        prefix = f"x{j}_"
        own = (one for one in self._optimizer.variables if one.name.startswith(prefix))
        return [(one.name.removeprefix(prefix), one) for one in own]

    def _all_state(self) -> list[tuple[str, Any]]:
        return [(name, variable.value) for name, variable in super()._all_state()]

    def _set_count(self, old: int, new: int) -> bool:
        self._optimizer.iterations.assign(new)
        return True

    def _save(self) -> Any:
        store: dict[str, Any] = {}
        with self._placed():
            self._optimizer.save_own_variables(store)
            return self._told, {name: keras.ops.copy(x) for name, x in store.items()}

    def _load(self, checkpoint: Any) -> None:
        told, store = checkpoint
        with self._placed():
            self._build(told)
            self._optimizer.load_own_variables(store)
