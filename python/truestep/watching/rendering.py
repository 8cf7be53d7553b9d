"""Labelled rows as text, Markdown, HTML and JUnit XML."""

import html
import re
import textwrap
from xml.etree import ElementTree

from _truestep import core

Rows = list[tuple[str, str]]

_LABEL_WIDTH, _WIDTH = 14, 100
_STYLE = (
    "body{font:16px/1.5 system-ui,sans-serif;max-width:60em;margin:2em auto;padding:0 1em}"
    "th{text-align:left;vertical-align:top;white-space:pre;padding-right:1.5em}"
    "td{overflow-wrap:anywhere}details{margin-top:1.5em}"
)


def as_text(rows: Rows) -> str:
    return "\n".join(
        textwrap.fill(
            core.printable(text),
            _WIDTH,
            initial_indent=label.ljust(_LABEL_WIDTH),
            subsequent_indent=" " * _LABEL_WIDTH,
            break_long_words=False,
            break_on_hyphens=False,
        )
        for label, text in rows
    )


def as_markdown(heading: str, summary: Rows, details: Rows) -> str:
    def table(rows: Rows) -> str:
        cells = [(label.strip(), " ".join(core.printable(text).split())) for label, text in rows]
        special = re.compile(r"[\\`*_~\[\]<>|&$!#@:]")
        lines = ["| {} | {} |".format(a, special.sub(r"\\\g<0>", b)) for a, b in cells]
        return "\n".join(["| | |", "|---|---|", *lines])

    more = f"<details><summary>Details</summary>\n\n{table(details)}\n\n</details>"
    return f"### {heading}\n\n{table(summary)}\n\n{more}\n"


def as_html(heading: str, summary: Rows, details: Rows) -> str:
    def table(rows: Rows) -> str:
        cells = [(label, html.escape(core.printable(text))) for label, text in rows]
        return f"<table>{''.join(f'<tr><th>{a}</th><td>{b}</td></tr>' for a, b in cells)}</table>"

    return (
        f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><title>{heading}</title>'
        f"<style>{_STYLE}</style></head>\n<body><h1>{heading}</h1>\n{table(summary)}\n"
        f"<details><summary>Details</summary>{table(details)}</details></body></html>\n"
    )


def as_junit(is_ok: bool, message: str, text: str) -> str:
    """One test case, as `check` writes."""
    name = "truestep watch"
    counts = {"name": name, "tests": "1", "failures": str(int(not is_ok)), "errors": "0"}
    suites = ElementTree.Element("testsuites", counts, time="0")
    suite = ElementTree.SubElement(suites, "testsuite", counts, skipped="0", time="0")
    case = ElementTree.SubElement(suite, "testcase", classname=name, name="verdict", time="0")
    if is_ok:
        ElementTree.SubElement(case, "system-out").text = text
    else:
        ElementTree.SubElement(case, "failure", message=core.printable(message)).text = text
    return ElementTree.tostring(suites, encoding="unicode", xml_declaration=True) + "\n"
