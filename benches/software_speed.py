#!/usr/bin/env python3
"""Times writing a software list beside Lmod's own `spider`, times the page's filter in Chromium, and prints a table.

Each package has four versions, and half of the packages lie in a hierarchy of compilers. There is no spider cache.
The exit status is 1 if a target is missed.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from site_speed import ROOT, Row

LMOD = Path("/usr/share/lmod/lmod")
VERSIONS, COMPILERS = ("1.0", "2.9", "2.10", "3.2"), ("11", "12", "13", "14")
PAGE = "# Software\n\n<!-- runbook: table software -->\n"
MODULEFILE = """\
whatis("Description: Package {number} solves sparse systems of equations, and writes its results in several formats.")
whatis("URL: https://example.org/app{number}")
prepend_path("PATH", "/sw/app{number}/{version}/bin")
"""
RUNS, MOST_MILLISECONDS = 3, 100


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def write_modules(top: Path, packages: int) -> None:
    for compiler in COMPILERS:
        write(top / f"core/gcc/{compiler}.lua", f'prepend_path("MODULEPATH", "{top}/gcc{compiler}")\n')
    for number in range(1, packages):
        for version, compiler in zip(VERSIONS, COMPILERS):
            directory = f"gcc{compiler}" if number % 2 else "core"
            write(top / f"{directory}/app{number}/{version}.lua", MODULEFILE.format(number=number, version=version))


def timed(command: list[str | Path], site: Path) -> float:
    environment = {"PATH": "/usr/bin:/bin", "HOME": str(site), "LANG": "C.UTF-8"}
    started = time.perf_counter()
    subprocess.run(command, cwd=site, env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def write_list(runbook: Path, site: Path, packages: int) -> float:
    shutil.rmtree(site / ".runbook", ignore_errors=True)
    write(site / "docs/index.md", PAGE)
    seconds = timed([runbook, "verify", "--cluster", "ruby", "--update"], site)
    rows = (site / "docs/index.md").read_text().count("\n| `")
    if rows != packages:
        sys.exit(f"the list has {rows} packages, and the cluster has {packages}")
    return seconds


def slowest_filter(runbook: Path, site: Path) -> float:
    timed([runbook, "build"], site)
    subprocess.run([ROOT / "tests/browser/install"], stdout=subprocess.DEVNULL, check=True)
    command = ["node", str(ROOT / "tests/browser/filter_time.js"), (site / "public/index.html").as_uri()]
    return float(max(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout).values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runbook", type=Path, help="a release binary")
    parser.add_argument("--modules", type=int, default=20_000)
    arguments = parser.parse_args()
    runbook, packages = arguments.runbook.resolve(), arguments.modules // len(VERSIONS)
    with tempfile.TemporaryDirectory(prefix="runbook-bench-") as folder:
        modules, site = Path(folder, "modules"), Path(folder, "site")
        write_modules(modules, packages)
        setup = f"source {LMOD}/init/bash; export MODULEPATH={modules}/core"
        write(site / "runbook.toml", f"[cluster.ruby]\nsetup = '{setup}'\n")
        spider: list[str | Path] = [LMOD / "libexec/spider", "-o", "spider-json", modules / "core"]
        times = [(write_list(runbook, site, packages), timed(spider, site)) for _ in range(RUNS)]
        (ours, theirs), size = map(min, zip(*times)), f"{arguments.modules:,} modules"
        again = timed([runbook, "verify", "--cluster", "ruby", "--update"], site)
        rows = [
            Row(f"Write the list of {size}", ours, theirs, "s", "`spider`", 1 / 1.2),
            Row("Find it unchanged", again, theirs, "s", "`spider`", 1 / 1.2),
            Row(
                "The slowest key in its filter", slowest_filter(runbook, site), MOST_MILLISECONDS, "ms", "The limit", 1
            ),
        ]
    print("| Work | runbook | Against | Ratio | Target |\n|---|--:|--:|--:|--:|", *rows, sep="\n")
    sys.exit(0 if all(row.holds for row in rows) else 1)


if __name__ == "__main__":
    main()
