"""Keras's Ftrl documents a divisor of (beta + sqrt(n)) / lr + lambda_2, where lambda_2 is the L2
strength. The code adds twice that strength. Exits 1 while the two differ."""

import os
import sys

os.environ.setdefault("KERAS_BACKEND", "jax")

import keras

weight = keras.Variable([0.0])
ftrl = keras.optimizers.Ftrl(1.0, initial_accumulator_value=0.0, l2_regularization_strength=1.0)
ftrl.apply([keras.ops.ones(1)], [weight])  # so n and z are 1
seen = weight.numpy().item()
print(f"the documented weight is -1 / (1 + 1), and it is {seen:.6f}")
sys.exit(abs(seen + 0.5) > 1e-6 and "+ lambda_2)" in keras.optimizers.Ftrl.__doc__)
