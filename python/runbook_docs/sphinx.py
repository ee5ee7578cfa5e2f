"""The Sphinx extension: ``extensions = ["runbook_docs.sphinx"]``."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.environment import BuildEnvironment
from sphinx.errors import ExtensionError
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.writers.html5 import HTML5Translator

from . import _evidence

#: The builders that write one web page for each document, and whether a page's URL is a directory.
_BUILDERS = {"html": False, "readthedocs": False, "dirhtml": True, "readthedocsdirhtml": True}
#: This file, in the built site, says which evidence each page was last written with.
_DIGESTS = ".runbook-digests"


_logger = logging.getLogger(__name__)


class _Build:
    """The evidence of the build that is running."""

    def __init__(self) -> None:
        #: What follows a page's name in its URL. It is None for a builder that shows no evidence.
        self.ending: str | None = None
        #: The pages that have evidence, and the paths of their sources, by their names.
        self.pages: dict[str, _evidence.Page] = {}
        self.paths: dict[str, str] = {}
        #: The text that each of these copies of a source must have.
        self.copies: dict[Path, str] = {}
        self.written: dict[str, str] = {}

    def find_outdated(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        """Asks for the evidence, and returns the documents that were last written with other evidence."""
        builder = app.builder
        if not isinstance(builder, StandaloneHTMLBuilder):
            return []
        copies = list(_copies(app, env))
        ending = "/" if _BUILDERS.get(builder.name) else builder.link_suffix
        evidence = _ask(app, None, ending, hidden={}, copied=[source for source, _ in copies])
        self.copies = {copy: evidence["copies"][source] for source, copy in copies if source in evidence["copies"]}
        if builder.name not in _BUILDERS:
            return []
        for warning in evidence["warnings"]:
            _logger.warning("%s", warning, type="runbook")
        self.ending = ending
        self.paths = {env.path2doc(path) or path: path for path in evidence["pages"]}
        self.pages = {name: evidence["pages"][path] for name, path in self.paths.items()}
        try:
            self.written = json.loads((Path(app.outdir) / _DIGESTS).read_bytes())
        except (OSError, ValueError):
            self.written = {}
        return [name for name in env.found_docs if self.written.get(name) != self.digest(name)]

    def digest(self, name: str) -> str | None:
        page = self.pages.get(name)
        return hashlib.sha256(json.dumps(page).encode()).hexdigest() if page else None

    def place_notices(self, _: Sphinx, name: str, __: str, context: dict[str, Any], ___: object) -> None:
        if name in self.pages and self.pages[name]["summary"] in context.get("body", ""):
            context["body"] = _evidence.with_notices(self.pages[name], context["body"])

    def hidden_steps(self, app: Sphinx, name: str) -> list[int]:
        """Only the written page tells what `only`, `ifconfig`, `todo` and their like have left out."""
        assert isinstance(app.builder, StandaloneHTMLBuilder)
        file = Path(app.builder.get_outfilename(name))
        html = file.read_text(app.config.html_output_encoding) if name in app.env.found_docs and file.exists() else ""
        blocks = self.pages[name]["blocks"]
        return [block["step"] for block in blocks if block["step"] is not None and block["before"] not in html]

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        for copy, text in self.copies.items():
            if copy.exists():
                copy.write_bytes(text.encode())
        if error is not None or self.ending is None:
            return
        hidden = {path: self.hidden_steps(app, name) for name, path in self.paths.items()}
        _ask(app, Path(app.outdir), self.ending, hidden=hidden, copied=[])
        if self.pages or self.written:
            digests = {name: self.digest(name) for name in self.pages}
            (Path(app.outdir) / _DIGESTS).write_text(json.dumps(digests))


def _ask(
    app: Sphinx, site: Path | None, ending: str, *, hidden: dict[str, list[int]], copied: list[str]
) -> _evidence.Evidence:
    urls = {_source(app.env, name): app.builder.get_target_uri(name) for name in app.env.found_docs}
    project, source, title = Path(app.confdir), Path(app.srcdir), app.config.project
    try:
        return _evidence.ask(project, source, site, ending, hidden=hidden, urls=urls, title=title, copied=copied)
    except _evidence.RunbookError as error:
        raise ExtensionError(str(error)) from error


def _source(env: BuildEnvironment, name: str) -> str:
    return Path(env.doc2path(name, False)).as_posix()


def _copies(app: Sphinx, env: BuildEnvironment) -> Iterator[tuple[str, Path]]:
    """Each page whose source Sphinx may copy into the site, and where the copy goes."""
    suffix = app.config.html_sourcelink_suffix
    for name in env.found_docs:
        source = _source(env, name)
        yield source, Path(app.outdir, "_sources", source if source.endswith(suffix) else source + suffix)
    for download, (_, copy) in env.dlfiles.items():
        if str(download).endswith(tuple(app.config.source_suffix)):
            yield str(download), Path(app.outdir, "_downloads", copy)


class _ForgetValues(SphinxTransform):
    """Takes the values of directives out of a document as soon as it has been read.

    Comments reach several of Sphinx's formats and its search index, and `.doctrees` often lies inside the site.
    """

    default_priority = 5

    def apply(self, **_: Any) -> None:
        for node in self.document.findall(nodes.Element):
            if isinstance(node, (nodes.comment, nodes.raw)) and _evidence.VALUES.search(text := node.astext()):
                if isinstance(node, nodes.comment):
                    node[:] = [nodes.Text(_evidence.VALUES.sub("...", text))]
                else:
                    node[:] = [nodes.Text(_evidence.COMMENT.sub(_comment_without_values, text))]
                holder: nodes.Element | None = node
                while holder is not None:
                    holder.rawsource, holder = "", holder.parent


def _comment_without_values(comment: re.Match[str]) -> str:
    return _evidence.VALUES.sub("... -->", comment[0])


def _marked_blocks(document: nodes.document) -> Iterator[nodes.Element]:
    """The next block of code after each directive that marks one."""
    is_marked = False
    for node in document.findall(nodes.Element):
        if isinstance(node, (nodes.comment, nodes.raw)):
            is_marked = is_marked or _evidence.MARKS_A_BLOCK.search(node.astext()) is not None
        elif is_marked and isinstance(node, (nodes.literal_block, nodes.doctest_block)):
            yield node
            is_marked = False


class _Html(nodes.General, nodes.Element):
    """Unlike a `raw` node it has no text, so Sphinx's search does not read it."""


