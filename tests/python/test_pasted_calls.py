"""Python calls as rule strings, and diff's code read back."""

import pytest
import truestep as ts
from _truestep import core
from ported import CLIPPING, SCHEDULES, loud_rules

ADAMW = "torch.adamw lr=3e-4 beta2=0.95"
GROUPS = """torch.optim.AdamW([
    {"params": [p for p in model.parameters() if p.dim() >= 2], "weight_decay": 0.1},
    {"params": [p for p in model.parameters() if p.dim() < 2], "weight_decay": 0.0},
])"""


def meaning(text):
    rule = core.Rule(text)
    choices = {word for word in rule.words.split() if word.split("=")[0] not in rule.settings}
    settings = rule.settings | ({"lr": None} if rule.options.get("relative_step") else {})
    return rule.dialect.name, settings, rule.options, choices


@pytest.mark.parametrize(
    ("pasted", "meant"),
    [
        ("torch.optim.AdamW(model.parameters(), lr=3e-4, betas=(0.9, 0.95))", ADAMW),
        ('model.compile(optimizer=keras.optimizers.Adam(2e-3), loss="mse")', "keras.adam lr=2e-3"),
        ("model.compile(keras.optimizers.SGD(lr=0.5, decay=0.0), 'mse')", "keras.sgd lr=0.5"),
        ("keras.optimizers.Adam(lr=0.5, epsilon=None, decay=0.0)", "keras.adam lr=0.5"),
        (
            "keras.optimizers.SGD(keras.optimizers.schedules.PolynomialDecay(0.5, 40))",
            "keras.sgd lr=0.5 total_steps=40 end_lr=1e-4 lr_curve=linear",
        ),
        ("state = TrainState.create(params=p, tx=optax.sgd(0.5))", "optax.sgd lr=0.5"),
        ("self.opt: Optimizer = optim.AdamW(params, 3e-4, [.9, .95], fused=use_fused)", ADAMW),
        ("return torch.optim.AdamW(lr=3e-4, params=f(a, ')'), betas=(0.9, 0.95,),);", ADAMW),
        (
            "import torch\r\n\r\noptimizer = torch.optim.AdamW(  # it's {tuned} (twice\r\n"
            "    filter(lambda p: p.requires_grad, model.parameters()),\r\n"
            "    lr = 3e\u22124,  # lr=1\r\n    betas=(0.9,\r\n 0.95), foreach=None,\r\n)  # done",
            ADAMW,
        ),
        ("\u201ctorch.optim.AdamW(ps, 3e-4, (0.9, 0.95))\u201d", ADAMW),
        ("optim.AdamW([{'params': a, 'lr': 3e-4}, dict(params=b)], 0.0003, (0.9, 0.95))", ADAMW),
        (GROUPS, "torch.adamw weight_decay=0.1 decay_min_rank=2"),
        (
            "torch.optim.SGD(ps, 0.1, 0.9) warmup_steps=1_000",
            "torch.sgd lr=0.1 momentum=0.9 warmup_steps=1000",
        ),
        (
            "torch.optim.Muon(ps, adjust_lr_fn=\u2018match_rms_adamw\u2019)",
            "torch.muon match_rms_adamw=true",
        ),
        (
            "optax.adamw(3e-4, b1=0.8, mu_dtype=jnp.bfloat16)",
            "optax.adamw lr=3e-4 beta1=0.8 state.m=bfloat16",
        ),
        (
            "optax.chain(optax.clip_by_global_norm(1.0), optax.adam(optax."
            "warmup_cosine_decay_schedule(0, 1e-3, decay_steps=10_000, warmup_steps=50)))",
            "optax.adam lr=1e-3 clip_global_norm=1 warmup_steps=50 total_steps=10000",
        ),
        ("optax.sgd(optax.linear_schedule(0, 0.1, 5))", "optax.sgd lr=0.1 warmup_steps=5"),
        (
            "tf.keras.optimizers.AdamW(3e-4, 0.1, name='a#b', clipnorm=None)",
            "keras.adamw lr=3e-4 weight_decay=0.1",
        ),
        ("tf.optimizers.Adam(use_ema=False)", "keras.adam"),
        ("timm.optim.Adafactor(ps)", "timm.adafactor relative_step=true"),
        ("bnb.optim.PagedAdamW8bit(ps, lr=1e-4)", "bitsandbytes.adamw8bit lr=1e-4"),
        (
            "paper.gd(lr=0.1 set=box(0,1)) schedule=inverse",
            "paper.gd lr=0.1 set=box(0,1) schedule=inverse",
        ),
    ],
)
def test_a_pasted_call_is_its_rule(pasted, meant):
    assert meaning(pasted) == meaning(meant)


