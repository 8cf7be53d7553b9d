"""Optax's prodigy and dadapt_adamw turn every weight into NaN if lr warms up from 0 (their docs
recommend a warm-up), or if the first gradient is 0: their estimate is then 0/0. Exits 1 while
that is so."""

import sys

import jax.numpy as jnp
import optax

is_faulty = False
for make in optax.contrib.prodigy, optax.contrib.dadapt_adamw:
    for case, lr, first in ("warm-up", optax.linear_schedule(0, 1, 10), 1), ("zero first", 1.0, 0):
        optimizer, params = make(lr), jnp.ones(2)
        state = optimizer.init(params)
        for grad in first, 1, 1:
            updates, state = optimizer.update(grad * jnp.ones(2), state, params)
            params = optax.apply_updates(params, updates)
        print(f"{make.__name__}, {case}: {params}")
        is_faulty |= bool(jnp.isnan(params).any())
sys.exit(is_faulty)
