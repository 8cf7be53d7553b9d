"""Sphinx's settings for the manual. scripts/manual builds it, with the checkout as its source."""

import gc
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path[:0] = [str(HERE), str(HERE / "stand_ins"), str(ROOT / "python")]
gc.disable()  # the pages are kept to the end, so collecting only takes time

project = "truestep"
root_doc = "README"
include_patterns = ["*.md", "docs/**.md", "docs/**.rst", "proofs-notes/*.md"]
exclude_patterns = ["build", ".*"]
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "headers",
    "mocks",
    "navigation",
    "source_pages",
]

# Markdown reads as it does on a forge.
myst_heading_anchors = 6
myst_enable_extensions = ["html_image", "strikethrough"]
smartquotes = False
highlight_language = "none"

# The docstrings are read without building the core or installing a framework.
autodoc_mock_imports = ["_truestep", "numpy", "torch", "transformers"]
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented"
default_role = "code"
maximum_signature_line_length = 90
napoleon_use_ivar = True
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"


html_theme = "furo"
html_title = project
html_copy_source = False
html_show_copyright = False
html_static_path = ["static"]
html_css_files = ["manual.css"]
