"""The parts of studies/adamix that decide what its report says."""

import math
from pathlib import Path

import adamix_data
import pytest
import torch
from adamix import costs, data, models, report, tuning
from adamix.folder import Folder, written_whole
from adamix.ranks import Ranks
from adamix.results import Point, Result, Run, Score
from adamix.rows import ROWS
from adamix.setups import SETUPS
from adamix.spread import difference
from adamix.study import Study
from adamix.training import Job, evaluate, lr_factor, take_gradient
from scipy import stats
from truestep import InputError

CPU = Ranks(torch.device("cpu"))
FASHION = SETUPS["fashion-mnist"]


def search(score, trials=6):
    tried = {}
    for _ in range(trials):
        octaves = tuning.next_trial(tried)
        assert octaves not in tried
        tried[octaves] = score(octaves)
    return tried


@pytest.mark.parametrize("peak", range(-3, 4))
def test_the_search_finds_a_peak_within_three_octaves_of_the_guess(peak):
    tried = search(lambda octaves: Score(90 - abs(octaves - peak), 1))
    assert tuning.best(tried) == peak
    assert tuning.is_bracketed(tried)


def test_the_search_goes_down_from_runs_that_diverge():
    tried = search(lambda octaves: Score(90 + octaves, 1) if octaves < -3 else None)
    assert tuning.best(tried) == -4


def result(*accuracies, diverged=False):
    curve = [Point(10 * step, step, accuracy) for step, accuracy in enumerate(accuracies, start=1)]
    score = None if diverged else Score(accuracies[-1], 1)
    return Result("rule", 1, "machine", curve, score, score)


@pytest.mark.parametrize(("slope", "mark"), [(0, False), (2, True)])
def test_a_search_that_ends_at_an_edge_is_marked(tmp_path, slope, mark):
    study = Study(Folder(tmp_path), ["sgd"], trials=4, seeds=1)
    with study.folder.claimed({}):
        while ready := study.ready():
            octaves = ready[0].octaves
            study.folder.finish(ready[0], result(50 - abs(octaves) + slope * octaves))
    assert study.final_runs("sgd") == [Run("sgd", 4 if mark else 0, seed=1)]
    assert ("(edge)" in report.results_section(study, [])) == mark


@pytest.mark.parametrize("shift", [0, 0.5, 1, 2, 4])
def test_a_difference_is_judged_as_the_paired_t_test_does(shift):
    first, second = [shift, shift + 5.25, shift + 10], [0, 5.5, 9.25]
    test = stats.ttest_rel(first, second)
    found, interval = difference(first, second), test.confidence_interval()
    assert found.exceeds_the_spread == (test.pvalue < 0.05)
    assert f"{found.mean + found.margin:.3f}" == f"{interval.high:.3f}"  # as the report prints it


@pytest.mark.parametrize(("first", "second"), [([9], [1]), ([9, 8], [2, 1])])
def test_without_a_spread_no_difference_exceeds_it(first, second):
    assert not difference(first, second).exceeds_the_spread


def test_a_failed_run_is_counted_not_averaged_away():
    accuracy, _, steps, _ = report.measures([80])
    good, other = [result(70, 80, 75, 90), result(70, 79, 81, 92)], [result(50), result(51)]
    assert accuracy.summary(good) == "91.00 ± 1.41"
    assert steps.summary(good) == "25 ± 7"
    assert accuracy.contrast(good, other).startswith("**+40.50 ± ")
    assert accuracy.contrast(good, good).startswith("+0.00 ± ")
    assert steps.summary([*good, result(50)]) == "1 of 3 never"
    assert accuracy.summary([*good, result(90, diverged=True)]) == "1 of 3 diverged"
    assert steps.contrast(good, [good[0], result(50)]) == "-"


@pytest.mark.parametrize("steps", [1, 2, 100])
def test_the_schedule_rises_to_one_then_falls_without_reaching_zero(steps):
    factors = [lr_factor(step, steps, 0.05) for step in range(1, steps + 1)]
    top = math.ceil(steps / 20)
    assert factors[:top] == [step / top for step in range(1, top + 1)]
    assert factors[top - 1 :] == sorted(set(factors[top - 1 :]), reverse=True)
    assert factors[-1] > 0


