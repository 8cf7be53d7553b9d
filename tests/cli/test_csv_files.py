"""CSV as programs, people and spreadsheets write it."""

import re

import ml_dtypes
import numpy as np
import pytest
from reports import causes
from traces import RULE, adamw, csv_lines, hidden

WRONG = "torch.adam lr=0.01 weight_decay=0.1 compute=float32"


@pytest.fixture
def file(tmp_path):
    def write(content, name="trace.csv"):
        text = "\n".join(content) if isinstance(content, list) else content
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return write


def each(change):
    return lambda lines: [change(line) for line in lines]


def rows(change, header=lambda line: line):
    return lambda lines: [header(lines[0]), *map(change, lines[1:])]


def encoded(encoding):
    return lambda lines: "\r\n".join(["Läufe", *lines]).encode(encoding)


def numbered(label, title):
    return lambda lines: [
        title + lines[0],
        *(label.format(i) + line for i, line in enumerate(lines[1:])),
    ]


def european(line):
    return line.replace(",", ";").replace(".", ",")


def from_zero(line):
    step, rest = line.split(",", 1)
    return f"{int(step) - 1},{rest}"


FORMS = {
    "plain": list,
    "BOM and CRLF": lambda lines: "\ufeff" + "\r\n".join(lines) + "\r\n\r\n",
    "CR": "\r".join,
    "UTF-16": encoded("utf-16"),
    "UTF-16, big-endian": lambda lines: b"\xfe\xff" + encoded("utf-16-be")(lines),
    "UTF-32": encoded("utf-32"),
    "a character across two reads": lambda lines: ["#" + "€" * 50_000, *lines],
    "semicolons": each(lambda line: line.replace(",", ";")),
    "decimal commas": each(european),
    "quoted decimal commas": each(lambda line: '"' + european(line).replace(";", '","') + '"'),
    "tabs": each(lambda line: line.replace(",", "\t")),
    "tabs and decimal commas": each(lambda line: european(line).replace(";", "\t")),
    "aligned": each(lambda line: "".join(cell.rjust(16) for cell in line.split(","))),
    "quoted": each(lambda line: '"' + line.replace(",", '", "') + '"'),
    "trailing commas": rows(lambda line: line + ",,"),
    "typographic minus": rows(lambda line: line.replace(",-", ",\u00a0\u2212")),
    "capitals": rows(str.upper, lambda line: line.title().replace("_", " ")),
    "columns reversed": each(lambda line: ",".join(reversed(line.split(",")))),
    "rows reversed": lambda lines: [lines[0], *reversed(lines[1:])],
    "titles": lambda lines: ["sep=,", 'Run 3, "AdamW,,', ",,,", "1,2,3", "", *lines],
    "units": lambda lines: [lines[0], "-,-,1/s", *lines[1:]],
    "gaps": lambda lines: [*lines[:16], "", ",,,,", "# step 2", lines[0], *lines[16:]],
    "savetxt": rows(lambda line: line.replace(",", " "), lambda line: "# " + line),
    "pandas": numbered("{},", ","),
    "pandas twice": numbered("{},", "Unnamed: 0,"),
    "R": numbered('"{}",', ""),
    "a column of remarks": numbered("case {},", "remark,"),
    "a column of lr": numbered("1.00000000e-02,", "LR,"),
    "steps from 0": rows(from_zero),
}


def gist(report):
    return [
        report.get(key) for key in ("verdict", "checked", "outside", "shown_state", "diagnosis")
    ]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_report(truestep, save, file, form):
    path = file(FORMS[form](csv_lines(adamw())), "trace.txt")
    for rule, verdict in (RULE, "pass"), (WRONG, "fail"):
        report = truestep.check(path, rule)
        assert report["verdict"] == verdict
        assert gist(report) == gist(truestep.check(save(adamw((15,))), rule))


def test_both_decimal_marks_where_no_cell_is_in_doubt(truestep, file):
    path = file(["step;param;grad;new_param", "1;1.000,5;5.0e-1;1000,45"])
    assert truestep.check(path, "torch.sgd lr=0.1")["verdict"] == "pass"


def test_a_scalar_needs_no_index(truestep, file):
    lines = [re.sub(",(index|0),", ",", line, count=1) for line in csv_lines(adamw(()))]
    assert truestep.check(file(lines), RULE)["verdict"] == "pass"


