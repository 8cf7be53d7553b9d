"""Reads a live Optax transformation.

It keeps its settings only in closures. So each constructor is called with marked values, and if
the same chain comes out, the marks show where the settings are.
"""

import inspect
import itertools
import numbers
import operator
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import optax
from _truestep import core

from truestep.closures import variables_of
from truestep.errors import Unsupported
from truestep.porting.configuration import Configuration, Group
from truestep.porting.schedules import fit, without_its_schedule

Link = tuple[str, dict[str, Any]]  # a function's name, and the variables of its closure
_CLIPPING = {
    "clip": ("clip_value", "max_delta"),
    "clip_by_global_norm": ("clip_global_norm", "max_norm"),
}
_ALWAYS_ACTING = ("trace", "ema", "add_decayed_weights", "inject_hyperparams")
_RANKS = range(6)
_UNNAMED = "its mask was tried on unnamed tensors, so any choice that it makes by name is missed"


def _links(update: Callable[..., Any]) -> list[Link]:
    name = getattr(update, "__qualname__", "").partition(".")[0]
    held = variables_of(update) if inspect.isfunction(update) else {}
    if name == "chain":
        return [link for part in held["update_fns"] for link in _links(part)]
    if name == "with_extra_args_support":
        return _links(held["tx"].update)
    if name == "masked" and [x for x, _ in _links(held["inner"].update)] == ["add_decayed_weights"]:
        [(name, inner)] = _links(held["inner"].update)
        return [(name, inner | {"mask": held["mask"]})]
    return [] if name == "identity" else [(name, held)]


def _variants(maker: Callable[..., Any], dtypes: list[Any]) -> Iterator[dict[str, Any]]:
    """Its arguments with a different mark for each number, under each choice that may change the
    chain."""
    choices: dict[str, list[Any]] = {}
    for k, (name, one) in enumerate(inspect.signature(maker).parameters.items()):
        mark = 0.5 + (k + 1) / 1024
        if isinstance(one.default, bool) and "mask" not in name:
            choices[name] = [one.default, not one.default]
        elif one.default is one.empty or isinstance(one.default, float):
            choices[name] = [mark]
        elif "dtype" in name:
            choices[name] = [None, *dtypes] if one.default is None else [one.default, *dtypes]
        elif one.default is None and "mask" not in name:
            choices[name] = [None, mark]
    for values in itertools.product(*choices.values()):
        yield dict(zip(choices, values, strict=True))


def _is_a_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _arguments_for(links: list[Link], maker: Callable[..., Any]) -> dict[str, Any] | None:
    """Those with which the constructor gives just these links."""
    dtypes = [x for _, held in links for key, x in held.items() if "dtype" in key and x is not None]
    for marked in _variants(maker, dtypes):
        try:
            theirs = _links(maker(**marked).update)
        except (TypeError, ValueError):
            continue
        if [(name, [*held]) for name, held in theirs] != [(name, [*held]) for name, held in links]:
            continue
        pairs = [
            (a[key], b[key]) for (_, a), (_, b) in zip(links, theirs, strict=True) for key in a
        ]
        values = {abs(b): abs(a) for a, b in pairs if _is_a_number(a) and _is_a_number(b)}
        if not all(mark in values for mark in marked.values() if _is_a_number(mark)):
            continue
        found = {key: values[x] if _is_a_number(x) else x for key, x in marked.items()}
        if _links(maker(**found).update) == links:
            return found
    return None


def _has_text(held: Any, depth: int = 6) -> bool:
    """A mask that holds text most likely looks for it in the tensors' names."""
    parts: list[Any] = []
    if isinstance(held, FunctionType):
        constants = [x for x in held.__code__.co_consts if x != held.__doc__]
        named = [held.__globals__.get(name) for name in held.__code__.co_names]
        own = [x for x in named if getattr(x, "__module__", held.__module__) == held.__module__]
        parts = [*constants, *own, *variables_of(held).values()]
    elif isinstance(held, CodeType):
        parts = [*held.co_consts]
    elif isinstance(held, tuple | list | set | frozenset):
        parts = [*held]
    return isinstance(held, str) or (depth > 0 and any(_has_text(x, depth - 1) for x in parts))


