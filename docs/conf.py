"""Sphinx's settings. Its source is the whole checkout, so the pages link to each other as they do there."""

from pathlib import Path

from pygments.lexers import PythonLexer
from sphinx.highlighting import lexers

from eigenmetric import __version__

project, release = "eigenmetric", __version__
copyright = "The eigenmetric contributors"

extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autosummary",
    "sphinx_gallery.gen_gallery",
    "sphinxcontrib.mermaid",
]
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/**", "*/README.md"]
exclude_patterns = [".*", "site", "results", "docs/templates"]
myst_heading_anchors = 4
myst_fence_as_directive = ["mermaid"]
lexers["snakemake"] = PythonLexer()

templates_path = [str(Path(__file__).with_name("templates"))]
numpydoc_show_class_members = False
numpydoc_class_members_toctree = False
numpydoc_attributes_as_param_list = False
autodoc_typehints = "none"

sphinx_gallery_conf = {
    "examples_dirs": "examples/gallery",
    "gallery_dirs": "docs/gallery",
    "within_subsection_order": "FileNameSortKey",
    "download_all_examples": False,
    "write_computation_times": False,
    "abort_on_example_error": True,
}

html_theme = "pydata_sphinx_theme"
html_title = f"eigenmetric {__version__}"
html_show_sourcelink = False
smartquotes = False
