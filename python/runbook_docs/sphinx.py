"""The Sphinx extension: ``extensions = ["runbook_docs.sphinx"]``."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.environment import BuildEnvironment
from sphinx.errors import ExtensionError
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging

from . import _evidence

#: The builders that write one web page for each document, and whether a page's URL is a directory.
_BUILDERS = {"html": False, "readthedocs": False, "dirhtml": True, "readthedocsdirhtml": True}
#: This file, in the built site, says which evidence each page was last written with.
_DIGESTS = ".runbook-digests"

_logger = logging.getLogger(__name__)


class _Build:
    """The evidence of the build that is running."""

    def __init__(self) -> None:
        self.pages: dict[str, _evidence.Page] = {}
        self.written: dict[str, str] = {}

    def find_outdated(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        """Asks for the evidence, and returns the documents that were last written with other evidence."""
        builder = app.builder
        if not isinstance(builder, StandaloneHTMLBuilder) or builder.name not in _BUILDERS:
            return []
        ending = "/" if _BUILDERS[builder.name] else builder.link_suffix
        try:
            evidence = _evidence.ask(Path(app.confdir), Path(app.srcdir), Path(app.outdir), ending)
        except _evidence.RunbookError as error:
            raise ExtensionError(str(error)) from error
        for warning in evidence["warnings"]:
            _logger.warning("%s", warning, type="runbook")
        self.pages = {env.path2doc(path) or "": page for path, page in evidence["pages"].items()}
        try:
            self.written = json.loads((Path(app.outdir) / _DIGESTS).read_bytes())
        except (OSError, ValueError):
            self.written = {}
        return [name for name in env.found_docs if self.written.get(name) != self.digest(name)]

    def digest(self, name: str) -> str | None:
        page = self.pages.get(name)
        return hashlib.sha256(json.dumps(page).encode()).hexdigest() if page else None

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        if error is None and (self.pages or self.written):
            digests = {name: self.digest(name) for name in self.pages}
            (Path(app.outdir) / _DIGESTS).write_text(json.dumps(digests))


def _marked_blocks(document: nodes.document) -> Iterator[tuple[nodes.Element, nodes.Element]]:
    """Each directive that marks a block, and the next block of code after it."""
    directive = None
    for node in document.findall(nodes.Element):
        if isinstance(node, (nodes.comment, nodes.raw)):
            if _evidence.MARKS_A_BLOCK.search(node.astext()):
                directive = node
        elif directive is not None and isinstance(node, (nodes.literal_block, nodes.doctest_block)):
            yield directive, node
            directive = None


def _html(html: str) -> nodes.raw:
    return nodes.raw("", html, format="html")


def _show(page: _evidence.Page, document: nodes.document, name: str) -> None:
    marked = list(_marked_blocks(document))
    indices = _evidence.pair(page, [code.astext() for _, code in marked])
    if indices is None:
        _logger.warning(_evidence.MISMATCH, location=name, type="runbook")
        return
    for block, index in zip(page["blocks"], indices):
        directive, code = marked[index]
        # An HTML comment would reach the reader, and it may hold the value of a placeholder.
        if isinstance(directive, nodes.raw) and directive.astext().rstrip().endswith("-->"):
            directive.parent.remove(directive)
        whole = code.parent if code.parent.get("literal_block") else code
        position = whole.parent.index(whole)
        whole.parent.insert(position + 1, _html(block["after"]))
        whole.parent.insert(position, _html(block["before"]))
    section = next(document.findall(nodes.section), None)
    if section is None:
        document.insert(0, _html(page["summary"]))
    else:
        section.insert(1, _html(page["summary"]))


def setup(app: Sphinx) -> dict[str, Any]:
    build = _Build()

    class ShowEvidence(SphinxPostTransform):
        # This runs before `only` removes blocks and before extensions rebuild their tabs.
        default_priority = 5

        def run(self, **_: Any) -> None:
            page = build.pages.get(self.env.docname)
            if page:
                _show(page, self.document, self.env.docname)

    app.add_post_transform(ShowEvidence)
    app.connect("env-updated", build.find_outdated)
    app.connect("build-finished", build.finish)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