@pytest.mark.parametrize(
    ("dtype", "spell", "arguments"),
    [
        (np.float32, lambda value: f"{value:.18e}", []),
        (np.float32, lambda value: f"{value:.12g}", []),
        (np.float32, lambda value: float(value).hex(), []),
        (np.float64, str, []),
        (np.float64, lambda value: value.hex().upper(), []),
        (np.float16, str, []),
        (np.float16, str, ["--dtype", "float16"]),
        (ml_dtypes.bfloat16, lambda value: f"{float(value):g}", []),
        (ml_dtypes.bfloat16, lambda value: repr(float(value)), ["--dtype", "bfloat16"]),
    ],
)
def test_decimals_stand_for_their_format(truestep, file, dtype, spell, arguments):
    report = truestep.check(file(csv_lines(adamw(dtype=dtype), spell)), RULE, *arguments)
    assert report["verdict"] == "pass"
    assert f" {np.dtype(dtype).name} storage" in report["arithmetic"]


def general(value):
    """As a spreadsheet shows a number, in eleven characters."""
    value = float(str(value))
    return f"{value:.5E}" if 0 < abs(value) < 1e-4 else repr(round(value, 9))


PRINTERS = {
    **{f: (lambda value, f=f: f % value) for f in ("%f", "%g", "%e", "%.8g", "%.9f", "%.4f")},
    **{f: (lambda value, f=f: f % value) for f in ("%.1f", "%.2g", "%.9g", "%.12g", "%.15g")},
    "round": lambda value: repr(round(float(value), 6)),
    "spreadsheet": general,
}


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.float16])
@pytest.mark.parametrize("printer", PRINTERS)
def test_rounding_for_print_raises_no_alarm(truestep, file, printer, dtype):
    lr, spell = 0.01 * np.cos(np.arange(6) / 7), PRINTERS[printer]
    arrays = adamw((60,), dtype=dtype, seed=len(printer), lr=lr)
    arguments = ["--dtype", "float16"] * (dtype == np.float16)
    for trace in arrays, hidden(arrays):
        header, *lines = csv_lines(trace, spell)
        lines = [f"{line},{spell(lr[i // 60])}" for i, line in enumerate(lines)]
        report = truestep.check(file([header + ",lr", *lines]), RULE, *arguments)
        assert report["verdict"] != "fail", report
        assert report["outside"] == 0


@pytest.mark.parametrize(("dtype", "printer", "digits"), [("f4", "%g", 9), ("f8", "%.12g", 17)])
def test_the_digits_needed_are_named(truestep, file, dtype, printer, digits):
    lines = csv_lines(adamw(dtype=np.dtype(dtype).type), PRINTERS[printer])
    report = truestep.check(file(lines), RULE)
    assert report["verdict"] == "inconclusive"
    assert f"with {digits} significant digits" in report["reason"]
    assert not any("unknown" in note for note in report["notes"])


@pytest.mark.parametrize(
    ("cell", "verdict"), [("0.0025", "inconclusive"), ("2.50000000e-3", "fail")]
)
def test_a_setting_that_the_rule_has_too_may_still_have_been_rounded(truestep, file, cell, verdict):
    lines = numbered(cell + ",", "lr,")(csv_lines(adamw(lr=[0.00251] * 6)))
    assert (
        truestep.check(file(lines), "torch.adamw lr=2.5e-3 weight_decay=0.1")["verdict"] == verdict
    )


def with_setting(name, values, printer):
    """A run under those values, in which only their column is short of digits."""
    header, *lines = csv_lines(adamw(**{name: values}), lambda value: f"{value:.8e}")
    cells = [printer % value for value in np.repeat(values, 15)]
    return [f"{header},settings/{name}", *map(",".join, zip(lines, cells, strict=True))]


@pytest.mark.parametrize(
    ("name", "values", "printer"),
    [
        ("lr", [0.024] * 6, "%.2f"),
        ("lr", np.linspace(9.4e-4, 6.6e-4, 6), "%.4f"),
        ("lr", np.linspace(9.4e-4, 6.6e-4, 6), "%.0e"),
        ("lr", [0.47] * 6, "%.1f"),  # a binary number
        ("lr", np.linspace(0.01, 0.009, 6), "%.1g"),  # some rows have the rule's
        ("lr", np.linspace(0.01, 0.009996, 6), "%.5f"),  # all do, padded
        ("lr", np.linspace(0.01, 0.009996, 6), "%.2g"),  # all do
        ("beta1", [0.8549] * 6, "%.2f"),
        ("beta1", np.linspace(0.93, 0.82, 6), "%.1f"),
        ("weight_decay", [1 / 3] * 6, "%.2g"),
        ("lr", [0.04] * 6, "%.1f"),
        ("weight_decay", [0.04] * 6, "%.1f"),
        ("weight_decay", np.linspace(0.012, 0.002, 6), "%.2f"),
    ],
)
def test_a_setting_that_was_cut_raises_no_alarm(truestep, file, name, values, printer):
    report = truestep.check(file(with_setting(name, values, printer)), RULE)
    assert report["verdict"] == "inconclusive"
    assert f"write {name} with 9 significant digits" in report["reason"]


