"""An MLX optimizer class as a step function."""

from collections.abc import Callable
from typing import Any

import mlx.core as mx
import numpy as np

from truestep.arguments import rule_from
from truestep.subjects.base import Setup, Told
from truestep.subjects.spelling import Spelling


def step_of(kind: Callable[..., Any], rule: str, dtype: str) -> Callable[..., None]:
    spelling = Spelling(kind, Setup(rule_from(rule), dtype))

    def on_mlx(array: Any) -> Any:
        return mx.array(array.astype(np.float32)).astype(getattr(mx, dtype))

    def step(param: Any, grad: Any, state: dict[str, Any], t: int, told: Told) -> None:
        optimizer = kind(**spelling.arguments(told))
        if "saved" in state:
            optimizer.state = state["saved"]
            optimizer.learning_rate = told["lr"]
        result = optimizer.apply_gradients({"x": on_mlx(grad)}, {"x": on_mlx(param)})["x"]
        param[...] = np.array(result.astype(mx.float32))
        state["saved"] = optimizer.state

    return step
