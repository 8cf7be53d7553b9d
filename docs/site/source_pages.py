"""A link to a source file or a folder opens a page that shows it, as it does on a forge."""

import html
import os
from pathlib import Path

from docutils import nodes
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, get_lexer_by_name
from sphinx import addnodes
from sphinx.application import Sphinx

FORMATTER = HtmlFormatter(linenos="table")
LANGUAGES = {".c": "c", ".cpp": "cpp", ".cu": "cuda", ".h": "cpp", ".py": "py", ".rule": "py"}
PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{name}</title>
<style>body {{ font-family: sans-serif; margin: 2em }} .linenos {{ color: #666 }} {style}</style>
<p><a href="{home}">truestep</a></p>
<h1>{name}</h1>
{body}
</html>
"""


def page_of(app: Sphinx, path: Path) -> Path:
    return app.outdir / "source" / f"{path.relative_to(app.srcdir)}.html"


def link(target: Path, page: Path) -> str:
    return os.path.relpath(target, page.parent)


def listing(app: Sphinx, folder: Path) -> str:
    entries = sorted(path for path in folder.iterdir() if path.name != "__pycache__")
    items = (
        f'<li><a href="{html.escape(link(write_page(app, path), page_of(app, folder)))}">'
        f"{html.escape(path.name)}</a></li>"
        for path in entries
    )
    return f"<ul>{''.join(items)}</ul>"


def contents(app: Sphinx, file: Path) -> str:
    copy = page_of(app, file).with_suffix(".raw") / file.name
    copy.parent.mkdir(exist_ok=True)
    copy.write_bytes(data := file.read_bytes())
    address = html.escape(link(copy, page_of(app, file)))
    download = f'<p><a href="{address}" download>Download</a></p>'
    if b"\0" in data:
        return download
    lexer = get_lexer_by_name(LANGUAGES.get(file.suffix, "text"))
    return download + highlight(data.decode(errors="replace"), lexer, FORMATTER)


def write_page(app: Sphinx, path: Path) -> Path:
    page = page_of(app, path)
    if not page.exists():
        page.parent.mkdir(parents=True, exist_ok=True)
        text = PAGE.format(
            name=html.escape(str(path.relative_to(app.srcdir))),
            style=FORMATTER.get_style_defs(".highlight"),
            home=link(app.outdir / "index.html", page),
            body=listing(app, path) if path.is_dir() else contents(app, path),
        )
        page.write_text(text)
    return page


def link_to_sources(app: Sphinx, doctree: nodes.document) -> None:
    """MyST takes a file for a download, and a folder for the name of a missing page."""
    name = app.env.docname
    kinds = addnodes.download_reference, addnodes.pending_xref
    for node in list(doctree.findall(lambda node: isinstance(node, kinds))):
        if node["reftype"] not in ("myst", "download") or node.get("refdomain") == "doc":
            continue
        path = Path(app.env.relfn2path(node["reftarget"], name)[1])
        if path.exists():
            address = link(write_page(app, path), app.outdir / name)
            node.replace_self(
                nodes.reference("", "", *node.children, refuri=address, internal=True)
            )


def setup(app: Sphinx) -> None:
    app.add_lexer("csv", TextLexer)
    app.connect("doctree-read", link_to_sources, priority=100)  # before downloads are collected
