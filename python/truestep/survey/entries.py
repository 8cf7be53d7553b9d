"""The optimizers that the survey knows, and the rule that each library claims for them."""

from dataclasses import dataclass, field
from typing import Any

from _truestep import core

# 16-bit arithmetic: every operation rounds, but the scalars are formed wider; or they round too.
_EACH_OPERATION = "compute={dtype} scalars=float32"
_SCALARS_TOO = "compute={dtype}"
_FLOAT32 = "compute=float32"
_DEFAULT_PATH = {"foreach": None}  # on a CPU that is the loop, which has a row already

DTYPES = ("float32", "float64", "bfloat16", "float16")
_WIDE, _NO_FLOAT64 = DTYPES[:2], (DTYPES[0], *DTYPES[2:])

ON_PYPI = {"optimi": "torch-optimi"}
#: Without this it cannot step on a CPU.
OPTIONS: dict[str, dict[str, Any]] = {"optimi.stableadamw": {"triton": False}}
_WORDS = {"timm.sgdw": "momentum=0.9", "timm.sgdp": "momentum=0.9", "optimi.sgd": "momentum=0.9"}
# These keep some numbers in float32, whatever the weights are.
_FLOAT32_SCALARS = """
torch.nadam torch.asgd optax.adafactor optax.madgrad optax.schedule_free_sgd
optax.schedule_free_adamw timm.laprop
"""


@dataclass(frozen=True)
class Entry:
    library: str  # its name on PyPI
    path: str  # module:attribute
    rule: str
    profile: str = ""  # in bfloat16 and float16; without one, those are not probed
    options: dict[str, Any] = field(default_factory=dict)
    needs_a_gpu: bool = False

    def runs_on(self, gpu: bool) -> bool:
        return self.library != "mlx" and bool(self.profile) if gpu else not self.needs_a_gpu

    @property
    def dtypes(self) -> tuple[str, ...]:
        if self.library in ("mlx", "bitsandbytes", "torchao"):
            return _NO_FLOAT64 if self.profile else DTYPES[:1]
        return DTYPES if self.profile else _WIDE

    @property
    def float64_profile(self) -> str:
        is_narrow = self.name == "optax_job" or self.rule in _FLOAT32_SCALARS.split()
        return "scalars=float32" if is_narrow else ""

    def rule_in(self, dtype: str) -> str:
        profiles = {"float32": "", "float64": self.float64_profile}
        return f"{self.rule} {profiles.get(dtype, self.profile.format(dtype=dtype))}".strip()

    @property
    def name(self) -> str:
        paths = [key for key, value in self.options.items() if value is True]
        if self.options == _DEFAULT_PATH:
            paths = ["default"]
        return " ".join([self.path.partition(":")[2], *paths])


def _torch() -> list[Entry]:
    rules = {
        "SGD": "torch.sgd momentum=0.9",
        "Adagrad": "torch.adagrad",
        "RMSprop": "torch.rmsprop",
        "Adam": "torch.adam",
        "AdamW": "torch.adamw",
        "Adafactor": "torch.adafactor",
    }
    entries = []
    for name, rule in rules.items():
        path = f"torch.optim:{name}"
        entries += [
            Entry("torch", path, rule, _EACH_OPERATION, {"foreach": on}) for on in (False, True)
        ]
        if name not in ("RMSprop", "Adafactor"):
            profile = _EACH_OPERATION if name == "Adagrad" else _FLOAT32
            entries.append(Entry("torch", path, rule, profile, {"fused": True}))
        entries.append(Entry("torch", path, rule, _EACH_OPERATION, _DEFAULT_PATH, needs_a_gpu=True))
        if name in ("RMSprop", "Adam", "AdamW"):
            options = {"capturable": True}
            entries.append(Entry("torch", path, rule, _EACH_OPERATION, options, needs_a_gpu=True))
    return entries


def _family(library: str, module: str, profile: str, rules: dict[str, str]) -> list[Entry]:
    return [Entry(library, f"{module}:{name}", rule, profile) for name, rule in rules.items()]


def _own_dialects(library: str, module: str, profile: str, names: str) -> list[Entry]:
    """Plain SGD has little to get wrong, so it is given momentum."""
    rules = {name: f"{library}.{name.lower()}" for name in names.split()}
    rules = {k: rule + " momentum=0.9" * (".sgd" in rule) for k, rule in rules.items()}
    return _family(library, module, profile, rules)


def _of_the_library() -> list[Entry]:
    """Each formula names the class that it is of."""
    entries = []
    for dialect in core.dialects():
        package = dialect.name.partition(".")[0]
        if dialect.source.startswith(f"{package}."):
            entries.append(
                Entry(
                    ON_PYPI.get(package, package),
                    ":".join(dialect.source.rsplit(".", 1)),
                    f"{dialect.name} {_WORDS.get(dialect.name, '')}".strip(),
                    _EACH_OPERATION if dialect.name in ("timm.adamwlegacy", "timm.lion") else "",
                    options=OPTIONS.get(dialect.name, {}),
                )
            )
    return entries


_JOB = "lr=1e-3 weight_decay=0.1 clip_global_norm=1 warmup_steps=10 total_steps=50"
_ALL = [
    *_torch(),
    *_own_dialects(
        "optax", "optax", _SCALARS_TOO, "sgd adagrad rmsprop adam adamw amsgrad lion adafactor"
    ),
    *_own_dialects(
        "keras", "keras.optimizers", _SCALARS_TOO, "SGD Adagrad RMSprop Adam AdamW Lion Adafactor"
    ),
    *_family(
        "timm",
        "timm.optim",
        _EACH_OPERATION,
        {"RMSpropTF": "timm.rmsproptf momentum=0.9"},
    ),
    Entry(
        "transformers",
        "transformers:Adafactor",
        "transformers.adafactor relative_step=false",
        _FLOAT32,
    ),
    *_family(
        "bitsandbytes",
        "bitsandbytes.optim",
        _FLOAT32 + " state=float32",
        {
            "SGD": "bitsandbytes.sgd momentum=0.9",
            "Adagrad": "bitsandbytes.adagrad",
            "RMSprop": "bitsandbytes.rmsprop",
            "AdamW": "bitsandbytes.adamw axis.decay=pre",
            "Lion": "bitsandbytes.lion",
        },
    ),
    *_own_dialects(
        "bitsandbytes",
        "bitsandbytes.optim",
        _FLOAT32,
        "SGD8bit Adagrad8bit RMSprop8bit Adam8bit AdamW8bit Lion8bit",
    ),
    *_own_dialects(
        "torchao",
        "torchao.optim",
        _FLOAT32,
        "Adam8bit AdamW8bit Adam4bit AdamW4bit AdamFp8 AdamWFp8",
    ),
    Entry("lion-pytorch", "lion_pytorch:Lion", "keras.lion weight_decay=0.01", _EACH_OPERATION),
    *_own_dialects("mlx", "mlx.optimizers", _SCALARS_TOO, "SGD Adagrad RMSprop Adam AdamW Lion"),
    *_of_the_library(),
    Entry("optax", "optax:nadam", "optax.nadam"),
    Entry("optax", "optax:nadamw", "optax.nadamw"),
    Entry("optax", "truestep.survey.jobs:optax_job", f"optax.adamw {_JOB} decay_min_rank=2"),
    Entry("keras", "truestep.survey.jobs:keras_job", f"keras.adamw {_JOB}"),
]
LIBRARIES = list(dict.fromkeys(entry.library for entry in _ALL))
ENTRIES = sorted(_ALL, key=lambda entry: LIBRARIES.index(entry.library))
