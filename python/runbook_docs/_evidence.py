"""Asks the runbook program for the evidence of a whole site. The program makes all the HTML and all the decisions."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import TypedDict

#: The words of a comment that marks the block below it.
MARKS_A_BLOCK = re.compile(r"\brunbook\s*:\s*(?:run|file|submit|output)\b", re.IGNORECASE)

MISMATCH = (
    "this page is built with other code than runbook read in its source, so it shows no evidence; "
    "look for a macro or a hook that changes a marked block"
)


class Block(TypedDict):
    """A marked block: its code, and the HTML that goes around it."""

    text: str
    before: str
    after: str


class Page(TypedDict):
    """A guide. Its summary goes below the title."""

    summary: str
    blocks: list[Block]


class Evidence(TypedDict):
    """The guides, by their paths from the source folder, and what is wrong with any of them."""

    pages: dict[str, Page]
    warnings: list[str]


class RunbookError(Exception):
    """The program is missing, or it cannot read the project."""


def ask(project: Path, source: Path, site: Path, ending: str, links_from_source: bool = False) -> Evidence:
    """Returns the evidence for the pages in `source`, and writes the status page into `site`.

    `ending` is what follows a page's name in its URL, such as `.html` or `/`. `links_from_source` is for a builder
    that rewrites every link as if it started at the page's source file.
    """
    options = ["--source", str(source.absolute()), "--site", str(site.absolute()), f"--ending={ending}"]
    options += ["--links-from-source"] * links_from_source
    ran = subprocess.run([_program(), "-C", str(project), "embed", *options], capture_output=True, check=False)
    if ran.returncode != 0:
        raise RunbookError(f"runbook cannot read this project:\n{ran.stderr.decode(errors='replace')}")
    evidence: Evidence = json.loads(ran.stdout)
    return evidence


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


def _program() -> str:
    """The program that was installed with this package, or else the one on the PATH."""
    try:
        own = [file.locate() for file in metadata.files("runbook-docs") or [] if file.name == "runbook"]
    except metadata.PackageNotFoundError:
        own = []
    program = next((str(path) for path in own if Path(path).is_file()), None) or shutil.which("runbook")
    if program is None:
        raise RunbookError("the runbook program is missing; install the package runbook-docs again")
    return program
