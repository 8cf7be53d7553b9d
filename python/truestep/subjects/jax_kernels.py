"""Compiles a step for JAX, and notices whether it has kernels of its own."""

import re
from collections.abc import Callable
from typing import Any

import jax

_OWN_KERNEL = re.compile(r"pallas_call|ffi_call|custom_call|callback|triton")


def compiled(step: Callable[..., Any], abilities: set[str]) -> Callable[..., Any]:
    """Only a kernel of its own has vector loops and tails that XLA did not write.

    A subject that has one is therefore run on every length, whatever the compiling costs.
    """
    jitted, is_inspected = jax.jit(step), False

    def run(*arguments: Any) -> Any:
        nonlocal is_inspected
        if not is_inspected and _OWN_KERNEL.search(str(jitted.trace(*arguments).jaxpr)):
            abilities.discard("compiles_each_shape")
        is_inspected = True
        return jitted(*arguments)

    return run
