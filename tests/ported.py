"""Runs the code that `diff` writes in its real library, and has truestep judge the run."""

import importlib
import inspect
import operator

import numpy as np
import truestep
from _truestep import core

STEPS = 9
SCHEDULES = [
    "warmup_steps=3",
    "warmup_steps=3 start_lr=0.003 total_steps=7",
    "warmup_steps=3 total_steps=7 end_lr=0.002",
    "warmup_steps=2 total_steps=7 lr_curve=linear",
    "total_steps=7",
    "total_steps=7 end_lr=0.002",
    "total_steps=7 end_lr=0.002 lr_curve=linear",
    "lr_factor=0.5 milestones=2,7",
    "lr_factor=0.1 milestones=5 warmup_steps=2",
    "lr_factor=0.7 lr_period=2",
    "lr_factor=0.7 lr_period=2 warmup_steps=3",
    "lr_factor=0.7 lr_period=2 staircase=true",
    "lr_factor=0.7 lr_period=2 staircase=true warmup_steps=3 start_lr=0.003",
    "schedule=inverse",
    "schedule=inverse-sqrt",
    "schedule=fixed-horizon horizon=9",
]
CLIPPING = ["clip_value=0.5", "clip_norm=2", "clip_global_norm=2"]
JOB = "warmup_steps=3 start_lr=0.003 total_steps=7 clip_global_norm=2"
# Their rules state the releases that tests/libraries installs.
OF_LATER_RELEASES = ["optax.yogi", "timm.mars"]
# In the releases that tests/frameworks installs.
_WITHOUT_AN_ARGUMENT = {
    "optax.adafactor": ["min_scale"],
    "optax.adabelief": ["weight_decay"],
    "timm.nvnovograd": ["decoupled_decay", "corrected_weight_decay"],
}


def rules_of(*libraries):
    return [name for name in core.constructors() if name.partition(".")[0] in libraries]


def loud_rules(name):
    """The rule with all its numbers off their defaults; and with each option changed too."""
    rule, words = core.Rule(name), {"lr": 0.02}
    for key, value in rule.settings.items():
        if key != "lr" and 0 <= value < 1:
            usual = {"weight_decay": 0.3, "momentum": 0.6}.get(key, 0)
            words[key] = float(f"{0.75 * value:.6g}") if value else usual
    words |= {"d0": 0.05} if "d0" in words else {}  # the default's steps are lost in float32
    left_out = _WITHOUT_AN_ARGUMENT.get(name, ())
    loud = " ".join([name, *(f"{key}={x}" for key, x in words.items() if key not in left_out)])
    return [
        loud,
        *(f"{loud} {key}={not on}" for key, on in rule.options.items() if key not in left_out),
    ]


def _torch_steps(space, xs):
    import torch

    params = [torch.nn.Parameter(torch.tensor(x)) for x in xs]
    grads = yield {"params": iter(params), "groups": [[x] for x in params]}
    optimizer = space["optimizer"]
    closure = inspect.signature(optimizer.step).parameters.get("closure")
    while True:
        for param, grad in zip(params, grads, strict=True):
            param.grad = torch.tensor(grad)
            if isinstance(optimizer, torch.optim.SparseAdam):
                param.grad = param.grad.to_sparse(1)
        with torch.compiler.set_stance("force_eager"):
            if closure is not None and closure.default is closure.empty:
                optimizer.step(lambda: None)
            else:
                space.get("optimizer_step", optimizer.step)()
        grads = yield [x.detach().numpy() for x in params]


def _optax_steps(space, xs):
    import jax
    import optax

    grads = yield {"labels": list(range(len(xs)))}
    xs = jax.device_put(xs)
    state = space["optimizer"].init(xs)
    while True:
        updates, state = space["optimizer"].update(jax.device_put(grads), state, xs)
        xs = optax.apply_updates(xs, updates)
        grads = yield xs


def _keras_steps(space, xs):
    import keras

    keras.config.set_floatx("float32")
    params = [keras.Variable(x, name=f"x{k}") for k, x in enumerate(xs)]
    grads = yield {"params": params}
    while True:
        space["optimizer"].apply([keras.ops.convert_to_tensor(g) for g in grads], params)
        grads = yield [x.numpy() for x in params]


def _sklearn_steps(space, xs):
    grads = yield {"params": xs}
    while True:
        space["optimizer"].update_params(xs, grads)
        grads = yield xs


def _mlx_steps(space, xs):
    import mlx.core as mx

    grads = yield {}
    params = {str(k): mx.array(x) for k, x in enumerate(xs)}
    while True:
        named = {str(k): mx.array(g) for k, g in enumerate(grads)}
        params = space["optimizer"].apply_gradients(named, params)
        grads = yield [*params.values()]


