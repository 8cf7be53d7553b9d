"""solve's picture, table and progress line."""

import csv
import math
import os
import pty
import re
import select
import subprocess
import termios
import time
from decimal import Decimal
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest

SVG = "{http://www.w3.org/2000/svg}"
LINE = "--problem", "quadratic", "--dimension", 1
ENDLESS = "solve", "--rule", "paper.gd lr=1e-9", "--steps", "1000000000000"


@pytest.fixture
def draw(truestep, tmp_path):
    def run(rule, *arguments):
        plot, table = tmp_path / "f.svg", tmp_path / "f.csv"
        command = "solve", "--rule", rule, *arguments
        assert truestep.json(*command, "--plot", plot, "--csv", table) == truestep.json(*command)
        with table.open(newline="") as stream:
            rows = [row for row in csv.DictReader(stream) if row["quantity"] == "f(x_t)"]
        return ElementTree.parse(plot).getroot(), rows

    return run


def ticks(svg, axis):
    return ["^".join(text.itertext()) for text in svg.find(f".//*[@class='{axis}-ticks']")]


def test_geometric_descent_is_a_straight_line_on_a_log_scale(draw):
    svg, rows = draw("paper.gd lr=0.9", *LINE, "--steps", 250)
    assert [(row["series"], int(row["x"])) for row in rows] == [
        ("paper.gd", t) for t in range(1, 252)
    ]
    assert [Decimal(row["y"]) for row in rows] == [Decimal(f"5e-{2 * k + 1}") for k in range(251)]
    assert {"10^0", "10^\N{MINUS SIGN}500"} <= set(ticks(svg, "y"))
    assert int(svg.get("width")) * 9 == int(svg.get("height")) * 16
    (line,) = svg.find(".//*[@class='panel']").iter(SVG + "polyline")
    points = np.array([pair.split(",") for pair in line.get("points").split()], dtype=float)
    assert (points[-1] > points[0]).all()
    # A point and the line through the ends are each rounded to the nearest 0.1.
    assert np.abs(points - np.linspace(points[0], points[-1], 251)).max().round(6) <= 0.1


@pytest.mark.parametrize("steps", [0, 1, 1000, 1001, 4999])
def test_long_runs_are_thinned_and_keep_both_ends(draw, steps):
    svg, rows = draw("paper.gd lr=1e-4", *LINE, "--steps", steps)
    stride = max(math.ceil(steps / 1000), 1)
    assert [int(row["x"]) for row in rows] == [*range(1, steps + 1, stride), steps + 1]
    for row in rows[len(rows) // 2], rows[-1]:
        exact = Fraction("0.9999") ** (2 * int(row["x"]) - 2) / 2
        assert float(row["y"]) == float(exact)
    assert "^" not in "".join(ticks(svg, "y"))


def test_rounding_error_is_not_drawn_as_a_floor(draw, tmp_path):
    (tmp_path / "data").write_text("0.7 1:0.1\n")  # the first step lands on the minimum
    data = "--problem", "least-squares", "--data", tmp_path / "data"
    for digits in range(20, 24):
        _, rows = draw("paper.gd lr=50", *data, "--steps", 2, "--digits", digits)
        assert [row["y"].replace("nan", "0") for row in rows] == ["0.49", "0", "0"]


def test_values_out_of_range_are_counted(draw):
    svg, rows = draw("paper.gd lr=0." + "9" * 1000, *LINE, "--steps", 4)
    assert [row["y"] for row in rows] == ["0.5", "5e-2001", "5e-4001", "nan", "nan"]
    assert "Not drawn: 2 points" in svg.find(SVG + "desc").text


def test_a_file_name_stays_text(draw, tmp_path):
    data = tmp_path / os.fsdecode(b"<a>&\x1b\xff")
    data.write_text("1 1:1\n")
    svg, _ = draw("paper.gd lr=1", "--problem", "logistic", "--data", data)
    assert svg.find(SVG + "title").text.endswith("<a>&\\x1b\ufffd")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--plot", "missing/f.svg"], "No such file"),
        (["--csv", "."], "folder"),
        (["--csv", ""], "empty"),
        (["--plot", "f.png"], "should end in .svg"),
        (["--plot", "f", "--csv", "./f"], "both name"),
        (["--step-sizes", "lr", "--csv", "./lr"], "is an input"),
    ],
)
def test_bad_paths_are_refused_before_the_run(truestep, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lr").write_text("0.1\n")
    assert cause in truestep.error(*ENDLESS, *arguments)
    assert os.listdir(tmp_path) == ["lr"]


def test_only_a_finished_run_replaces_the_file_behind_a_link(truestep, tmp_path):
    table, link = tmp_path / "table", tmp_path / "link"
    table.write_text("old")
    link.symlink_to(table)
    assert "diverges" in truestep.error("solve", "--rule", "paper.gd lr=1", "--csv", link)
    assert table.read_text() == "old"
    truestep.json("solve", "--rule", "paper.gd lr=1e-4", "--csv", link)
    assert table.read_text().startswith("quantity,")
    assert sorted(os.listdir(tmp_path)) == ["link", "table"]


@pytest.fixture
def terminal():
    screen, stream = pty.openpty()
    termios.tcsetwinsize(stream, (24, 40))
    yield screen, stream
    os.close(screen)
    os.close(stream)


def test_progress_waits_fits_the_terminal_and_is_erased(truestep, terminal):
    screen, stream = terminal
    steps, shown = 2000, b""
    while b"%" not in shown:  # until the run is long enough for this machine
        steps *= 3
        command = [truestep.path, *ENDLESS[:-1], str(steps), "--json"]
        start = time.monotonic()
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=stream, check=True)
        seconds = time.monotonic() - start
        os.write(stream, b"$")
        shown = b""
        while not shown.endswith(b"$"):
            shown += os.read(screen, 4096)
        assert steps < 10**9
    assert result.stdout.startswith(b"{")
    assert re.fullmatch(rb"(\r[ \d]{3}% \[[#.]{20}\] solving at \x1b\[K)+\r\x1b\[K\$", shown)
    assert shown.count(b"%") <= 1 + 10 * (seconds - 0.5)


def test_progress_stays_out_of_pipes(truestep, terminal):
    screen, stream = terminal
    with (
        subprocess.Popen([truestep.path, *ENDLESS], stderr=subprocess.PIPE) as piped,
        subprocess.Popen([truestep.path, *ENDLESS], stderr=stream) as watched,
    ):
        shown = b""
        while shown.count(b"%") < 3 and select.select([screen], [], [], 60)[0]:
            shown += os.read(screen, 4096)
        piped.kill()
        watched.kill()
        assert shown.count(b"%") >= 3
        assert piped.stderr.read() == b""
