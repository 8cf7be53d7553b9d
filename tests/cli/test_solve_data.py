"""solve on LIBSVM files, against Python's own exact and decimal arithmetic."""

import bz2
import gzip
import itertools
import lzma
from decimal import Context, Decimal, localcontext
from fractions import Fraction

import pytest

PLAIN = "+1 1:0.1 3:-2.5\n-1 2:0.7\n-1\n+1 1:-0.3 2:100 3:0.004\n"


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def solve(truestep, file):
    def run(content, problem, rule="paper.gd lr=0.001", *arguments, steps=3):
        data = "--problem", problem, "--data", file(content)
        return truestep.json("solve", "--rule", rule, *data, "--steps", steps, *arguments)

    return run


def dense(text, number, width):
    rows = []
    for label, *entries in (line.split() for line in text.splitlines() if line[0] != "#"):
        values = dict(entry.split(":") for entry in entries)
        rows.append(([number(values.get(str(j + 1), 0)) for j in range(width)], number(label)))
    return rows


def dot(a, x):
    return sum(p * q for p, q in zip(a, x, strict=True))


def printed(*values):
    ratios = map(Fraction, values)
    return [Context(prec=50).divide(ratio.numerator, ratio.denominator) for ratio in ratios]


def numbers(result):
    return [*map(Decimal, result["x"]), Decimal(result["f"])]


def squares_gradient(rows, x):
    return [sum(2 * (dot(a, x) - b) * a[j] for a, b in rows) for j in range(len(x))]


def logistic_gradient(rows, x):
    slopes = [(a, -b / (1 + (b * dot(a, x)).exp()) / len(rows)) for a, b in rows]
    return [sum(slope * a[j] for a, slope in slopes) for j in range(len(x))]


def test_every_digit_of_adagrad_on_the_example(solve, root):
    text = (root / "examples/two-classes.libsvm").read_text()
    rows = dense(text, Decimal, 5)
    with localcontext(prec=150):
        x, squares = [Decimal(0)] * 5, [0] * 5
        for _ in range(20):
            for j, g in enumerate(logistic_gradient(rows, x)):
                squares[j] += g * g
                x[j] -= g / squares[j].sqrt()
        f = sum((1 + (-b * dot(a, x)).exp()).ln() for a, b in rows) / len(rows)
    assert numbers(solve(text, "logistic", "paper.adagrad lr=1", steps=20)) == printed(*x, f)


def test_every_digit_of_least_squares(solve):
    text = PLAIN + "0.35 1:1.1 2:-3e-2\n"
    rows, x = dense(text, Fraction, 3), [0] * 3
    for _ in range(12):
        x = [p - g / 100_000 for p, g in zip(x, squares_gradient(rows, x), strict=True)]
    f = sum((dot(a, x) - b) ** 2 for a, b in rows)
    assert numbers(solve(text, "least-squares", "paper.gd lr=1e-5", steps=12)) == printed(*x, f)


@pytest.mark.parametrize("problem", ["least-squares", "logistic"])
def test_a_batch_is_an_unbiased_estimate_from_seeded_rows(solve, problem):
    text = "1 1:0.3\n-1 1:0.7\n1 1:1.9\n"
    rows, zero = dense(text, Decimal, 1), [Decimal(0)]
    possible = {
        -logistic_gradient(batch, zero)[0]
        if problem == "logistic"
        else -squares_gradient(batch, zero)[0] * 3 / 2
        for batch in itertools.product(rows, repeat=2)
    }

    def step(seed):
        result = solve(text, problem, "paper.sgd lr=1", "--batch", 2, "--seed", seed, steps=1)
        return Decimal(result["x"][0])

    assert {step(seed) for seed in range(40)} == possible
    assert step(7) == step(7)


def test_large_margins(solve):
    def run(start, steps):
        return solve("1 1:1", "logistic", "paper.gd lr=1", f"--start={start}", steps=steps)

    # log(1 + e) = e (1 - e/2 + ...), and e is far below the last digit.
    assert Decimal(run("1e5", 0)["f"]) == Context(prec=50).exp(Decimal("-1e5"))
    assert numbers(run("-1e15", 1)) == [1 - 10**15, 10**15 - 1]
    assert run("1e15", 1)["f"] == "0"


@pytest.mark.parametrize("text", ["1 1:1.{}1", "1.{}1 1:1", "1 1:1 2:1e-300"])
def test_long_decimals_raise_the_precision(solve, text):
    result = solve(text.format("0" * 299), "least-squares", "paper.gd lr=1", "--start", 1, steps=0)
    assert Decimal(result["f"]) == Decimal("1e-600")


@pytest.mark.parametrize("problem", ["least-squares", "logistic"])
def test_a_gradient_that_cancels_exactly_takes_no_step(solve, problem):
    text = "1 1:0.1\n1 1:0.2\n-1 1:0.3\n"
    for digits in range(20, 26):
        assert solve(text, problem, "keras.lion lr=1", "--digits", digits, steps=1)["x"] == ["0"]