def _tinygrad_steps(space, xs):
    from tinygrad import Context, Tensor

    params = [Tensor(x, device="CPU") for x in xs]
    grads = yield {"params": params}
    while True:
        for param, grad in zip(params, grads, strict=True):
            param.grad = Tensor(grad, device="CPU")
        with Context(TRAINING=1):
            space["optimizer"].step()
        grads = yield [x.numpy() for x in params]


def _paddle_steps(space, xs):
    import paddle

    params = [paddle.create_parameter(x.shape, "float32") for x in xs]
    for param, x in zip(params, xs, strict=True):
        param.set_value(x)
    grads = yield {"params": params}
    while True:
        for param, grad in zip(params, grads, strict=True):
            param.grad = paddle.to_tensor(grad)
        space["optimizer"].step()
        grads = yield [x.numpy() for x in params]


def _tf_steps(space, xs):
    import tensorflow as tf

    params = [tf.Variable(x) for x in xs]
    grads = yield {}
    while True:
        space["optimizer"].apply_gradients(zip(map(tf.constant, grads), params, strict=True))
        grads = yield [x.numpy() for x in params]


def trace_of(setup, name, shapes=((6, 5), (7,))):
    """A run of the script, in which nothing but the parameters is defined beforehand."""
    random, space = np.random.default_rng(0), {}
    shapes = shapes[:1] if name == "torch.muon" else shapes
    xs = [random.normal(size=shape).astype("float32") for shape in shapes]
    trace = {str(k): {"param": [x.copy()], "grad": []} for k, x in enumerate(xs)}
    steps = globals().get(f"_{name.partition('.')[0]}_steps", _torch_steps)(space, xs)
    space |= next(steps)
    exec(setup, space)
    for t in range(STEPS):
        grads = [(random.normal(size=x.shape) / 4 ** (t % 3)).astype("float32") for x in xs]
        results = steps.send([g.copy() for g in grads])
        for own, grad, x in zip(trace.values(), grads, results, strict=True):
            own["grad"].append(grad)
            own["param"].append(np.asarray(x).astype("float32"))
    return trace


def judged(trace, rule):
    return truestep.check(trace, rule, evidence=False)


def assert_ports(first, second):
    """Against A if the agreement is exact, and else against the printed B."""
    found = truestep.diff(first, second)
    assert found.code, found
    trace = trace_of(found.setup, found.rule.split()[0])
    report = judged(trace, found.data["a"] if found.agreement == "exact" else found.rule)
    if found.rule.split()[0].endswith(".muon"):  # a trace cannot confirm an orthogonalisation
        assert report.verdict != "fail", f"{found}\n{report}"
        return found, trace
    assert report, f"{found}\n{report}"
    return found, trace


def assert_code_runs(name):
    """Where there is no code for an option or a job, diff must give a reason."""
    loud, *others = loud_rules(name)
    assert_ports(loud, loud)
    mask = " decay_min_rank=2" if "weight_decay" in core.Rule(name).settings else ""
    has_no_room = "warmup_steps" in core.Rule(name).settings or name in ("keras.muon", "optax.muon")
    job = "" if has_no_room else JOB
    for rule in [*others, f"{loud} {job}", loud + mask]:
        if not truestep.diff(rule, rule).why_no_code:
            assert_ports(rule, rule)


def assert_signature_is_the_librarys(name):
    """A call with the library's own defaults, in their order, is the rule at its defaults."""
    path = core.constructors()[name]
    module, _, own = path.rpartition(".")
    maker = operator.attrgetter(own)(importlib.import_module(module))
    given, by_name = {}, {}
    for key, one in inspect.signature(maker).parameters.items():
        text = repr(one.default)
        if key in ("params", "model_params"):
            text = "params"
        elif key in ("lr", "learning_rate", "learning_rate_init"):
            text = "0.02"
        elif one.default is one.empty:
            text = "0" if key == "momentum" else "<"
        if "<" not in text:
            by_name[key] = text
            given[key] = text if len(given) < 6 and one.kind == one.POSITIONAL_OR_KEYWORD else None
        elif one.kind == one.POSITIONAL_OR_KEYWORD:
            given |= dict.fromkeys(range(6))  # those after it go by name
    arguments = [given.get(key) or f"{key}={text}" for key, text in by_name.items()]
    read = core.Rule(f"{path}({', '.join(arguments)})")
    usual = core.Rule(f"{name} lr=0.02")
    assert (read.settings, read.options) == (usual.settings, usual.options)