def test_each_row_runs_the_rule_that_it_names():
    def rule(row):
        optimizer = ROWS[row].optimizer([torch.zeros(1)], FASHION.recipe, 1, seed=0)
        return set(optimizer.rule(optimizer.param_groups[0]).split())

    assert rule("sgd") >= {"torch.sgd", "momentum=0.9"}
    assert rule("adam") >= {"torch.adam", "weight_decay=0.0"}
    assert rule("adamw") >= {"torch.adamw", "weight_decay=0.05"}
    for gamma in 0.0, 0.25, 0.5, 0.75, 1.0:
        assert rule(f"adamix-{gamma:g}") >= {"paper.adamix", f"gamma={gamma}"}
    assert rule("adamix-0.5-16") >= {"paper.adamix", "gamma=0.5", "rounding=stochastic"}


def test_l2_is_added_to_the_gradient():
    model, batch = models.small_resnet(10), FASHION.random_batch(2, 10, CPU.device)
    take_gradient(model, batch, 0)
    expected = [param.grad + param.detach() / 2 for param in model.parameters()]
    take_gradient(model, batch, 0.5)
    assert all(map(torch.equal, expected, (param.grad for param in model.parameters())))


def test_the_peak_counts_what_is_held_at_once():
    def work():
        kept = [torch.empty(1000), torch.empty(5000)]
        del kept[1]
        kept.append(torch.empty(2000))

    assert costs.peak_bytes(work, CPU.device) == 4 * 6000


def test_the_transformer_cannot_see_the_word_that_it_predicts():
    model = models.Transformer(classes=40, width=32, layers=1).eval()
    words = torch.arange(8)[None]
    changed = words.index_fill(1, torch.tensor([5]), 30)
    with torch.no_grad():
        before, after = model.features(words), model.features(changed)
    assert [torch.equal(*pair) for pair in zip(before, after, strict=True)] == [1] * 5 + [0] * 3


def test_wikitexts_targets_are_the_next_words(tmp_path):
    adamix_data.wikitext_103(tmp_path / "wikitext-103")
    inputs, targets = data.wikitext(tmp_path).train.tensors
    assert inputs.shape == (4, data.CONTEXT)
    assert torch.equal(inputs.flatten()[1:], targets.flatten()[:-1])


def test_kaggles_imagenet_reads_as_the_sorted_one(tmp_path):
    adamix_data.imagenet(tmp_path / "sorted")
    adamix_data.imagenet(inner := tmp_path / "ILSVRC/Data/CLS-LOC")
    lines = ["ImageId,PredictionString"]
    for index, image in enumerate(sorted(inner.glob("val/*/*"))):
        image.rename(inner / f"val/{index}.JPEG")
        image.parent.rmdir()
        lines.append(f"{index},{image.parent.name} 1 2 3 4 ")
    with pytest.raises(InputError, match="needs a folder for each class, or their list in"):
        data.imagenet(tmp_path)
    (tmp_path / "LOC_val_solution.csv").write_text("\n".join(lines[:-1]))
    with pytest.raises(InputError, match=r"has 1\.JPEG"):
        data.imagenet(tmp_path)
    (tmp_path / "LOC_val_solution.csv").write_text("\n".join(lines))
    first, second = (data.imagenet(folder).test for folder in (tmp_path, tmp_path / "sorted"))
    assert [(x.tolist(), y) for x, y in first] == [(x.tolist(), y) for x, y in second]


def test_torchvisions_layout_reads_as_debians(tmp_path):
    adamix_data.fashion_mnist(tmp_path / "debian")
    adamix_data.fashion_mnist(tmp_path / "vision/FashionMNIST/raw", packed=False)
    first, second = (data.fashion_mnist(tmp_path / name).test for name in ("debian", "vision"))
    assert all(map(torch.equal, first.tensors, second.tensors))


@pytest.mark.bulk
def test_the_real_data_split_without_overlap_and_every_example_is_judged():
    class AlwaysRightOnBags(models.Model):
        def judge(self, inputs, targets):
            return torch.tensor(2.0 * len(inputs)), (targets == 8).sum()

    job = Job("fashion-mnist", FASHION.recipe, FASHION.usual_folder, Folder(Path()), CPU)
    train, validation, test, _ = job.splits
    assert (len(train), len(validation), len(test)) == (50_000, 10_000, 10_000)
    assert sorted(train.indices + validation.indices) == list(range(60_000))
    assert evaluate(job, AlwaysRightOnBags(), test) == Score(accuracy=10, loss=2)


def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    def write_half():
        with written_whole(tmp_path / "file") as file:
            file.write(b"ne")
            raise KeyboardInterrupt

    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
