#!/usr/bin/env python3
"""Times `runbook verify` beside byexample on a guide of mixed steps, with Slurm up, and prints a table.

Both tools check the same commands and output, each in its own syntax. byexample is installed with pip, into
target/benches. The cluster is a private one, so run tests/cluster/install first. The exit status is 1 if a target is
missed.
"""

import argparse
import getpass
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path

from site_speed import ROOT, Row

BYEXAMPLE = "byexample==11.0.0"
STEPS = 200
ROUNDS = 9
MOST_REQUESTS = 5
FLOOD_MB = 500

#: For each tool: its arguments, and what stands before a step's command.
TOOLS = {
    "runbook": (["verify"], "<!-- runbook: run -->\n```console\n"),
    "byexample": (["-l", "shell"], "```shell\n"),
}

#: What the daemons send each other. All else that the controller counts is a user's request.
NOT_ASKED = re.compile(r"MESSAGE_|REQUEST_STATS_|REQUEST_CONTROL_STATUS|REQUEST_CONFIG")

Environment = dict[str, str]


def steps() -> Iterator[tuple[str, str]]:
    """Commands with their output, as guides have them: folders, files, variables, programs, pipes and loops."""
    yield "mkdir -p bin && cp /usr/bin/expr bin/solve && PATH=$PWD/bin:$PATH", ""
    for run in count(1):
        yield f"mkdir -p runs/{run} && cd runs/{run}", ""
        yield f"export CASE=case{run} SIZE={run + 9}", ""
        yield "seq $SIZE > $CASE.dat", ""
        yield "wc -l $CASE.dat", f"{run + 9} case{run}.dat"
        yield "../../bin/solve $SIZE + 1", f"{run + 10}"
        yield "sort -rn $CASE.dat | head -n 1", f"{run + 9}"
        yield "total=$(awk '{ sum += $1 } END { print sum }' $CASE.dat)", ""
        yield 'echo "$CASE: $total"', f"case{run}: {sum(range(run + 10))}"
        yield "for n in 1 2; do solve $n + $SIZE; done | paste -sd,", f"{run + 10},{run + 11}"
        yield "ls && cd ../..", f"case{run}.dat"


def page(opening: str, length: int, *, is_right: bool) -> str:
    chosen = list(islice(steps(), length))
    if not is_right:
        chosen[-1] = (chosen[-1][0], "wrong")
    return "".join(f"{opening}$ {command}\n{output}".rstrip() + "\n```\n\n" for command, output in chosen)


def install_byexample() -> Path:
    folder = ROOT / "target/benches/verify-peers"
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", "--disable-pip-version-check", BYEXAMPLE], check=True)
    return folder / "bin/byexample"


@contextmanager
def cluster() -> Iterator[Environment]:
    """The environment of a user on its login node."""
    ctl = ROOT / "tests/cluster/ctl"
    with tempfile.TemporaryDirectory(prefix="runbook-cluster.", dir="/tmp") as folder:
        subprocess.run([ctl, "up", folder], check=True)
        try:
            known = dict(line.split("=", 1) for line in (Path(folder) / "env.vars").read_text().splitlines())
            environment = {"PATH": os.environ["PATH"], "USER": getpass.getuser(), "LANG": "C.UTF-8"}
            yield environment | {name: known[name] for name in ("PATH", "SLURM_CONF", "MODULEPATH") if name in known}
        finally:
            subprocess.run([ctl, "down", folder], check=True)


def requests(environment: Environment) -> int:
    """How many the controller has answered so far."""
    report = subprocess.run(["sdiag"], env=environment, check=True, capture_output=True, text=True).stdout
    by_type = report.split("statistics by message type")[1].split("statistics by user")[0]
    counts = re.findall(r"^\s*(\w+) .* count:(\d+)", by_type, re.MULTILINE)
    return sum(int(number) for name, number in counts if not NOT_ASKED.match(name))


def run(command: list[str | Path], folder: Path, environment: Environment) -> tuple[int, float, float]:
    """The exit status, the seconds, and the peak MiB of the largest process."""
    quiet = subprocess.DEVNULL
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=environment | {"HOME": str(folder)}, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    return status, time.perf_counter() - started, usage.ru_maxrss / 1024


def check(name: str, program: Path, environment: Environment, *, length: int = STEPS, is_right: bool = True) -> float:
    """A tool must pass a right page and refuse one whose last step is wrong, or its time is no result."""
    arguments, opening = TOOLS[name]
    with tempfile.TemporaryDirectory(prefix="runbook-bench-") as folder:
        (Path(folder) / "steps.md").write_text(page(opening, length, is_right=is_right))
        status, seconds, _ = run([program, *arguments, "steps.md"], Path(folder), environment)
    if (status == 0) != is_right:
        sys.exit(f"{name} {'refused a right' if is_right else 'passed a wrong'} page")
    return seconds


def race(programs: dict[str, Path], environment: Environment, rounds: int) -> tuple[dict[str, float], int]:
    """The best time of each, and the most requests in one run. They take turns, so that a busy spell falls on both."""
    before = requests(environment)
    subprocess.run(["squeue"], env=environment, check=True, stdout=subprocess.DEVNULL)
    if requests(environment) == before:
        sys.exit("sdiag did not count a request")
    for name, program in programs.items():
        check(name, program, environment, length=9, is_right=False)
    best, most = dict.fromkeys(programs, float("inf")), 0
    for _ in range(rounds):
        before = requests(environment)
        for name, program in programs.items():
            best[name] = min(best[name], check(name, program, environment))
        most = max(most, requests(environment) - before)
    return best, most


def flood(runbook: Path, environment: Environment) -> float:
    """Peak MiB for a step whose assertion holds only at the very end of its output."""
    command = f"yes $(printf %099d 0) | head -c {FLOOD_MB}MB; echo the end"
    with tempfile.TemporaryDirectory(prefix="runbook-bench-") as folder:
        (Path(folder) / "flood.md").write_text(f"<!-- runbook: run expect='the end' -->\n```bash\n{command}\n```\n")
        status, seconds, mebibytes = run([runbook, "verify", "--update"], Path(folder), environment)
    if status != 0:
        sys.exit("runbook failed on the flood")
    print(f"{FLOOD_MB} MB in {seconds:.1f} s", file=sys.stderr)
    return mebibytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runbook", type=Path, help="a release binary")
    parser.add_argument("--rounds", type=int, default=ROUNDS, help="how many times each tool runs the guide")
    arguments = parser.parse_args()
    programs = {"runbook": arguments.runbook.resolve(), "byexample": install_byexample()}
    with cluster() as environment:
        slurm = subprocess.run(["sinfo", "--version"], env=environment, check=True, capture_output=True, text=True)
        best, asked = race(programs, environment, arguments.rounds)
        memory = flood(programs["runbook"], environment)
    speed = Row(f"Verify {STEPS} mixed steps", best["runbook"], best["byexample"], "s", "byexample", 1.5)
    peak = Row(f"Peak memory, a step that prints {FLOOD_MB} MB", memory, 64, "MiB", "the bound", 1)
    is_polite = asked <= MOST_REQUESTS
    load = f"| Requests to the controller | {asked} | | | At most {MOST_REQUESTS}{'' if is_polite else ', MISSED'} |"
    print(f"{BYEXAMPLE}, {slurm.stdout.strip()}, {os.cpu_count()} cores, best of {arguments.rounds}\n")
    print("| Work | runbook | Against | Ratio | Target |\n|---|--:|--:|--:|--:|", speed, load, peak, sep="\n")
    sys.exit(0 if speed.holds and is_polite and peak.holds else 1)


if __name__ == "__main__":
    main()
