"""The HTML report, as Chromium shows it."""

import shutil

import pytest
import truestep as ts
from selenium import webdriver
from selenium.webdriver.common.by import By

HOSTILE = "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for argument in "headless", "no-sandbox", "disable-dev-shm-usage":
        options.add_argument(f"--{argument}")
    service = webdriver.ChromeService(shutil.which("chromedriver") or "chromedriver")
    with webdriver.Chrome(options, service) as driver:
        yield driver


def ascends(param, grad, state, t, settings):
    param += settings["lr"] * grad


@pytest.fixture(scope="module")
def probed():
    return ts.probe(ascends, "paper.gd lr=0.1", dtypes=["float32", "float64"])


@pytest.fixture
def show(browser, tmp_path):
    def open_page(report, width=1200):
        report.save(tmp_path / "report.html")
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.get((tmp_path / "report.html").as_uri())
        return lambda selector: browser.find_elements(By.CSS_SELECTOR, selector)

    return open_page


def test_the_verdict_and_the_summary_fill_the_first_screen(show, probed):
    find = show(probed)
    assert [heading.text for heading in find("h1")] == ["fail in float32", "fail in float64"]
    rows = find("section:first-child > dl:first-of-type dd")
    assert [row.text for row in rows] == [row["text"] for row in probed.data["summary"][1:]]
    assert rows[-1].rect["y"] + rows[-1].rect["height"] < 800


def test_the_faulty_line_stands_out(show, root):
    find = show(ts.check(root / "examples/traces/keras-adam.safetensors", "torch.adam"))
    colours = {
        style: {line.value_of_css_property("background-color") for line in find(f".{style}")}
        for style in ("plain", "differs", "instead")
    }
    assert len(set.union(*colours.values())) == 3
    assert find(".differs code")[0].text == "h = sqrt(v / c2) + eps"


def test_each_case_has_a_row_and_the_plot_names_its_own(show, probed):
    find = show(probed.by_dtype["float32"])
    failing = [case["id"] for case in probed.data["cases"] if "failure" in case]
    missed = [case["id"] for case in probed.data["not_covered"]]
    assert [cell.text for cell in find("tr.failed code")] == failing
    assert [cell.text for cell in find("tr.missed code")] == missed
    [plot] = find("svg")
    assert plot.rect["width"] > plot.rect["height"] > 0
    caption = plot.find_element(By.XPATH, "../preceding-sibling::p[1]")
    assert probed.data["first_failure"] in caption.text


@pytest.mark.parametrize("width", [360, 1200])
def test_it_fits_the_screen_and_each_term_explains_itself(show, browser, probed, width):
    find = show(probed.by_dtype["float32"], width)
    terms = [term for term in find(".term") if term.is_displayed()]
    assert {"updates", "rounding", "case"} <= {term.text for term in terms}
    for term in terms:
        meaning = term.find_element(By.CSS_SELECTOR, "[role=tooltip]")
        assert not meaning.is_displayed()
        browser.execute_script("arguments[0].focus()", term)
        assert meaning.is_displayed()
        assert meaning.text
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width


def test_a_name_stays_text_and_nothing_is_loaded(show, browser):
    trace = {"param": [[0.0], [1.0], [5.0]], "grad": [[1.0], [1.0]]}
    find = show(ts.check({HOSTILE: trace, "other": trace}, "paper.gd lr=0.1"))
    assert HOSTILE in [cell.text for cell in find("td code")]
    assert browser.title == "truestep: fail"
    assert find("script, img") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_a_notebook_shows_it_and_keeps_its_own_look(browser, probed, tmp_path):
    own = "<h1>a</h1><p>b</p><table><tr><td><code>c</code></td></tr></table><dl><dt>d</dt></dl>"
    looks = """return [...document.querySelectorAll('#own, #own *')].map(node =>
        ['color', 'font', 'margin', 'padding', 'border', 'display', 'background']
            .map(name => getComputedStyle(node)[name]))"""
    seen = []
    for cell in "", probed._repr_html_():
        page = f'<!DOCTYPE html><body style="color: #fff"><div id="own">{own}</div>{cell}'
        (tmp_path / "notebook.html").write_text(page)
        browser.get((tmp_path / "notebook.html").as_uri())
        seen.append(browser.execute_script(looks))
    assert seen[0] == seen[1]
    text = browser.find_element(By.CSS_SELECTOR, ".truestep dd")
    assert text.is_displayed()
    assert text.value_of_css_property("color") != "rgba(255, 255, 255, 1)"  # as in a dark theme
