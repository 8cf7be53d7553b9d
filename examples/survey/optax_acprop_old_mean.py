"""optax.contrib.acprop documents its second moment as an average of (g_t - m_t)^2, but computes
(g_t - m_{t-1})^2. At the default b1, its first value is 100/81 of the documented one. Exits 1
while that is so."""

import sys

import jax.numpy as jnp
import optax

b1, b2, x, g = 0.9, 0.999, jnp.zeros(()), jnp.ones(())
optimizer = optax.contrib.acprop(0.1, b1, b2)
_, (state, *_) = optimizer.update(g, optimizer.init(x), x)
documented = (1 - b2) * (g - state.mu) ** 2
print(f"s is {state.nu:.5f}, and the documented equation gives {documented:.5f}")
sys.exit(not jnp.isclose(state.nu, documented))
