"""optax.adadelta() goes uphill with its defaults: at learning_rate=None it leaves out the step that
negates the update. optax.adafactor() has the same default, and goes downhill. Exits 1 while that is
so."""

import sys

import jax.numpy as jnp
import optax

moves = []
for make in optax.adafactor, optax.adadelta:
    optimizer, params = make(), jnp.ones(1)
    updates, _ = optimizer.update(jnp.ones(1), optimizer.init(params), params)
    moves.append(float(updates[0]))
    print(f"{make.__name__}: a gradient of 1 moves the weight by {moves[-1]:+.4f}")
sys.exit(max(moves) > 0)
