"""optax.adan departs from its documented equations. They give the gradient's change the weight b2
in v, and 1 - b2 in the look-ahead; the code uses 1 - b2 for both. So its default look-ahead is
0.08, where the paper's is 0.92. They also divide x by 1 + lr * weight_decay, and the code
multiplies it by 1 - lr * weight_decay. Exits 1 while either is so."""

import sys

import jax.numpy as jnp
import optax

x, zero, one = jnp.ones(()), jnp.zeros(()), jnp.ones(())
optimizer = optax.adan(0.5, b3=0.5, weight_decay=0.5)
update, state = optimizer.update(zero, optimizer.init(x), x)
print(f"decay alone takes x from 1 to {x + update:.2f}; the documented equation gives 0.80")

_, (moments, *_) = optimizer.update(one, state, x)  # the gradient changes by 1
in_v, ahead = moments.v, jnp.sqrt(2 * moments.n) - 1
print(f"the change has the weights {in_v:.2f} and {ahead:.2f}; the documented ones add up to 1")
sys.exit(not (jnp.isclose(x + update, 0.8) and jnp.isclose(in_v + ahead, 1)))
