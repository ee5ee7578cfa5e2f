"""Asks the runbook program for the evidence of a whole site. The program makes all the HTML and all the decisions."""

from __future__ import annotations

import functools
import json
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, TypedDict

#: The words of a comment that marks the block below it.
MARKS_A_BLOCK = re.compile(r"\brunbook\s*:\s*(?:run|file|submit|output(?!\s+(?:table|image)))\b", re.IGNORECASE)

#: The first option of a directive that holds a value, and all that follows it.
VALUES = re.compile(r"\b(?:fill|answer)=.*", re.IGNORECASE | re.DOTALL)

COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)

MISMATCH = (
    "this page is built with other code than runbook read in its source, so it shows no evidence; "
    "look for a macro or a hook that changes a marked block"
)


class Block(TypedDict):
    """A marked block: its code, and the HTML that goes around it."""

    text: str
    #: The number of the step that it is. An `output` block has none.
    step: int | None
    before: str
    after: str


class Page(TypedDict):
    """A page that has evidence. Its summary goes below the title."""

    summary: str
    blocks: list[Block]
    #: Only the program reads these. See `with_notices`.
    notices: list[object]


class Evidence(TypedDict):
    """The pages that have evidence, by their paths from the source folder, and what is wrong with any of them."""

    pages: dict[str, Page]
    #: Whether the next audit may give evidence to a page that has no directive.
    marks_any_page: bool
    #: The text to publish in place of each copied source that holds values.
    copies: dict[str, str]
    warnings: list[str]


class RunbookError(Exception):
    """The program is missing, or it cannot read the project."""


def ask(
    project: Path,
    source: Path,
    site: Path | None,
    ending: str,
    *,
    hidden: Mapping[str, Sequence[int]],
    urls: Mapping[str, str],
    title: str | None = None,
    copied: Sequence[str] = (),
    links_from_source: bool = False,
) -> Evidence:
    """Returns the evidence for the pages in `source`. Writes the status page and the downloads into `site`, if given.

    `urls` has the URL of each page that the builder can tell. `ending` is what follows the name of any other, such as
    `.html` or `/`. `title` is the site's name. `hidden` has, for each page, the steps that readers do not see, which no
    download may hold. `copied` are the pages whose source is published.
    `links_from_source` is for a builder that rewrites every link as if it started at the page's source file.
    """
    options = ["--source", str(source.absolute()), f"--ending={ending}"]
    options += ["--site", str(site.absolute())] if site else []
    options += ["--links-from-source"] * links_from_source
    request = {"hidden": hidden, "copied": copied, "urls": urls, "title": title}
    evidence: Evidence = _run(["-C", str(project), "embed", *options], request)
    return evidence


def with_notices(page: Page, html: str) -> str:
    """Puts a notice below each false claim, and below each block that cannot run, in the page's finished HTML."""
    return _run(["embed", "--place"], {"html": html, "notices": page["notices"]}) if page["notices"] else html


def without_directives(html: str) -> str:
    """Drops the comments that are meant for runbook, misspelt or not. They may hold values."""

    def unless_directive(comment: re.Match[str]) -> str:
        is_directive = re.match(r"<!--[\s-]*runbook\s*:", comment[0], re.IGNORECASE) or VALUES.search(comment[0])
        return "" if is_directive else comment[0]

    return COMMENT.sub(unless_directive, html)


def pair(page: Page, shown: Sequence[str]) -> list[int] | None:
    """For each of the page's blocks, the index of the text in `shown` that has the same code.

    Returns None if one is missing, because a verdict must never stand beside code that did not run.
    """
    candidates = enumerate(shown)
    found = []
    for block in page["blocks"]:
        words = block["text"].split()
        index = next((index for index, text in candidates if text.split() == words), None)
        if index is None:
            return None
        found.append(index)
    return found


def _run(arguments: Sequence[str], request: Mapping[str, object]) -> Any:
    command = [_program(), *arguments]
    ran = subprocess.run(command, input=json.dumps(request).encode(), capture_output=True, check=False)
    if ran.returncode != 0:
        raise RunbookError(f"runbook cannot read this project:\n{ran.stderr.decode(errors='replace')}")
    return json.loads(ran.stdout)


@functools.cache
def _program() -> str:
    """The program that was installed with this package, or else the one on the PATH."""
    try:
        files = metadata.files("runbook-docs") or []
        own = [file.locate() for file in files if file.name in ("runbook", "runbook.exe")]
    except metadata.PackageNotFoundError:
        own = []
    program = next((str(path) for path in own if Path(path).is_file()), None) or shutil.which("runbook")
    if program is None:
        raise RunbookError("the runbook program is missing; install the package runbook-docs again")
    return program
