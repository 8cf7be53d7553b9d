"""Reads the variables that a function has captured."""

import contextlib
from types import FunctionType
from typing import Any


def variables_of(function: FunctionType) -> dict[str, Any]:
    """One that was never assigned has an empty cell, at which inspect.getclosurevars raises."""
    held = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):
            held[name] = cell.cell_contents
    return held