def test_a_gradient_that_is_merely_tiny_takes_its_step(solve):
    result = solve("1 1:1", "logistic", "paper.adagrad lr=1", "--start", 5000, steps=1)
    assert result["x"] == ["5001"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("-2.5", "-0x1.4p1").replace("-", "\u2212").replace(" ", "\u00a0"),
        PLAIN.replace(" ", "\t").replace("\n", " \t\n\n  "),
        "# made by hand, 1:2\n" + PLAIN.replace("\n", " # 9:9\n").rstrip(),
        PLAIN.replace("+1 ", "1.0 qid:7 "),
        "1 3:-25e-1 1:.1\n-1 2:+7E-1 1:0\n-1.\n1e0 2:1e+2 3:4e-3 01:-0.30\n",
        "1 0:0.1 2:-2.5\n-1 1:0.7\n-1\n1 0:-0.3 1:100 2:0.004\n",
    ],
)
def test_spellings_of_one_data_set(solve, text):
    result = solve(text, "logistic")
    assert numbers(result) == numbers(solve(PLAIN, "logistic"))
    assert result["data"]["first_index"] == (0 if " 0:" in text else 1)
    assert (result["data"]["rows"], result["data"]["features"]) == (4, 3)


def test_utf_16(solve):
    assert numbers(solve(PLAIN.encode("utf-16"), "logistic")) == numbers(solve(PLAIN, "logistic"))


@pytest.mark.parametrize(("negative", "positive"), [("0", "1"), ("1", "2"), ("-7", "-0.5")])
def test_the_larger_label_is_positive(truestep, solve, file, negative, positive):
    labels = {"+1": positive, "-1": negative}
    text = "\n".join(labels[line[:2]] + line[2:] for line in PLAIN.splitlines())
    result = solve(text, "logistic")
    assert numbers(result) == numbers(solve(PLAIN, "logistic"))
    assert result["data"]["positive_label"] == positive
    assert result["data"]["negative_label"] == negative
    plain = truestep("solve", "--rule", "torch.adam", "--problem", "logistic", "--data", file(text))
    assert f"Label {positive} is +1." in plain.stdout


def test_a_single_label_keeps_its_sign(solve):
    result = solve("-1 1:3", "logistic", "paper.gd lr=1", steps=1)
    assert result["x"] == ["-1.5"]
    assert result["data"]["positive_label"] is None


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", ["no rows"]),
        ("# nothing\n\n", ["no rows"]),
        ("1\n-1\n", ["no row has a feature"]),
        (gzip.compress(PLAIN.encode(), mtime=0), ["compressed", "gunzip"]),
        (bz2.compress(PLAIN.encode()), ["compressed", "bunzip2"]),
        (lzma.compress(PLAIN.encode()), ["compressed", "unxz"]),
        (b"1 1:1\n\0", ["line 2", "binary"]),
        ("y,a,b\n1,2,3\n", ["line 1", "CSV", "dump_svmlight_file"]),
        ("1 0.5 0.25\n", ["line 1", "'0.5' is not index:value"]),
        ("1 1:1\r\n\r\n-1 1:nan\r\n", ["line 3", "'1:nan'", "drop the row"]),
        ("inf 1:1\n", ["line 1", "the label 'inf'"]),
        ("cat 1:1\n", ["line 1", "the label 'cat'", "write a number"]),
        ("1 1:1e999\n", ["line 1", "range of a double"]),
        (f"1 1:0.{'1' * 2000}\n", ["line 1", "more than 2000 characters"]),
        (b"1 1:1\n-1 1:2 # gr\xfcn\n", ["line 2", "not UTF-8"]),
        ("1 1:0,5\n", ["line 1", "decimal point"]),
        ("1 1:\n", ["line 1", "the value in '1:'"]),
        ("1 -1:2\n", ["line 1", "from 0 or from 1"]),
        ("1 100001:2\n", ["line 1", "above 100000", "renumber"]),
        (f"1 {'9' * 400}:2\n", ["line 1", "above 100000"]),
        ("1 1:1\n-1 2:1 1:1 2:3\n", ["line 2", "index 2 appears twice"]),
        ("1,2 1:1\n", ["line 1", "several labels"]),
        ("1:1 2:1\n", ["line 1", "label first"]),
        ("1 1:1\n2 1:1\n#\n3 1:1\n", ["line 4", "third label", "least-squares"]),
        ("0 1:1\n0 1:2\n", ["line 1", "write +1 or -1"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_bad_files(truestep, file, content, words):
    data = "--problem", "logistic", "--data", file(content)
    message = truestep.error("solve", "--rule", "torch.adam", *data)
    assert [word for word in ["--data", *words] if word not in message] == [], message


def test_files_that_cannot_be_read(truestep, file, tmp_path):
    command = "solve", "--rule", "torch.adam", "--problem", "logistic"
    assert "needs data" in truestep.error(*command)
    assert "cannot open" in truestep.error(*command, "--data", tmp_path / "missing")
    path = file(PLAIN)
    with path.open("ab") as stream:
        stream.truncate(2**26 + 1)
    assert "64 MiB" in truestep.error(*command, "--data", path)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "only logistic and least-squares take data"),
        (["--problem", "logistic", "--dimension", 4], "3 features, not 4"),
        (["--problem", "least-squares", "--rows", 2], "4 rows, not 2"),
        (["--problem", "logistic", "--start", "1,2"], "the start has 2"),
    ],
)
def test_options_that_contradict_the_data(truestep, file, arguments, cause):
    command = "solve", "--rule", "torch.adam", "--data", file(PLAIN)
    assert cause in truestep.error(*command, *arguments)
