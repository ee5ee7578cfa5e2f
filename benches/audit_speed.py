#!/usr/bin/env python3
"""Times `runbook audit` beside a plain loop that loads each distinct `module load` line once, and prints a table.

The site has 300 pages and 2,300 modules, in a tree with no spider cache, and then ten times as many pages and lines.
Every kind of claim is on the pages. The cluster is a private one, so run tests/cluster/install first. The exit status
is 1 if a target is missed.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from site_speed import Row
from verify_speed import Environment, cluster, requests

LMOD = "/usr/share/lmod/lmod/init/bash"
PAGES, LINES, PACKAGES, VERSIONS = 300, 193, 767, ("1.0", "2.1", "3.2")
#: The most questions that the scheduler may get in a second. Each makes the controller answer this many requests.
QUESTIONS, REQUESTS_EACH = 10, 3

PAGE = """\
# Application {number}

The `{module}` module has it. Jobs go to the `debug` partition, or with `--partition=gpu` to a GPU.

| Partition | Nodes | Time limit |
|---|---|---|
| `debug` | 2 | 30 minutes |

The examples are in `/usr/share/doc`.

```bash
#!/bin/bash
#SBATCH --partition=debug --time={minutes}
{line}
srun {program} /etc/passwd
```

```console
$ ls -l results
$ grep done results/log
```
{python}"""


def write_modules(top: Path) -> None:
    for package in range(PACKAGES):
        for version in VERSIONS:
            prefix, file = top / f"sw/app{package}/{version}", top / f"modules/app{package}/{version}.lua"
            (prefix / "bin").mkdir(parents=True)
            (prefix / f"bin/tool{package}").touch(0o755)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f'whatis("Description: {package}")\nprepend_path("PATH", "{prefix}/bin")\n')


def write_site(site: Path, top: Path, scale: int) -> list[str]:
    """Returns the distinct lines. One in twenty names a module that has gone."""
    draw, lines = random.Random(scale), list[str]()
    while len(lines) < LINES * scale:
        # The lengths take turns, so that ten times the lines are ten times the work.
        names = [f"app{number}/{draw.choice(VERSIONS)}" for number in draw.sample(range(PACKAGES), 1 + len(lines) % 3)]
        line = "module load " + " ".join(names + ["app0/0.9"] * (len(lines) % 20 == 0 and "app0/" not in str(names)))
        lines += [line] * (line not in lines)
    (site / "docs").mkdir(parents=True)
    (site / "runbook.toml").write_text(f"[cluster.ruby]\nsetup = 'source {LMOD}; export MODULEPATH={top}/modules'\n")
    for number in range(PAGES * scale):
        line = lines[number % len(lines)]
        module = line.split()[2]
        python = "\n```python\nimport json\n```\n" * (number % 10 == 0)
        program, minutes = module.split("/")[0].replace("app", "tool"), 1 + number % 30
        text = PAGE.format(number=number, module=module, line=line, program=program, minutes=minutes, python=python)
        (site / f"docs/{number}.md").write_text(text)
    return lines


def audit(runbook: Path, site: Path, lines: list[str], environment: Environment) -> tuple[float, int]:
    """The seconds, and the controller's requests. It must find the modules that have gone, and nothing else."""
    before, started = requests(environment), time.perf_counter()
    command = [str(runbook), "audit", "--cluster", "ruby", "--json", "-"]
    ran = subprocess.run(command, cwd=site, env=environment | {"HOME": str(site)}, capture_output=True, check=False)
    seconds, report = time.perf_counter() - started, json.loads(ran.stdout)
    wrong = sum("app0/0.9" in lines[number % len(lines)] for number in range(report["pages"]))
    if [finding["code"] for finding in report["findings"]] != ["unknown-module"] * wrong:
        sys.exit(f"runbook did not find just the {wrong} modules that have gone: {report['findings'][:3]}")
    print(f"{report['pages']} pages, {report['judged']} claims judged, {seconds:.1f} s", file=sys.stderr)
    return seconds, requests(environment) - before


def loop(top: Path, lines: list[str]) -> float:
    script = f"source {LMOD}; export MODULEPATH={top}/modules\n" + "".join(f"({line})\n" for line in lines)
    started = time.perf_counter()
    subprocess.run(["bash"], input=script, text=True, env={"PATH": "/usr/bin:/bin"}, capture_output=True, check=False)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runbook", type=Path, help="a release binary")
    runbook = parser.parse_args().runbook.resolve()
    with cluster() as environment, tempfile.TemporaryDirectory(prefix="runbook-bench-") as folder:
        top = Path(folder)
        write_modules(top)
        lines, many = write_site(top / "small", top, 1), write_site(top / "large", top, 10)
        (small, asked), plain = audit(runbook, top / "small", lines, environment), loop(top, lines)
        large, _ = audit(runbook, top / "large", many, environment)
    rows = [
        Row(f"Audit {PAGES} pages", small, plain, "s", f"Loading its {LINES} lines", 2),
        Row(f"Audit {10 * PAGES} pages", large, small, "s", f"{PAGES} pages", 1 / 11),
        Row("Requests to the controller", asked / small, QUESTIONS * REQUESTS_EACH, "a second", "The limit", 1),
    ]
    print("| Work | runbook | Against | Ratio | Target |\n|---|--:|--:|--:|--:|", *rows, sep="\n")
    sys.exit(0 if all(row.holds for row in rows) else 1)


if __name__ == "__main__":
    main()
