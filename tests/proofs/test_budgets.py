"""Each budget of the envelope, set to zero in turn, must break the proof of its own primitive.

A copy of the oracle is compiled once, with a switch on every budget.
"""

import re
import shutil
import subprocess

import pytest
from planting import places_of
from traced_copy import Copy

# For each file of oracle/envelope/: a budget's name, its text with the budget in [[ ]], and the
# lemma that needs it. A name that starts with a field of budgets.h accounts for that field.
BUDGETS = {
    "budgets.cpp": {
        "flushed_below": ("flushed_below([[flush_threshold(arithmetic)]])", "reload_inside"),
        "one_rounding": ("one_rounding(widened({1, 1}, [[1]],", "square_inside"),
        "root": ("root(widened({1, 1}, [[arithmetic.root_roundings]],", "root_inside"),
        "norm, its additions": ("[[arithmetic.sum_depth]] + 2", "add_norm_inside"),
        "norm, its root": ("[[2 * arithmetic.root_roundings]] + 2", "add_norm_inside"),
        "norm, its squares": ("root_roundings + [[2]], u", "add_norm_inside"),
        "add": ("add(slack([[1]],", "add_inside"),
        "mix": ("mix(slack([[2]],", "mix_inside"),
        "sum_term": ("sum_term(slack([[4]],", "end_sum_inside"),
        "decay_term": ("decay_term(sum_term + slack([[4]],", "subtract_in"),
        "store_error": ("slack([[1]], on_the_way", "store_param_rounds_the_ends"),
        "load_error": ("+= slack([[2]], narrow_u", "narrow_reload_inside"),
        "load_underflow": ("= [[narrow.load_error]] * narrow.smallest", "narrow_reload_inside"),
    },
    "primitives-inl.h": {
        "tiny, below a sum": ("L::abs(a.lo) + L::set([[b_.tiny]])", "add_inside"),
        "tiny, above a sum": ("L::abs(a.hi) + L::set([[b_.tiny]])", "add_inside"),
        "tiny, in a mixed sum": ("size + L::set([[2 * b_.tiny]])", "mix_inside"),
        "tiny, in a square": ("padded(result, L::set([[2 * b_.tiny]])", "square_inside"),
        "tiny, in an average": ("fresh + L::set([[4 * b_.tiny]])", "ema_inside"),
        "tiny, in the parameter": ("sum.magnitude + L::set([[4 * b_.tiny]])", "end_sum_inside"),
        "tiny, in a power": ("b_.u, [[b_.tiny]])", "power_inside"),
        "u, in a power": ("gamma, [[b_.u]],", "power_inside"),
    },
    "scalar_envelope.cpp": {
        "a power's logarithm": ("(1 + [[std::abs(y)]])", "power_inside"),
        "a setting": ("b = widened(b, [[1]], u_, 2);", "setting_in"),
        "a setting's flush": ("if (b.lo < [[tiny_]]) b =", "setting_in"),
        "a count": ("widened({count, count}, [[1]],", "count_in"),
        "a scalar's underflow": ("underflow = s.operations * [[tiny_]]", "plus_in"),
        "a scalar's sum": ("x.hi + y.hi}, [[1]],", "plus_in"),
        "a complement": ("1 - x.lo}, [[s.wide ? 2 : 1]],", "complement_in"),
        "a scalar's product": ("a.hi * b.hi}, [[1]],", "times_in"),
        "a reciprocal": ("[[division_roundings_ - 1]]", "over_in"),
        "a scalar's root": ("std::sqrt(x.hi)}, [[root_roundings_]],", "root_in"),
        "a running product": ("widened(beta.wide.value_or(beta), [[1]],", "correction_in"),
        "beta^t": ("std::pow(base.hi, count)}, [[4]],", "correction_in"),
        "beta^t, absolutely": ("absolute = slack([[beta.wide ? 2 : 1]],", "correction_in"),
        "1 - beta^t": ("power.lo + absolute}, [[1]],", "correction_in"),
        "a moved root": ("[[root_roundings_ + division_roundings_ / 2]]", "cancelling_in"),
        "a moved root's growth": ("std::max(1.0, [[1 / factor.lo]])", "cancelling_in"),
        "an addend": ("widened(finished(s), [[1]],", "addend_in"),
        "an addend's flush": ("folded.lo >= [[2 * tiny_]]", "addend_in"),
        "a weight's beta": ("off = ([[(b.hi - b.lo) / 2]] + slack(1, u_,", "weight_in"),
        "a weight's complement": ("slack([[1]], u_, 0) * rest", "weight_in"),
        "a weight's error, rounded": ("(1 + slack([[3]], element_u_, 0))", "weight_in"),
        "an average's old term": ("off + slack([[2]], element_u_, 6)", "weight_in"),
        "an average's new term": ("off + slack([[3]], element_u_, 6)", "weight_in"),
        "an average's sum, old": ("[[last * middle]]", "weight_in"),
        "an average's sum, new": ("[[last * rest]]", "weight_in"),
        "a product's underflow": ("roundings + 1) * [[tiny_]]", "factor_multiplies"),
        # The family has no sum that is scaled after it is formed, so only a ratio needs this one.
        "a flush before scaling": ("(s.operations + roundings + [[1]])", "ratio_factor_divides"),
        "a product": ("ready(s, [[1]])", "factor_multiplies"),
        "a division": ("ready(s, [[division_roundings_]] + (", "ratio_factor_divides"),
        "a ratio's product": ("(s.is_one() ? 0 : [[1]])", "ratio_factor_divides"),
    },
}
LISTED = {name: (file, *rest) for file, own in BUDGETS.items() for name, rest in own.items()}

