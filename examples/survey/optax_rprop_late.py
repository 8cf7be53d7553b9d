"""Optax's rprop returns the update of the step before. So its first step is 0, and after a change
of sign it stands still twice where Rprop does once. Exits 1 while that is so."""

import sys

import jax.numpy as jnp
import optax

rprop = optax.rprop(1.0, eta_minus=0.5, eta_plus=2.0)
state = rprop.init(jnp.zeros(()))
steps = []
for grad in 1.0, 1.0, 1.0, -1.0, -1.0, -1.0:
    update, state = rprop.update(jnp.asarray(grad), state)
    steps.append(float(update) + 0.0)
expected = [-1.0, -2.0, -4.0, 0.0, 2.0, 4.0]
print(f"Rprop steps by {expected}, and optax.rprop by {steps}")
sys.exit(steps != expected)