@pytest.mark.parametrize(
    ("pasted", "named"),
    [
        ("torch.optim.AdamW(ps, lr=args.lr)", "lr=args.lr"),
        ("torch.optim.AdamW(ps, LR)", "lr=LR"),
        ("torch.optim.AdamW(ps, betas=(0.9, b2))", "betas=(0.9, b2)"),
        ("torch.optim.AdamW(ps, lr=1e-3 * 4)", "lr=1e-3 * 4"),
        ("torch.optim.AdamW(ps, **config)", "**config"),
        ("torch.optim.AdamW(3e-4)", "lr=3e-4"),
        ("torch.optim.AdamW(ps, 1, lr=2)", "lr=2"),
        ("torch.optim.AdamW(ps, wieght_decay=0)", "wieght_decay"),
        ("torch.optim.AdamW(optim_groups, lr=1)", "optim_groups"),
        ("torch.optim.SGD([{'params': a, 'lr': 0.1}, {'params': b}], lr=0.2)", "'lr'"),
        (GROUPS.replace("< 2", "< 1"), "'weight_decay'"),
        ("opt = optim.Adam(ps)\nscheduler = StepLR(opt, 3)", "StepLR"),
        ("AdamW(ps, lr=1e-3)", "keras.optimizers.AdamW"),
        ("keras.optimizers.Adam(use_ema=True)", "use_ema=True"),
        ("tf.keras.optimizers.legacy.Adam()", "legacy"),
        ("tf.keras.optimizers.RMSprop(lr=1e-4)", "'torch.rmsprop alpha=0.9 eps=1e-7'"),
        ("tf.keras.optimizers.legacy.Adagrad(0.1)", "'tf.adagradv2'"),
        ("optimizers.Nadam(0.1, schedule_decay=0.004)", "'torch.nadam eps=1e-7'"),
        ("torch.optim.SGD(ps, 0.1) step_size=30", "falls in steps"),
        ("optax.sgd(optax.piecewise_constant_schedule(1, {3: 0.1, 6: 0.2}))", "can be read"),
        ("keras.optimizers.SGD(PiecewiseConstantDecay([3, 6], [1, 0.1, 0.02]))", "can be read"),
        ("tf.keras.optimizers.SGD(lr=0.01, decay=1e-6)", "decay=1e-6"),
        ('model.compile(optimizer="adam")', "keras.optimizers.Adam()"),
        ("optax.adamw(schedule)", "learning_rate=schedule"),
        ("optax.adamw(1e-3, mask=no_bias)", "mask=no_bias"),
        ("optax.adam(optax.cosine_decay_schedule(1, 9, exponent=2))", "cosine_decay_schedule"),
        ("optax.chain(optax.adam(1e-3), optax.clip(1))", "optax.adam(1e-3)"),
        ("optax.adam(1e-3", "optax.adam"),
    ],
)
def test_what_cannot_be_read_is_named(pasted, named):
    with pytest.raises(ts.InputError) as error:
        core.Rule(pasted)
    assert named in str(error.value)


@pytest.mark.sliced
@pytest.mark.parametrize("name", core.constructors())
def test_code_reads_back_as_its_rule(name):
    rule = loud_rules(name)[0]
    found = ts.diff(rule, rule)
    assert meaning(found.code) == meaning(found.rule)


@pytest.mark.parametrize("name", ["optax.adamw", "keras.adamw", "torch.adamw"])
@pytest.mark.parametrize("words", [*SCHEDULES, *CLIPPING, "decay_min_rank=2"])
def test_code_reads_back_with_all_that_an_expression_can_hold(name, words):
    rule = f"{name} lr=0.02"
    found = ts.diff(f"{rule} {words}", name)
    is_held = name == "optax.adamw" or (name == "torch.adamw") == ("rank" in words)
    assert meaning(found.code) == meaning(f"{rule} {words}" if is_held else rule)
    compile(found.setup, "setup", "exec")


@pytest.mark.parametrize(
    ("rule", "named"),
    [
        ("burn.adam lr=1", "burn.adam"),
        ("torch.adam set=ball(1)", "set="),
        ("torch.adam beta1_schedule=inverse", "beta1_schedule"),
        ("torch.sgd lazy=true", "lazy"),
        ("torch.sgd nesterov=true momentum=0.5 dampening=0.5", "nesterov"),
        ("optax.adafactor min_scale=0.5", "min_scale"),
        ("keras.adam clip_value=1 clip_norm=1", "clipping"),
        ("mlx.adam lr=1 warmup_steps=5", "schedules"),
    ],
)
def test_no_code_is_given_for_what_a_constructor_cannot_say(rule, named):
    found = ts.diff(rule, rule)
    assert (found.code, found.setup) == (None, None)
    assert named in found.why_no_code
