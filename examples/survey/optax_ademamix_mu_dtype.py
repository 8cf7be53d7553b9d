"""Optax's ademamix keeps its averages in mu_dtype only until the first update, so it saves no
memory and cannot be carried through lax.scan. Exits 1 while that is so."""

import sys

import jax.numpy as jnp
import optax

params = jnp.ones(2)
optimizer = optax.contrib.ademamix(1e-3, mu_dtype=jnp.bfloat16)
before = optimizer.init(params)
_, after = optimizer.update(params, before, params)
for name in "m1", "m2", "nu":
    print(f"{name}: {getattr(before[0], name).dtype}, then {getattr(after[0], name).dtype}")
sys.exit(after[0].m1.dtype != jnp.bfloat16)
