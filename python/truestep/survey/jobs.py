"""Optimizers as training jobs put them together: with clipping, a schedule and a mask."""

import importlib
from typing import Any


def optax_job(
    learning_rate: float,
    weight_decay: float,
    clip_global_norm: float,
    warmup_steps: int = 10,
    total_steps: int = 50,
    b1: float = 0.9,
    b2: float = 0.999,
    eps: float = 1e-8,
) -> Any:
    optax = importlib.import_module("optax")
    schedule = optax.warmup_cosine_decay_schedule(0, learning_rate, warmup_steps, total_steps)

    def matrices(params: list[Any]) -> list[bool]:
        return [param.ndim > 1 for param in params]

    return optax.chain(
        optax.clip_by_global_norm(clip_global_norm),
        optax.adamw(schedule, b1, b2, eps, weight_decay=weight_decay, mask=matrices),
    )


def keras_job(
    learning_rate: float,
    weight_decay: float,
    global_clipnorm: float,
    warmup_steps: int = 10,
    total_steps: int = 50,
    beta_1: float = 0.9,
    beta_2: float = 0.999,
    epsilon: float = 1e-7,
) -> Any:
    optimizers = importlib.import_module("keras").optimizers
    schedule = optimizers.schedules.CosineDecay(
        0.0, total_steps - warmup_steps, warmup_target=learning_rate, warmup_steps=warmup_steps
    )
    return optimizers.AdamW(
        schedule, weight_decay, beta_1, beta_2, epsilon, global_clipnorm=global_clipnorm
    )
