"""Keras's ScheduleFreeAdamW recovers the average from the new z on the torch back end, where
`momentum.value` is no copy. On JAX it uses the old z, as it should. Exits 1 while that is so."""

import os
import sys

os.environ["KERAS_BACKEND"] = "torch"

import keras

weight = keras.Variable([0.0])
optimizer = keras.optimizers.ScheduleFreeAdamW(learning_rate=0.1, beta_1=0.9)
for _ in range(2):
    optimizer.apply([keras.ops.convert_to_tensor([-1.0])], [weight])
z, average = 0.2, (0.1 + 0.2) / 2
expected, seen = 0.1 * z + 0.9 * average, weight.numpy().item()
print(f"after two steps the weight is {seen:.4f}, and should be {expected:.4f}")
sys.exit(abs(seen - expected) > 1e-4)
