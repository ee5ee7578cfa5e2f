#!/usr/bin/env python3
"""Times a night of jobs in runbook, in ReFrame and by hand, and then how soon a verdict follows the end of a job.

Each guide has three independent jobs, which wait 15 s in the queue and run for 2 s. Both tools have their default
settings. ReFrame is installed with pip, into target/benches. The cluster is a private one, so run tests/cluster/install
first. The exit status is 1 if a target is missed.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from site_speed import ROOT, Row
from verify_speed import Environment, cluster, run

REFRAME = "reframe-hpc==4.10.4"
JOBS_IN_A_GUIDE = 3
BEGIN = "--begin=now+15"
WORK = "sleep 2; echo finished"
LENGTHS = (5, 40, 150)
LATEST_VERDICT = 2.0

CHECKS = f"""
import reframe
from reframe.core import builtins
from reframe.utility import sanity

@reframe.simple_test
class Job(reframe.RunOnlyRegressionTest):
    index = builtins.parameter(range(JOBS))
    valid_systems = valid_prog_environs = ["*"]
    executable, time_limit = {WORK!r}, "2m"

    @builtins.run_before("run")
    def queue(self):
        self.job.options = [{BEGIN!r}]

    @builtins.sanity_function
    def has_finished(self):
        return sanity.assert_found("finished", self.stdout)
"""
PARTITION = {"name": "debug", "scheduler": "squeue", "launcher": "local", "environs": ["builtin"]}
SETTINGS = {"systems": [{"name": "bench", "hostnames": [".*"], "partitions": [PARTITION]}]}


def install_reframe() -> Path:
    folder = ROOT / "target/benches/reframe"
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", REFRAME], check=True)
    return folder / "bin/reframe"


def job_queries(environment: Environment) -> int:
    report = subprocess.run(["sdiag"], env=environment, check=True, capture_output=True, text=True).stdout
    return sum(int(count) for count in re.findall(r"REQUEST_JOB_\w*INFO\w* .* count:(\d+)", report))


def submit_step(script: str) -> str:
    return f"<!-- runbook: submit expect=finished -->\n```bash\n{script}```\n\n"


def measure(command: list[str | Path], guides: int, environment: Environment) -> tuple[float, int]:
    """The seconds and the queries of one tool, in a directory that has the night in the form of each."""
    script, jobs = f"#!/bin/bash\n#SBATCH --time=2 {BEGIN}\n{WORK}\n", guides * JOBS_IN_A_GUIDE
    with tempfile.TemporaryDirectory(prefix="runbook-bench-") as name:
        folder = Path(name)
        for guide in range(guides):
            parts = [submit_step(script)] * JOBS_IN_A_GUIDE
            (folder / f"guide-{guide}.md").write_text("<!-- runbook: reset -->\n\n".join(parts))
        (folder / "job.sh").write_text(script)
        (folder / "checks.py").write_text(f"JOBS = {jobs}\n{CHECKS}")
        (folder / "settings.py").write_text(f"site_configuration = {SETTINGS!r}\n")
        before = job_queries(environment)
        status, seconds, _ = run(command, folder, environment | {"JOBS": str(jobs)})
    if status != 0:
        sys.exit(f"{command[0]} failed")
    return seconds, job_queries(environment) - before


def night(runbook: Path, guides: int, environment: Environment) -> list[Row]:
    by_hand = "for _ in $(seq $JOBS); do sbatch --quiet job.sh; done; while [[ $(squeue -h) ]]; do sleep 0.1; done"
    floor, _ = measure(["bash", "-c", by_hand], guides, environment)
    theirs = measure([install_reframe(), "-C", "settings.py", "-c", "checks.py", "-r"], guides, environment)
    ours = measure([runbook, "verify"], guides, environment)
    return [
        Row(f"{guides} guides", ours[0], theirs[0], "s", "ReFrame", 2),
        Row(f"{guides} guides", ours[0], floor, "s", "all jobs at once, by hand", 1 / 1.15),
        Row(f"Queries for {guides} guides", ours[1], theirs[1], "queries", "ReFrame", 1),
    ]


def delay(runbook: Path, seconds: int, environment: Environment) -> float:
    """From the last command of a job to the end of the run."""
    with tempfile.TemporaryDirectory(prefix="runbook-bench-") as name:
        end = Path(name) / "end"
        (Path(name) / "job.md").write_text(submit_step(f"#!/bin/bash\nsleep {seconds}; echo finished; : >{end}\n"))
        if run([runbook, "verify"], Path(name), environment)[0] != 0:
            sys.exit("runbook failed")
        return time.time() - end.stat().st_mtime


def verdict(runbook: Path, seconds: int, environment: Environment) -> Row:
    with ThreadPoolExecutor() as pool:
        delays = pool.map(lambda more: delay(runbook, seconds + more, environment), range(5))
        median = statistics.median(delays)
    return Row(f"From the end of a job of {seconds} s to its verdict", median, LATEST_VERDICT, "s", "the bound", 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runbook", type=Path, help="a release binary")
    parser.add_argument("--guides", type=int, nargs="+", default=[8, 40])
    arguments = parser.parse_args()
    runbook = arguments.runbook.resolve()
    with cluster() as environment:
        rows = [row for guides in arguments.guides for row in night(runbook, guides, environment)]
        rows += [verdict(runbook, seconds, environment) for seconds in LENGTHS]
    print("| Work | runbook | Against | Ratio | Target |\n|---|--:|--:|--:|--:|", *rows, sep="\n")
    sys.exit(0 if all(row.holds for row in rows) else 1)


if __name__ == "__main__":
    main()
