"""The extension for MkDocs and Zensical: ``markdown_extensions: [runbook_docs.markdown]``."""

from __future__ import annotations

import html
import logging
import re
import threading
import time
from typing import Any
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.postprocessors import Postprocessor
from markdown.preprocessors import Preprocessor
from markdown.treeprocessors import Treeprocessor
from markdown.util import HTML_PLACEHOLDER

from . import _builders, _evidence

_COMMENT = r"<!--(?:(?!-->).)*-->"
#: Comments, and right after them the placeholder that stands for a fence.
_MARKED_FENCE = re.compile(rf"((?:{_COMMENT}[\s>]*)+)(?:{HTML_PLACEHOLDER % '([0-9]+)'})?", re.DOTALL)
#: Titles and line numbers are no part of the code, and nor are tags.
_NOT_CODE = re.compile(r'<(td|span) class="(?:linenos|filename)".*?</\1>|<[^>]*>', re.DOTALL)

# MkDocs counts the warnings of the loggers below its own, for `--strict`.
_logger = logging.getLogger("mkdocs.extensions.runbook")


class _Latest:
    """The evidence of the current build. Each page has its own instance of the extension, so they share this."""

    lock = threading.Lock()
    build: object = None
    asked = 0.0
    pages: dict[str, _evidence.Page] = {}
    marks_any_page = False
    #: The steps of the pages that are built with other code than their source has.
    hidden: dict[str, list[int]] = {}
    #: A translated site is built once for each language, and the status page is about them all.
    urls: dict[str, str] = {}

    @classmethod
    def page(cls, context: _builders.Context) -> _evidence.Page | None:
        source = context.source / context.page
        with cls.lock:
            # While Zensical serves a site, it converts an edited page again within the same build.
            if context.build is not cls.build or source.is_file() and cls.asked < source.stat().st_mtime <= time.time():
                cls.asked = time.time()
                cls.hidden = cls.hidden if context.build is cls.build else {}
                cls.hidden.pop(context.page, None)
                evidence = cls._ask(context)
                cls.build, cls.pages, cls.marks_any_page = context.build, evidence["pages"], evidence["marks_any_page"]
                for warning in evidence["warnings"]:
                    _logger.warning("%s", warning)
            return cls.pages.get(context.page)

    @classmethod
    def withdraw(cls, context: _builders.Context, page: _evidence.Page) -> None:
        """Takes a page's steps out of the downloads. A macro may have hidden any of them."""
        with cls.lock:
            cls.hidden[context.page] = [block["step"] for block in page["blocks"] if block["step"] is not None]
            cls._ask(context)

    @classmethod
    def _ask(cls, context: _builders.Context) -> _evidence.Evidence:
        cls.urls.update(context.urls())
        return _evidence.ask(
            context.project,
            context.source,
            context.site,
            "/" if context.has_directory_urls else ".html",
            hidden=cls.hidden,
            urls=cls.urls,
            links_from_source=context.rewrites_links,
        )


class _MarkBlocks(Preprocessor):
    """Puts marks around each marked block. The fences have been turned into HTML by now, and wait in the stash."""

    page: _evidence.Page | None = None

    def run(self, lines: list[str]) -> list[str]:
        context = _builders.context(self.md)
        self.page = _Latest.page(context) if context else None
        if context and (self.page or _Latest.marks_any_page):
            _builders.keep_out_of_cache(self.md)
        if context is None or self.page is None:
            return lines
        stash: list[Any] = self.md.htmlStash.rawHtmlBlocks
        marked = [
            int(number)
            for comments, number in _MARKED_FENCE.findall("\n".join(lines))
            if number and _evidence.MARKS_A_BLOCK.search(comments)
        ]
        indices = _evidence.pair(self.page, [html.unescape(_NOT_CODE.sub("", stash[number])) for number in marked])
        if indices is None:
            _logger.warning("%s: %s", context.page, _evidence.MISMATCH)
            _Latest.withdraw(context, self.page)
            self.page = None
        for block, index in enumerate(indices or []):
            stash[marked[index]] = f"<!--before:{block}\x02-->{stash[marked[index]]}<!--after:{block}\x02-->"
        return lines


class _NoteTheEnd(Treeprocessor):
    """Other tree processors pass the text of headings through the postprocessors. What comes after them is the page."""

    has_come = False

    def run(self, root: Element) -> None:
        self.has_come = True


class _ShowEvidence(Postprocessor):
    """Replaces the marks. This comes last, so that no other processor changes the evidence or its links."""

    def __init__(self, md: Markdown, marker: _MarkBlocks, end: _NoteTheEnd) -> None:
        super().__init__(md)
        self.marker, self.end = marker, end

    def run(self, text: str) -> str:
        page, text = self.marker.page, _evidence.without_directives(text)
        is_whole_page, self.end.has_come = self.end.has_come, False
        if page is None or not is_whole_page:
            return text
        title, end, rest = text.partition("</h1>")
        text = title + end + page["summary"] + rest if end else page["summary"] + title

        def evidence(mark: re.Match[str]) -> str:
            block = page["blocks"][int(mark[2])]
            return block["before"] if mark[1] == "before" else block["after"]

        return _evidence.with_notices(page, re.sub(r"<!--(before|after):([0-9]+)\x02-->", evidence, text))


class RunbookExtension(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        _builders.rebuild_evidence_when_dirty()
        marker, end = _MarkBlocks(md), _NoteTheEnd(md)
        # Fences are converted at 25, and comments are taken out at 20.
        md.preprocessors.register(marker, "runbook", 24)
        md.treeprocessors.register(end, "runbook", -100)
        md.postprocessors.register(_ShowEvidence(md, marker, end), "runbook", -100)


def makeExtension(**settings: Any) -> RunbookExtension:
    return RunbookExtension(**settings)
