"""The bugs of docs/kernel-guide.md, as edits to the examples that it explains."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
GUIDE = (ROOT / "docs/kernel-guide.md").read_text()
EXAMPLES = {"Triton": ROOT / "examples/triton_adamw.py", "CUDA": ROOT / "examples/cuda/adamw.cu"}

_COUNT = 't = state["step"] = state.get("step", 0) + 1'
_BLOCKS = "(size + kThreads - 1) / kThreads"
EDITS = {
    "Triton": [
        {"(tl.sqrt(v / c2) + eps)": "((tl.sqrt(v) + eps) / tl.sqrt(c2))"},
        {"m = beta1": "g += weight_decay * x\n    m = beta1", " * (1 - lr * weight_decay)": ""},
        {"tl.store(exp_avg_sq + i, v, inside)": ""},
        {"param + i, x, inside": "param + i, x", "BLOCK = 1024": "BLOCK = 512"},
        {"triton.cdiv(param.numel(), BLOCK)": "max(1, param.numel() // BLOCK)"},
        {"not all(array.is_contiguous() for array in arrays)": "False"},
        {'group["lr"]': 'self.defaults["lr"]'},
        {_COUNT: 't = self.t = getattr(self, "t", 0) + 1'},
    ],
    "CUDA": [
        {"(tensor.step)": "(tensor.step + 1)"},
        {"i >= size": "i > size"},
        {"i >= size": "i >= size / 4 * 4"},
        {_BLOCKS: f"std::fmin({_BLOCKS}, 1024)"},
    ],
}


def bugs_in(kernel):
    """The edits, the family and the cause for each of that kernel's rows in the guide's table."""
    rows = re.findall(rf"(?m)^\| .* \| {kernel} \| `(\w+)` \| `(.*)` \|$", GUIDE)
    return [(edits, *row) for edits, row in zip(EDITS[kernel], rows, strict=True)]


def edited(kernel, edits):
    source = EXAMPLES[kernel].read_text()
    for old, new in edits.items():
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source


def is_part_of(kernel, excerpt):
    def unindented(text):
        return re.sub(r"(?m)^ +", "", text)

    return unindented(excerpt) in unindented(EXAMPLES[kernel].read_text())


def build_command(compiler):
    """The guide's, which writes mine.so."""
    return re.search(rf"(?m)^{re.escape(compiler)} .*", GUIDE)[0].split()