def test_a_fault_that_a_cut_setting_could_explain_is_still_named(truestep, file):
    lines = numbered("0.01,", "lr,")(csv_lines(adamw(lr=[0.012] * 6)))
    report = truestep.check(file(lines), "torch.adamw weight_decay=0.1")
    assert report["verdict"] == "inconclusive"
    assert any("0.012" in note for note in report["notes"])


@pytest.mark.parametrize(
    ("name", "cell", "rule"),
    [
        ("weight_decay", "0.00000000e+00", RULE),
        ("weight_decay", "0.02", RULE),
        ("lr", "0.000000", RULE),
    ],
)
def test_a_short_setting_hides_no_larger_fault(truestep, file, name, cell, rule):
    lines = numbered(cell + ",", f"settings/{name},")(csv_lines(adamw()))
    assert truestep.check(file(lines), rule)["verdict"] == "fail"


@pytest.mark.long
@pytest.mark.parametrize("printer", ["%f", "%g", "spreadsheet"])
def test_a_fault_shows_through_rounding(truestep, file, printer):
    path = file(csv_lines(hidden(adamw()), PRINTERS[printer]))
    report = truestep.check(path, "torch.adamw lr=0.0101 weight_decay=0.1")
    assert report["verdict"] == "fail"
    assert causes(report) == ["setting/lr"]
    assert truestep.json("identify", path)["matches"][0].startswith("torch.adamw lr=")


@pytest.mark.parametrize(
    ("result", "verdict"), [("0.95", "pass"), ("0.70", "inconclusive"), ("7.0", "fail")]
)
def test_numbers_typed_by_hand(truestep, file, result, verdict):
    path = file(["step,index,param,grad,new_param", f"1,0,1,0.5,{result}", "1,1,2,-1,2.1"])
    assert truestep.check(path, "torch.sgd lr=0.1")["verdict"] == verdict


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: lines[:1], "no rows"),
        (lambda lines: lines[1:], "no header line"),
        (lambda lines: lines[:-1], "no row for step 6 and index 14"),
        (lambda lines: [*lines, lines[3]], "line 92: this step and index have appeared"),
        (lambda lines: [*lines, "7,0,1"], "line 92: it has 3 cells"),
        (lambda lines: [*lines, "7,0,1,5,1,1"], "line 92: it has 6 cells"),
        (lambda lines: [*lines, "7,0,1,,1"], "line 92: '' in column 'new_param'"),
        (lambda lines: [*lines, '7,0,"1,234",1,1'], "'1,234' in line 92 may be a decimal or"),
        (lambda lines: [*lines, "7.5,0,1,1,1"], "line 92: step must be a whole number"),
        (lambda lines: [*lines, '"1,001",0,1,1,1'], "without a thousands separator"),
        (lambda lines: [lines[0], '1,0,"1,234",1,1'], "'1,234' in line 2 may be a decimal or"),
        (lambda lines: [lines[0], '1,0,"0,5",1.234,1'], "'1.234' in line 2 may be a decimal or"),
        (rows(lambda line: line.replace(".", ",")), "line 2: it has 8 cells"),
        (rows(str, lambda line: line.replace("index", "i")), "no column index"),
        (rows(str, lambda line: line.replace("grad", "param")), "appears twice"),
        (lambda lines: [*lines, "#NUM!,0,1,1,1"], "line 92: '#NUM!' in column 'step'"),
        (lambda lines: [lines[0], "1,NA,NA,NA,NA", *lines[1:]], "line 2: 'NA'"),
        (numbered("0.1,", "Learning rate,"), "name it 'settings/lr'"),
        (numbered("{},", "lr,"), "line 3: 'lr' changes within a step"),
        (numbered("x,x,", "m,new_m,"), "line 2: 'x' in column 'm' is not a number"),
        (lambda lines: "\n".join(lines).encode("utf-16")[:-1], "cut short"),
        (encoded("utf-16-le"), "line 1: it has a zero byte, so the file is binary, or UTF-16"),
        (lambda lines: "\n".join([*lines, "# Läufe"]).encode("cp1252"), "line 92: byte "),
        (lambda lines: "\n".join(lines).encode("utf-16") + b"\0\xdc", "is not UTF-16LE"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_wrong_or_ambiguous_is_named(truestep, file, change, cause):
    path = file(change(csv_lines(hidden(adamw()))))
    message = truestep.error("check", path, "--rule", RULE)
    assert cause in message
    if "line" in cause:
        assert message.count(path.name) == 1