NOT_LISTED = {
    "arithmetic": "the profile that the budgets come from",
    "stores_plainly": "chooses between vectors and single lanes",
    "limit": "a guard: at zero the oracle only gives up more",
    "largest": "likewise",
    "own": "the oracle's own doubles, which the proofs take as exact",
    "param": "a Storage, whose fields are checked too",
    "grad": "likewise",
    "state": "likewise",
    "narrower": "describes the format",
    "rounder": "likewise",
    "smallest_normal": "likewise",
    "spacing": "likewise",
    "rounding": "likewise",
    "master_error": "master copies are not traced",
    "kahan_error": "Kahan sums are not traced",
    "hidden_underflow": "only for those two",
}

# A budget is multiplied by zero, so that its term keeps the shape that the proofs expect.
SWITCH = """#include <cstdlib>
#include <fstream>
#define BUDGET(k, b) (::atoi(::getenv("ZEROED")) == (k) ? 0 * Real(b) : Real(b))
"""
# The rest of the tracer takes seconds, so this runs in the place of main.
ONLY_THE_ENVELOPE = """
static const int traced = [] {
  std::ofstream("Envelope.v") << truestep::tracer::trace_envelope();
  std::ofstream("Stores.v") << truestep::tracer::trace_stores();
  std::_Exit(0);
  return 0;
}();
"""


def span_of(marked, text):
    """Where the part in [[ ]] stands."""
    before, budget, after = re.split(r"\[\[|\]\]", marked)
    (place,) = places_of(before + budget + after, text)
    start = places_of(before, place[0])[0].end()
    own = places_of(budget, place[0][start:])[0]
    return place.start() + start + own.start(), place.start() + start + own.end()


def with_switches(file, text):
    spans = [(span_of(marked, text), name) for name, (marked, _) in BUDGETS[file].items()]
    for (start, end), name in sorted(spans, reverse=True):
        text = f"{text[:start]}BUDGET({list(LISTED).index(name)}, {text[start:end]}){text[end:]}"
    return text


def file_of(root, lemma):
    coq = root / "proofs-notes/coq"
    files = [*coq.glob("Envelope/*.v"), *coq.glob("Stores/*.v")]
    (file,) = [f for f in files if re.search(rf"^Lemma {lemma}\b", f.read_text(), re.MULTILINE)]
    return file.relative_to(coq)


class Switched:
    """The tracer with its switches, and a copy of the compiled proofs."""

    def __init__(self, root, folder):
        self.root, self.folder = root, folder
        copy = Copy(root, folder)
        for file in BUDGETS:
            path = copy.source / "oracle/envelope" / file
            path.write_text(with_switches(file, path.read_text()))
        source = copy.source / "proofs-notes/tracer/envelope.cpp"
        source.write_text(SWITCH + source.read_text() + ONLY_THE_ENVELOPE)
        self.tracer = copy.tracer_with("envelope.cpp")
        self.traced, self.proofs = folder / "traced", folder / "proofs"
        shutil.copytree(root / "build/dev/proofs-notes/traced", self.traced)
        shutil.copytree(root / "build/proofs", self.proofs, symlinks=True)
        (self.proofs / "traced.txt").write_text(f"{self.traced}\n")

    def trace(self, zeroed):
        """Whether the terms then differ from the build's."""
        subprocess.run([self.tracer], cwd=self.folder, env={"ZEROED": str(zeroed)}, check=True)
        differ = False
        for name in "Envelope.v", "Stores.v":
            original = (self.root / "build/dev/proofs-notes/traced" / name).read_text()
            text = original[: original.index("Open Scope")] + (self.folder / name).read_text()
            differ |= text != original
            if text != (self.traced / name).read_text():
                (self.traced / name).write_text(text)
        return differ

    def broken_on_the_way_to(self, lemma):
        """The first lemma of its file that Coq refuses, if any. Other files' proofs are skipped."""
        target = file_of(self.root, lemma).with_suffix(".vok")
        command = self.root / "proofs-notes/build-proofs", self.traced, self.proofs, target
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode == 0:
            return None
        error = re.search(r'File "\./(\S+)", line (\d+)', result.stderr)
        assert error, result.stderr
        lines = (self.proofs / error[1]).read_text().splitlines()[: int(error[2])]
        return re.findall(r"^Lemma (\w+)", "\n".join(lines), re.MULTILINE)[-1]


@pytest.fixture(scope="module")
def switched(root, tmp_path_factory):
    return Switched(root, tmp_path_factory.mktemp("budgets"))


def test_every_field_is_listed_or_has_a_reason(root):
    header = (root / "oracle/envelope/budgets.h").read_text()
    declarations = re.findall(r"^  [\w<>]+ ([\w, ]+)(?: = .*?)?;", header, re.MULTILINE)
    fields = {name for names in declarations for name in names.split(", ")}
    listed = fields & {name.split(",")[0] for name in LISTED}
    assert fields - listed == set(NOT_LISTED)


@pytest.mark.parametrize("file", BUDGETS)
def test_every_budget_and_its_lemma_can_still_be_found(root, file):
    with_switches(file, (root / "oracle/envelope" / file).read_text())
    for _, lemma in BUDGETS[file].values():
        file_of(root, lemma)


@pytest.mark.long
@pytest.mark.bulk
def test_the_switches_alone_change_no_term(switched):
    assert not switched.trace(zeroed=-1)


@pytest.mark.long
@pytest.mark.bulk
@pytest.mark.parametrize("name", LISTED)
def test_a_budget_of_zero_breaks_its_lemma(switched, name):
    *_, lemma = LISTED[name]
    assert switched.trace(zeroed=list(LISTED).index(name))
    assert switched.broken_on_the_way_to(lemma) == lemma
