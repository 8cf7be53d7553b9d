"""studies/adamix from its command line, on tiny data."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
from xml.etree import ElementTree

import adamix_data
import pytest
import torch
from adamix import __main__ as command
from adamix import plots
from adamix.folder import Folder
from adamix.rows import ROWS
from processes import environment, run_on_two_ranks

ONCE = "--trials", 1, "--seeds", 1, "--rounds", 1, "--device", "cpu"
SMALL = "fashion-mnist", "--batch-size", 32, *ONCE
STOCHASTIC = "--rows", "adamix-0.5-16"


@pytest.fixture
def adamix(tmp_path, monkeypatch, capsys):
    """Runs in this process, on tmp_path/data."""

    def run(*arguments, output="out", code=0):
        places = "--data", tmp_path / "data", "--output", tmp_path / output
        monkeypatch.setattr(sys, "argv", ["adamix", *map(str, (*places, *arguments))])
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            returned = command.main()
        finally:
            torch.set_num_threads(threads)
        captured = capsys.readouterr()
        assert returned == code, captured.err
        return captured.err if code else captured.out

    return run


@pytest.fixture
def fashion(tmp_path):
    adamix_data.fashion_mnist(tmp_path / "data")
    return tmp_path / "data"


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr(plots, "draw", lambda *_: None)


def start(*arguments):
    """With Ctrl-C in force, which a shell turns off for its background jobs."""
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env=environment(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def runs(output):
    """Without the times, which alone may differ between two tries."""
    found = {path.stem: json.loads(path.read_text()) for path in output.glob("runs/*.json")}
    for run in found.values():
        run["curve"] = [(step, accuracy) for step, _, accuracy in run["curve"]]
    return found


@pytest.mark.bulk
def test_every_row_learns_and_is_reported(adamix, fashion, tmp_path):
    text = adamix(*SMALL, "--epochs", 4, "--tuning-epochs", 1)
    found, output = runs(tmp_path / "out"), tmp_path / "out"
    assert text == (output / "report.md").read_text() + "\n"
    costs = json.loads((output / "costs.json").read_text())
    for name, row in ROWS.items():
        assert found[f"{name}_lr+0.0_seed0"]["test"] is None  # tuning never sees the test data
        final = found[f"{name}_lr+0.0_seed1"]
        assert final["test"][0] > 50  # no class has half of the examples
        assert f"| {row.label} | {final['lr']:.3g} (edge) | {final['test'][0]:.2f} | " in text
        each = 4 if name in ("sgd", "adamix-0.5-16") else 8
        assert costs["rows"][name]["state_bytes"] == each * costs["parameters"]
    for picture in "seeds", "curves", "tuning", "costs":
        words = set(ElementTree.parse(output / f"{picture}.svg").getroot().itertext())
        assert words >= {row.label for row in ROWS.values()}


@pytest.mark.usefixtures("no_plots")
@pytest.mark.parametrize("setup", ["cifar-100", "imagenet", "wikitext-103"])
@pytest.mark.bulk
def test_a_large_setup_takes_some_steps(adamix, tmp_path, setup):
    adamix_data.MAKERS[setup](tmp_path / "data")
    loaders = "--loaders", int(setup == "cifar-100")
    adamix(setup, *ONCE, *STOCHASTIC, *loaders, "--epochs", 1, "--batch-size", 2, "--examples", 4)
    final = runs(tmp_path / "out")["adamix-0.5-16_lr+0.0_seed1"]
    assert final["curve"][-1][0] == 2
    assert final["test"] is not None  # so the loss is finite


@pytest.mark.usefixtures("no_plots")
def test_a_resumed_run_has_the_bits_of_an_unbroken_one(adamix, fashion, tmp_path, monkeypatch):
    study = *SMALL, *STOCHASTIC, "--epochs", 3
    adamix(*study, output="whole")
    saves, save = [], Folder.save_checkpoint

    def save_and_stop(folder, run, checkpoint):
        save(folder, run, checkpoint)
        saves.append(run.seed)
        raise KeyboardInterrupt

    monkeypatch.setattr(Folder, "save_checkpoint", save_and_stop)
    for _ in range(4):
        assert "Stopped" in adamix(*study, code=130)
    adamix(*study)
    assert saves == [0, 0, 1, 1]  # no epoch was trained twice
    assert runs(tmp_path / "out") == runs(tmp_path / "whole")
    assert not list(tmp_path.glob("out/runs/*.pt"))


@pytest.mark.usefixtures("no_plots")
@pytest.mark.bulk
def test_workers_stop_at_ctrl_c_and_keep_their_runs(adamix, fashion, tmp_path):
    study = *SMALL, "--rows", "sgd", "adam", "--epochs", 1
    places = "--data", fashion, "--output", tmp_path / "out"
    with start("-m", "adamix", *study, *places, "--jobs", 2, "--seeds", 1000) as process:
        assert any(line.startswith("[3/") for line in process.stderr)
        os.killpg(process.pid, signal.SIGINT)
        rest = process.stderr.read()  # it ends when the workers have, too
    assert (process.returncode, "Traceback" in rest) == (130, False)
    kept = {path: path.read_bytes() for path in tmp_path.glob("out/runs/*.json")}
    assert len(kept) >= 3
    adamix(*study)
    assert kept == {path: path.read_bytes() for path in kept}
    adamix(*study, output="alone")
    assert runs(tmp_path / "alone").items() <= runs(tmp_path / "out").items()


@pytest.mark.parametrize("setup", ["cifar-100", "wikitext-103"])
@pytest.mark.bulk
def test_two_ranks_train_one_model(tmp_path, setup):
    """Each has a last batch for evaluation that leaves one rank nothing."""
    adamix_data.MAKERS[setup](tmp_path / "data")
    study = setup, *ONCE, *STOCHASTIC, "--epochs", 1, "--batch-size", 2, "--examples", 4
    run_on_two_ranks("adamix_ranks.py", tmp_path, *study, "--data", tmp_path / "data")
    first, second = (pickle.loads((tmp_path / f"seen{rank}").read_bytes()) for rank in (0, 1))
    assert first["runs"] == second["runs"]
    assert first["weights"] == second["weights"]
    assert first["targets"] != second["targets"]
    assert list(map(len, first["targets"])) == [1] * 4
    assert len(runs(tmp_path / "out0")) == 2
    assert not (tmp_path / "out1").exists()
    for seen in first, second:  # a thread of gloo that is left can abort the exit
        assert seen["group's threads"]
        assert not seen["group's threads"] & seen["last threads"]


def test_runs_that_all_diverge_are_reported_so(adamix, fashion, monkeypatch):
    monkeypatch.setattr(type(ROWS["sgd"]), "guess", lambda *_: 1e30)
    assert "1 of 1 diverged" in adamix(*SMALL, "--rows", "sgd", "--epochs", 1)


def test_the_costs_need_no_data(adamix, tmp_path):
    assert "| Adam | 622,032 |" in adamix(*SMALL, "--rows", "adam", "--costs-only")
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("no_plots")
@pytest.mark.bulk
def test_a_folder_keeps_out_what_does_not_belong(adamix, fashion, tmp_path):
    study = *SMALL, *STOCHASTIC, "--epochs", 1
    adamix(*study)
    assert "have epochs=1, not 2" in adamix(*study, "--epochs", 2, code=2)
    assert "has files, but no study.json" in adamix(*study, output="data", code=2)
    assert "do not fill a batch of 999" in adamix(*study, "--batch-size", 999, code=2)
    with Folder(tmp_path / "out").claimed({}):
        assert "another study is running" in adamix(*study, code=2)
    (tmp_path / "out/study.json").write_text("[1")
    assert "study.json is damaged" in adamix(*study, code=2)
    (tmp_path / "out/study.json").unlink()
    adamix(*study)
    run = tmp_path / "out/runs/adamix-0.5-16_lr+0.0_seed1.json"
    run.write_text("{")
    assert f"{run} is damaged" in adamix(*study, code=2)
    run.rename(run.with_suffix(".pt"))
    assert f"{run.with_suffix('.pt')} is damaged" in adamix(*study, code=2)


def test_a_batch_that_does_not_fit_in_memory_is_named(adamix):
    errors = adamix(*SMALL, "--rows", "sgd", "--costs-only", "--batch-size", 10**14, code=2)
    assert f"out of memory, asking for {4 * 28 * 28 * 10**14} bytes; try a smaller" in errors


@pytest.mark.parametrize("reader", ["torch.load", "torchvision.datasets.mnist.read_image_file"])
@pytest.mark.parametrize("allocate", [torch.empty, bytes])
def test_a_lack_of_memory_is_not_blamed_on_a_file(
    adamix, fashion, tmp_path, monkeypatch, reader, allocate
):
    (tmp_path / "out/runs").mkdir(parents=True)
    for name in ".lock", "runs/sgd_lr+0.0_seed0.pt":
        (tmp_path / "out" / name).touch()
    monkeypatch.setattr(reader, lambda *_, **__: allocate(2**60))
    assert "adamix: out of memory" in adamix(*SMALL, "--rows", "sgd", code=2)


def test_another_error_keeps_its_traceback(adamix, monkeypatch):
    monkeypatch.setattr(command, "run", lambda *_: torch.ones(2) + torch.ones(3))
    with pytest.raises(RuntimeError, match="must match the size"):
        adamix(*SMALL)


def cut(path):
    path.write_bytes(path.read_bytes()[:50])


def write(contents):
    return lambda path: path.write_bytes(contents)


BAD_LABEL = pickle.dumps({"data": torch.zeros(1, 3072).byte().numpy(), "fine_labels": [100]})


@pytest.mark.parametrize(
    ("setup", "file", "damage", "message"),
    [
        ("fashion-mnist", "t10k-labels-idx1-ubyte.gz", os.remove, "no t10k-labels-idx1-ubyte or"),
        ("fashion-mnist", "train-images-idx3-ubyte.gz", cut, "train-images-idx3-ubyte.gz: "),
        ("fashion-mnist", "train-images-idx3-ubyte", write(b"<html>"), "train-images-idx3-ubyte: "),
        ("cifar-100", "cifar-100-python/test", cut, "cifar-100-python: "),
        ("cifar-100", "cifar-100-python/test", write(BAD_LABEL), "the label 100"),
        ("cifar-100", "cifar-100-python/meta", write(pickle.dumps([])), "cifar-100-python: "),
        ("imagenet", "val/n01443537", shutil.rmtree, "has the class n01443537"),
        ("imagenet", "train/n01443537/0.JPEG", cut, "n01443537/0.JPEG: "),
        ("wikitext-103", "wiki.valid.tokens", write(b"too short"), "has 3 words"),
        ("wikitext-103", "wiki.test.tokens", write(b"\xff"), "wiki.test.tokens: "),
    ],
)
@pytest.mark.sliced
def test_bad_data_is_named(adamix, tmp_path, setup, file, damage, message):
    adamix_data.MAKERS[setup](tmp_path / "data")
    damage(tmp_path / "data" / file)
    batch = "--batch-size", 5 if setup == "imagenet" else 2
    errors = adamix(setup, *ONCE, *batch, "--epochs", 1, "--loaders", 1, code=2)
    assert message in errors.splitlines()[-1]
