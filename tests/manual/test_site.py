"""The site that scripts/manual has built is whole, and its build is strict."""

import re
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).resolve().parents[2]
SITE = ROOT / "build/manual"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links, self.loads = {""}, set(), set()
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.ids.add(given.get("id"))
        addresses = {given[key] for key in ("href", "src", "srcset", "data") if given.get(key)}
        (self.links if tag == "a" else self.loads).update(addresses)


def faults_in(site):
    pages = {path: Page(path) for path in site.rglob("*.html")}
    faults = set()
    for path, page in pages.items():
        for address in page.links | page.loads:
            parts = urlsplit(address)
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            if parts.netloc:
                if address in page.loads:
                    faults.add(("remote", address))
            elif not target.is_file() or not target.is_relative_to(site):
                faults.add(("missing", address))
            elif target in pages and unquote(parts.fragment) not in pages[target].ids:
                faults.add(("anchor", address))
    for sheet in site.rglob("*.css"):
        remote = re.findall(
            r"""(?:url\(|@import) *["']?((?:https?:)?//[^"')]*)""", sheet.read_text()
        )
        faults.update(("remote", address) for address in remote)
    return faults


def test_every_link_leads_somewhere_and_nothing_is_loaded_from_another_host():
    assert (SITE / "index.html").is_file()
    assert faults_in(SITE) == set()


def test_planted_faults_in_a_site_are_found(tmp_path):
    (tmp_path / "a.css").write_text("@import url(//example.org/font.css);")
    (tmp_path / "a.html").write_text(
        '<a href="b.html"></a><a href="#c"></a><a href="https://example.org"></a>'
        '<script src="https://example.org/d.js"></script>'
    )
    assert faults_in(tmp_path) == {
        ("missing", "b.html"),
        ("anchor", "#c"),
        ("remote", "https://example.org/d.js"),
        ("remote", "//example.org/font.css"),
    }


def test_the_build_reports_each_planted_fault(tmp_path):
    source = tmp_path / "source"
    (source / "docs/site").mkdir(parents=True)
    (source / "docs/site/navigation.toml").write_text('Start = ["docs/listed"]')
    (source / "docs/listed.md").write_text("# Listed\n## Here")
    (source / "docs/unlisted.md").write_text("# Unlisted")
    (source / "there.py").write_text("a = '<b>'")
    dead = "docs/gone.md", "gone.py", "docs/listed.md#elsewhere", "#nowhere"
    links = (f"[x]({target})\n\n" for target in (*dead, "docs/listed.md#here", "there.py"))
    (source / "README.md").write_text("# Home\n" + "".join(links))
    sphinx = ROOT / "build/sphinx/bin/python", "-m", "sphinx", "-q", "-W", "-c", ROOT / "docs/site"
    result = subprocess.run([*sphinx, source, tmp_path / "site"], capture_output=True, text=True)
    warnings = [line for line in result.stderr.splitlines() if "WARNING" in line]
    assert result.returncode == 1
    assert len(warnings) == 5, warnings
    for name in "docs/gone", "gone.py", "elsewhere", "nowhere", "unlisted":
        assert name in result.stderr
    assert "&lt;b&gt;" in (tmp_path / "site/source/there.py.html").read_text()


def test_every_public_header_is_in_the_reference():
    table = (ROOT / "docs/kernels.md").read_text().partition("| Folder | Headers |")[2]
    public = {
        str(header.relative_to(ROOT))
        for folder, names in re.findall(r"(?m)^\| `(\w+/)` \|(.*)", table)
        for name in re.findall(r"`(.*?)`", names)
        for header in ROOT.glob(folder + name)
    }
    pages = "".join(page.read_text() for page in ROOT.glob("docs/api/*.rst"))
    assert "fast/cpu/step.h" in public
    assert public - set(re.findall(r"public-header:: (\S+)", pages)) == set()


@pytest.mark.parametrize(
    ("page", "name"),
    [
        ("python", "truestep.probe"),
        ("python", "truestep.Report.assert_ok"),
        ("optim", "truestep.optim.AdamW"),
        ("c", "c.truestep_cpu_step"),
        ("c", "c.truestep_request.grad_scale"),
        ("cpp-kernels", "_CPPv4N8truestep4fast3cpu7StepperE"),
    ],
)
def test_declarations_reach_the_reference(page, name):
    assert name in Page(SITE / f"docs/api/{page}.html").ids


def test_every_file_of_the_library_leads_to_the_papers_that_it_cites():
    rows = (ROOT / "docs/references.md").read_text().splitlines()
    for file in ROOT.glob("rules/library/*.rule"):
        [row] = (row for row in rows if f"/{file.name})" in row)
        cited = re.search(r"(?m)^cite (.*)", file.read_text())[1]
        assert re.findall(r"\[([^\]]*)\]\(http", row) == re.findall(r'"(.*?)"', cited), file.name


def test_a_class_on_a_mocked_framework_shows_its_own_defaults():
    text = re.sub(r"<.*?>", "", (SITE / "docs/api/optim.html").read_text())
    assert "gamma=0.5," in text
    assert "**kwargs" not in text
