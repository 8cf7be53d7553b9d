"""Keras's Nadam documents its epsilon as Kingma and Ba's "epsilon hat", which is added to the root
of the uncorrected v. The code corrects v first, as their Algorithm 1 does. Exits 1 while they
differ."""

import os
import sys

os.environ.setdefault("KERAS_BACKEND", "jax")

import keras

weight = keras.Variable([0.0])
nadam = keras.optimizers.Nadam(1.0, beta_1=0.0, beta_2=0.99, epsilon=1.0)
nadam.apply([keras.ops.ones(1)], [weight])
seen = weight.numpy().item()
documented = -0.1 / (0.1 + 1)  # the roots of v and of 1 - beta_2 are both 0.1
print(f"with epsilon hat the step is {documented:.6f}, and it is {seen:.6f}")
sys.exit(abs(seen - documented) > 1e-5 and "epsilon hat" in keras.optimizers.Nadam.__doc__)
