"""AdamW as a command: ./run probe --rule torch.adamw -- python3 examples/adamw.py"""

import json
import math
import sys

m: list[float] = []
v: list[float] = []
for line in sys.stdin:
    request = json.loads(line)
    s, t, x = request["settings"], request["step"], request["param"]
    if request["reset"]:
        m, v = [0.0] * len(x), [0.0] * len(x)
    for i, g in enumerate(request["grad"]):
        m[i] = s["beta1"] * m[i] + (1 - s["beta1"]) * g
        v[i] = s["beta2"] * v[i] + (1 - s["beta2"]) * g * g
        h = math.sqrt(v[i] / (1 - s["beta2"] ** t)) + s["eps"]
        x[i] -= s["lr"] * (m[i] / (1 - s["beta1"] ** t) / h + s["weight_decay"] * x[i])
    print(json.dumps({"param": x}), flush=True)
