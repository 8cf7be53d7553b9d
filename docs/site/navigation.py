"""Gives the pages the sidebar of navigation.toml, so that their Markdown needs no directives."""

import shutil
import tomllib
from pathlib import Path

from sphinx.application import Sphinx


def toctree(pages: list[str], caption: str = "") -> str:
    options = [":hidden:", *([f":caption: {caption}"] if caption else [])]
    return "\n".join(["\n\n```{toctree}", *options, *(f"/{page}" for page in pages), "```\n"])


def add_toctrees(app: Sphinx, page: str, source: list[str]) -> None:
    sections = tomllib.loads(Path(app.srcdir, "docs/site/navigation.toml").read_text())
    below = sections.pop("below", {})
    if page == app.config.root_doc:
        source[0] += "".join(toctree(pages, caption) for caption, pages in sections.items())
    elif page in below:
        source[0] += toctree(below[page])


def add_index(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        shutil.copy(app.outdir / f"{app.config.root_doc}.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_toctrees)
    app.connect("build-finished", add_index)
