"""The line of Python that a torch.save file is refused with runs as it is pasted."""

import os

import pytest
import torch
import truestep as ts

RULE = "torch.adamw lr=0.01"
LEGACY = {"_use_new_zipfile_serialization": False}


@pytest.fixture(scope="module")
def job():
    torch.manual_seed(0)
    model = torch.nn.Linear(8, 1, bias=False)
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)
    steps = []
    for _ in range(4):
        x = model.weight
        x.grad = torch.randn_like(x)
        step = {"param": x.detach().clone(), "grad": x.grad}
        optimizer.step()
        steps.append(step | {"new_param": x.detach().clone()})
    return model, optimizer, steps


def lists(steps):
    return {key: [step[key] for step in steps] for key in steps[0]}


def stacked(steps, prefix=""):
    return {prefix + key: torch.stack(rows) for key, rows in lists(steps).items()}


def pasted(message):
    """What its last line prints."""
    printed = []
    exec(message.splitlines()[-1], {"print": printed.append})
    return printed[0]


@pytest.mark.parametrize("options", [{}, LEGACY], ids=["zip", "legacy"])
@pytest.mark.parametrize(
    ("name", "arrange"),
    [
        ("run.pt", stacked),
        ("it's a \\ rün.npz", lists),
        ("run.safetensors", list),
        (os.fsdecode(b"two\nlines\xff.bin"), lambda steps: stacked(steps, "layer/")),
        ("run.ckpt", lambda steps: {"layer": stacked(steps)}),
    ],
    ids=["stacked", "lists", "steps", "prefixed", "nested"],
)
def test_the_line_checks_the_trace(truestep, tmp_path, job, name, arrange, options):
    path = tmp_path / name
    with path.open("wb") as file:
        torch.save(arrange(job[2]), file, **options)
    message = truestep.error("check", path, "--rule", RULE)
    assert pasted(message).verdict == "pass"
    with pytest.raises(ts.InputError) as refusal:
        ts.check(path, RULE)
    assert str(refusal.value) == message


def test_the_line_reads_tensors_by_name_and_needs_the_last_weights(truestep, tmp_path, job):
    def checked(content):
        torch.save(content, tmp_path / "run.pt")
        return pasted(truestep.error("check", tmp_path / "run.pt", "--rule", RULE))

    steps = [{key: step[key] for key in ("param", "grad")} for step in job[2]]
    last = job[2][-1]["new_param"]
    with pytest.raises(ts.InputError, match="'new_param'"):
        checked(steps)
    assert checked([*steps, {"param": last}]).verdict == "pass"
    named = {key: [{"a.w": x, "b": x[0]} for x in rows] for key, rows in lists(steps).items()}
    named["param"].append({"b": last[0], "a.w": last})
    assert checked(named).verdict == "pass"
    named["param"][-1]["b"] = last[0] + 1
    assert checked(named).verdict == "fail"
    del named["grad"][2]["b"]
    with pytest.raises(ts.InputError, match=r"grad\[2\]"):
        checked(named)


def test_the_line_keeps_what_was_asked(truestep, tmp_path, job):
    torch.save(stacked(job[2]), path := tmp_path / "run.pth")
    wrong = truestep.error("check", path, "--rule", "torch.adamw", "--dtype", "float32", "--strict")
    assert wrong.endswith("dtype='float32', strict=True))")
    assert pasted(wrong).verdict == "fail"
    assert "truestep.identify(" in truestep.error("check", path)
    assert pasted(truestep.error("identify", path, "--rule", RULE)).matches


@pytest.mark.parametrize("options", [{}, LEGACY], ids=["zip", "legacy"])
def test_a_checkpoint_is_sent_to_watch(truestep, tmp_path, job, options):
    model, optimizer, _ = job
    for content in model, model.state_dict(), optimizer.state_dict(), model.weight:
        torch.save(content, tmp_path / "last.ckpt", **options)
        message = truestep.error("check", tmp_path / "last.ckpt", "--rule", RULE)
        assert "truestep.watch(" in message
        assert "torch.load" not in message


@pytest.mark.filterwarnings("ignore:Detected pickle protocol")
@pytest.mark.parametrize("protocol", [2, 4])
def test_no_line_is_given_that_pytorch_would_refuse(truestep, tmp_path, job, protocol):
    trace = {key: x.numpy() if protocol == 2 else x for key, x in stacked(job[2]).items()}
    torch.save(trace, path := tmp_path / "run.pt", pickle_protocol=protocol)
    with pytest.raises(Exception, match="Weights only load failed"):
        torch.load(path, weights_only=True)
    message = truestep.error("check", path, "--rule", RULE)
    assert "numpy.savez" in message
    assert "torch.load" not in message
