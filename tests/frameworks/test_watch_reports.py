"""A watch's report: its first rows, its files, and findings that are allowed."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
import torch
from reports import causes
from truestep import InputError, watch
from truestep.watching.findings import TYPES
from truestep.watching.rows import rows_of
from watched_job import ADAM, adamw, network, skipping_its_tail, train, with_eps

KERNEL = ADAM.adam
NAME = "<b>|`x`&\x07"
LOST, EPS = "state/not-loaded", "setting/eps"


def erratic(params, *arguments, **options):
    KERNEL(params, *arguments, **options)
    params[0].add_(torch.randn_like(params[0]), alpha=1e-3)


@pytest.fixture
def watched(monkeypatch):
    def run(*kernels, lr=0.01, **options):
        model = network()
        optimizer = adamw(model, lr=lr)
        with watch(torch.nn.ModuleDict({NAME: model}), every=3, **options) as w:
            for kernel in kernels:
                monkeypatch.setattr(ADAM, "adam", kernel)
                train(model, optimizer, 3)
        return w.report()

    return run


FAILURE = ["fail", "cause", "where", "how much", "next"]
DOUBT = ["inconclusive", "checked", "why", "not covered", "next"]


@pytest.mark.parametrize(
    ("kernels", "options", "labels"),
    [
        ([KERNEL], {}, ["pass", "checked", "would show", "not covered", "next"]),
        ([], {}, DOUBT),
        ([KERNEL], {"lr": 0}, DOUBT),
        ([KERNEL], {"resumed_at": 9}, FAILURE),
        ([with_eps(KERNEL, 1e-3)], {}, FAILURE),
        ([erratic], {}, FAILURE),
    ],
)
def test_five_plain_rows(watched, kernels, options, labels):
    report = watched(*kernels, **options)
    assert [label for label, _ in rows_of(report.data)] == labels
    assert not re.search("envelope|rival|sibling|element-step", str(report))
    assert all(f"[{one['id']}]" in str(report) for one in report.causes)
    assert report.details.startswith(str(report).rpartition("\nmore ")[0])
    assert report.diagnosis == report.data.get("diagnosis", "")


@pytest.mark.parametrize("kernel", [with_eps(KERNEL, 1e-3), skipping_its_tail(KERNEL), erratic])
def test_the_smallest_run_replays_with_the_same_causes(watched, kernel, truestep, tmp_path):
    report = watched(kernel)
    report.save(tmp_path / "run.safetensors")
    replayed = truestep.check(tmp_path / "run.safetensors")
    assert (replayed["verdict"], causes(replayed)) == ("fail", causes(report))
    report.save(tmp_path / "run.v")
    assert "Qed." in (tmp_path / "run.v").read_text()


def test_files_keep_a_tensors_name_as_text(watched, tmp_path):
    report = watched(with_eps(KERNEL, 1e-3))
    for ending in ("json", "xml", "html", "md"):
        report.save(tmp_path / f"report.{ending}")
    assert json.loads((tmp_path / "report.json").read_text()) == report.data
    assert ElementTree.parse(tmp_path / "report.xml").find(".//failure").text == report.details
    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed(page := (tmp_path / "report.html").read_text())
    assert ("b" in tags, "&lt;b&gt;" in page) == (False, True)
    assert page.count('class="panel"') == 3
    pieces = re.split(r"(?m)^```.*$", (tmp_path / "report.md").read_text())
    assert ["<b>" in piece for piece in pieces] == [False, True, False, True, False]


@pytest.mark.parametrize("name", ["run.safetensors", "run.v", "report.txt", "no/report.json"])
def test_what_cannot_be_saved_is_not_written(watched, tmp_path, name):
    with pytest.raises(InputError):
        watched(KERNEL, resumed_at=9).save(tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("kernels", "options", "allow", "used", "ok"),
    [
        ([KERNEL], {"resumed_at": 9}, [LOST, EPS], [LOST], True),
        ([KERNEL], {"resumed_at": 9}, LOST, [LOST], True),
        ([KERNEL], {"resumed_at": 9, "lr": 0}, [LOST], [LOST], False),
        ([with_eps(KERNEL, 1e-3)], {}, [EPS], [EPS], True),
        ([with_eps(KERNEL, 1e-3)], {"resumed_at": 9}, [EPS], [EPS], False),
        ([with_eps(KERNEL, 1e-3), erratic], {}, [EPS], [], False),
    ],
)
def test_allowing(watched, tmp_path, kernels, options, allow, used, ok):
    report = watched(*kernels, **options, allow=allow)
    assert (report.verdict, report.data["allowed"]) == ("fail", used)
    assert (report.ok, bool(report)) == (ok, ok)
    report.save(tmp_path / "report.xml")
    assert (ElementTree.parse(tmp_path / "report.xml").find(".//failure") is None) == ok
    if ok:
        report.assert_ok()
    else:
        with pytest.raises(AssertionError):
            report.assert_ok()


def test_any_wrong_step_at_all_cannot_be_allowed(watched):
    with pytest.raises(InputError, match="step/wrong"):
        watched(erratic, allow=["step/wrong"])


def test_an_optimizer_that_never_moves_cannot_be_allowed():
    class Idle(torch.optim.SGD):
        def step(self, closure=None):
            pass

    model, rule = network(), "torch.sgd lr=0.1 momentum=0 dampening=0 weight_decay=0"
    with watch(model, rule=rule, allow=["formula/skipped-update"]) as w:
        train(model, Idle(model.parameters(), lr=0.1), 3)
    assert (w.report().data["allowed"], w.report().ok) == (["formula/skipped-update"], False)


def test_the_manual_lists_every_id():
    manual = (Path(__file__).parents[2] / "docs/watch.md").read_text()
    assert [name for name in TYPES if f"`{name}`" not in manual] == []
