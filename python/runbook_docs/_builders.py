"""What MkDocs and Zensical know about the page that Python-Markdown is converting.

Python-Markdown tells an extension nothing about the page, so this looks at the processors that each builder adds.
"""

from __future__ import annotations

import functools
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markdown import Markdown


@dataclass(frozen=True)
class Context:
    #: An object that the builder makes anew for each build.
    build: object
    project: Path
    source: Path
    site: Path
    has_directory_urls: bool
    #: The page's path from the source folder.
    page: str
    #: Zensical rewrites the links in raw HTML too, and MkDocs does not.
    rewrites_links: bool

    def urls(self) -> dict[str, str]:
        """Plugins for blogs and translations move pages. Only MkDocs tells where."""
        files: Any = self.build
        return {} if self.rewrites_links else {file.src_uri: file.url for file in files.documentation_pages()}


def context(md: Markdown) -> Context | None:
    """Returns None if neither builder is converting a page."""
    if "relpath" in md.treeprocessors and hasattr(md.treeprocessors["relpath"], "files"):
        links: Any = md.treeprocessors["relpath"]
        # A blog converts each post again, to show its start on other pages.
        if "excerpt" in md.treeprocessors or not _is_outermost(md, links):
            return None
        config = links.config
        project = Path(config.config_file_path or "mkdocs.yml").absolute().parent
        source, site = Path(config.docs_dir), Path(config.site_dir)
        return Context(links.files, project, source, site, config.use_directory_urls, links.file.src_uri, False)
    if "rendering_context" in md.preprocessors:
        rendering: Any = md.preprocessors["rendering_context"]
        if not _is_outermost(md, rendering):
            return None
        config = rendering.config
        project = Path(config["root_dir"])
        source, site = project / config["docs_dir"], project / config["site_dir"]
        return Context(config, project, source, site, config["use_directory_urls"], rendering.page.path, True)
    return None


def _is_outermost(md: Markdown, processor: object) -> bool:
    """A plugin such as mkdocstrings converts parts of a page by themselves, with the page's own processors."""
    return vars(processor).setdefault("runbook_markdown", md) is md


def keep_out_of_cache(md: Markdown) -> None:
    """Zensical reuses a page until its source changes. That would keep a verdict after a new run has replaced it.

    It has no switch for that, and no hook that runs however a build ends. But it converts a page again if it cannot
    read the page's entry, and its JSON reader stops at 128 levels. So the page's metadata gets a list that is deeper.
    """
    if "rendering_context" in md.preprocessors:
        rendering: Any = md.preprocessors["rendering_context"]
        rendering.page.meta["runbook_uncached"] = json.loads("[" * 128 + "]" * 128)


@functools.cache
def rebuild_evidence_when_dirty() -> None:
    """`mkdocs build --dirty` skips a page whose source is unchanged, and it has no hook to say otherwise."""
    files = sys.modules.get("mkdocs.structure.files")
    if files is None:
        return
    is_modified = files.File.is_modified

    def is_modified_or_judged(file: Any) -> bool:
        if is_modified(file):
            return True
        if not file.is_documentation_page():
            return False
        built, above = Path(file.abs_dest_path), Path(file.abs_src_path or ".").parents
        audits = (audit for directory in above for audit in directory.glob(".runbook/audits/*/claims.json"))
        is_audited_since = any(audit.stat().st_mtime >= built.stat().st_mtime for audit in audits)
        return is_audited_since or b"runbook-evidence" in built.read_bytes()

    files.File.is_modified = is_modified_or_judged
