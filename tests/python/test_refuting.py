"""refute, from Python."""

import pytest
import truestep as ts

SIGN_DESCENT = "x = x - 0.1 * sign(g)"


def test_it_gives_the_commands_report_and_files(truestep, tmp_path):
    rule = ts.formula(SIGN_DESCENT)
    found = ts.refute(rule)
    assert found.found
    assert found.problem["gradients"] == [3, -1, -1]
    assert found.data == truestep.json("refute", "--rule", rule)
    assert "<svg" in found._repr_html_()
    for option, name in {"--plot": "a.svg", "--save": "a.txt", "--certificate": "a.v"}.items():
        found.save(tmp_path / name)
        truestep.json("refute", "--rule", rule, option, tmp_path / f"command-{name}")
        assert (tmp_path / name).read_text() == (tmp_path / f"command-{name}").read_text()


def test_what_was_not_found_is_not_saved(tmp_path):
    none = ts.refute("paper.gd")
    assert (none.found, none.problem) == (False, None)
    with pytest.raises(ts.InputError, match="no problem was found"):
        none.save(tmp_path / "a.v")
    assert not list(tmp_path.iterdir())


@pytest.mark.bulk
def test_the_map(tmp_path):
    betas = ts.refutation_map("optax.lion")
    assert all(cell["found"] for cell in betas.data["map"])
    betas.save(tmp_path / "a.svg")
    assert "beta1" in (tmp_path / "a.svg").read_text()