def _write_html(translator: HTML5Translator, node: _Html) -> None:
    translator.body.append(node["html"])
    raise nodes.SkipNode


def _show(page: _evidence.Page, document: nodes.document, name: str) -> None:
    marked = list(_marked_blocks(document))
    for raw in document.findall(nodes.raw):
        raw[:] = [nodes.Text(_evidence.without_directives(raw.astext()))]
    indices = _evidence.pair(page, [code.astext() for code in marked])
    if indices is None:
        _logger.warning(_evidence.MISMATCH, location=name, type="runbook")
        return
    for block, index in zip(page["blocks"], indices):
        code = marked[index]
        whole = code.parent if code.parent.get("literal_block") else code
        position = whole.parent.index(whole)
        whole.parent.insert(position + 1, _Html(html=block["after"]))
        whole.parent.insert(position, _Html(html=block["before"]))
    section = next(document.findall(nodes.section), None)
    if section is None:
        document.insert(0, _Html(html=page["summary"]))
    else:
        section.insert(1, _Html(html=page["summary"]))


def setup(app: Sphinx) -> dict[str, Any]:
    build = _Build()

    class ShowEvidence(SphinxPostTransform):
        # This runs before `only` removes blocks and before extensions rebuild their tabs.
        default_priority = 5

        def run(self, **_: Any) -> None:
            page = build.pages.get(self.env.docname)
            if page:
                _show(page, self.document, self.env.docname)

    app.add_node(_Html, html=(_write_html, None))
    app.add_transform(_ForgetValues)
    app.add_post_transform(ShowEvidence)
    app.connect("env-updated", build.find_outdated)
    app.connect("html-page-context", build.place_notices, priority=100)
    # Other extensions may rewrite or pack the site when the build has finished.
    app.connect("build-finished", build.finish, priority=0)
    return {"env_version": 1, "parallel_read_safe": True, "parallel_write_safe": True}