def _mask_words(mask: Any) -> str:
    """What a mask that goes by names gives for unnamed tensors shows no threshold."""
    try:
        decayed = [*mask({f"x{n}": np.zeros((2,) * n) for n in _RANKS}).values()]
    except Exception:  # it is a tree, or a function that needs the real one
        decayed = []
    if decayed != sorted(decayed) or len(set(decayed)) != 2 or _has_text(mask):
        raise Unsupported(
            "its decay mask does not go only by each tensor's number of axes, which is all that a "
            "rule can say. Build it without the mask, and give around='decay_min_rank=2' if the "
            "mask spares biases and norms"
        )
    return f" decay_min_rank={decayed.index(True)}"


def _call_that_gives(links: list[Link]) -> str | None:
    for path in sorted(core.constructors().values(), key=len):
        if not path.startswith("optax."):
            continue
        maker = operator.attrgetter(path.removeprefix("optax."))(optax)
        if (found := _arguments_for(links, maker)) is not None:
            arguments = ", ".join(
                f"{key}={np.dtype(x).name if 'dtype' in key and x is not None else x}"
                for key, x in found.items()
            )
            return f"{path}({arguments})"
    return None


def _read_closures(links: list[Link], reads_the_schedule: bool) -> Configuration | None:
    words = ""
    notes: list[str] = []
    masks = set()
    for name, (word, variable) in _CLIPPING.items():
        if links and links[0][0] == name:
            words += f" {word}={float(links.pop(0)[1][variable])!r}"
    for k, (name, held) in enumerate(links):
        if name == "add_decayed_weights":
            mask = held.pop("mask", None)
            if held["weight_decay"] != 0:
                masks.add("" if mask in (None, True) else _mask_words(mask))
        if name == "scale_by_schedule":
            rate = held["step_size_fn"]
            read = fit if reads_the_schedule else without_its_schedule
            lr, more, note = read(lambda step, rate=rate: -rate(step), rate, 2.0**-24)  # type: ignore[misc]
            words, notes = words + more, [*notes, note]
            links[k] = _links(optax.scale(-lr).update)[0]
    if len(masks) > 1:
        raise Unsupported("its two decays are of different tensors, and a rule has one mask")
    if any(masks):
        words, notes = words + masks.pop(), [_UNNAMED, *notes]
    call = _call_that_gives(links)
    if call is None and links and links[0][0] == "add_decayed_weights":
        decay = links[0][1]["weight_decay"]
        if _is_a_number(decay):
            call, words = _call_that_gives(links[1:]), f"{words} coupled_decay={decay}"
    return None if call is None else Configuration([Group(call + words)], notes)


def _require_only_what_a_fit_shows(links: list[Link]) -> None:
    """A fit shows the stages that act at every step, and may miss those that wait for something."""
    names = [name for name, _ in links]
    for place, (name, held) in reversed([*enumerate(links)]):
        if name in _CLIPPING and names[: place + 1] in ([name], [*_CLIPPING]):
            word, variable = _CLIPPING[name]
            remedy = f"Build it without, and give around='{word}={held[variable]}'"
        elif name == "scale_by_schedule":
            remedy = (
                "Build it with the peak lr as a number, and give the schedule as words, such as "
                "around='warmup_steps=100 total_steps=1000'"
            )
        elif "mask" in held:
            remedy = "Build it without the mask; around='decay_min_rank=2' spares biases and norms"
        elif name.startswith("scale") or name in _ALWAYS_ACTING or not hasattr(optax, name):
            continue
        elif name == "clip_by_block_rms" and names[place - 1] == "scale_by_factored_rms":
            continue  # a line of Adafactor
        else:
            raise Unsupported(
                f"a rule cannot express optax.{name} where it stands, as stage {place + 1} of "
                f"{' > '.join(names)}. Build the transformation without it to port the rest, and "
                "carry that stage over yourself"
            )
        raise Unsupported(
            f"the stages {' > '.join(names)} are not those of one of Optax's optimizers, and a fit "
            f"to their steps could miss what optax.{name} does. {remedy}"
        )


def read_optax(transformation: Any, reads_the_schedule: bool) -> Configuration:
    if read := _read_closures(_links(transformation.update), reads_the_schedule):
        return read
    _require_only_what_a_fit_shows(_links(transformation.update))
    from truestep.probing import identify

    found = identify(transformation)
    if not found.matches:
        raise Unsupported(f"the transformation's steps are those of no one rule:\n{found}")
    steps = max(run["steps"] for run in found.data["runs"])
    note = (
        f"its settings could not be read, so they were fitted to its steps, as by identify. "
        f"Whatever it does only after step {steps}, such as a late fall of lr, is missed"
    )
    if found.undetermined:
        note += f". The steps do not fix {', '.join(found.undetermined)}"
    return Configuration([Group(found.matches[0])], [note], is_fitted=True)
