#!/usr/bin/env python3
"""Times `runbook verify --watch` from a save to its verdict, in a guide that holds an allocation, and prints a table.

The edited step compiles and runs a C program. Its own time is that of the same commands in a plain bash, in the same
run. The cluster is a private one, so run tests/cluster/install first. The exit status is 1 if the target is missed.
"""

import argparse
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from verify_speed import Environment, cluster

EDITS = 15
MOST_ADDED_SECONDS = 0.3
PROGRAM = '#include <stdio.h>\nint main(void) { printf("edit %d\\n", EDIT); }\n'


def command(edit: int) -> str:
    return f"gcc -DEDIT={edit} hello.c -o hello && ./hello"


def guide(edit: int) -> str:
    return (
        f"<!-- runbook: file hello.c -->\n```c\n{PROGRAM}```\n\n"
        "<!-- runbook: run -->\n```console\n$ srun --pty bash\n```\n\n"
        f"<!-- runbook: run expect='edit {edit}' -->\n```console\n$ {command(edit)}\n$ exit\n```\n"
    )


def await_result(log: Iterator[str], result: str) -> None:
    line = next((line for line in log if line.startswith("Draft: ")), "no result")
    if not line.startswith(f"Draft: {result}"):
        sys.exit(f"runbook said: {line}")


def measure(runbook: Path, folder: Path, environment: Environment) -> list[tuple[float, float]]:
    """For each edit, the seconds to the verdict and the seconds that bash alone takes."""
    page, times = folder / "guide.md", []
    page.write_text(guide(0))
    (folder / "hello.c").write_text(PROGRAM)
    arguments = [str(runbook), "verify", "--watch"]
    with subprocess.Popen(arguments, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as watching:
        log = iter(watching.stdout or ())
        try:
            await_result(log, "pass, 3 steps")
            for edit in range(1, EDITS + 1):
                began = time.perf_counter()
                subprocess.run(["bash", "-c", command(edit)], cwd=folder, check=True, stdout=subprocess.DEVNULL)
                saved = time.perf_counter()
                page.write_text(guide(edit))
                await_result(log, "pass, 1 step")
                times.append((time.perf_counter() - saved, saved - began))
        finally:
            watching.send_signal(signal.SIGINT)
            watching.communicate()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runbook", type=Path, help="a release binary")
    runbook = parser.parse_args().runbook.resolve()
    with cluster() as environment, tempfile.TemporaryDirectory(prefix="runbook-bench-") as folder:
        times = measure(runbook, Path(folder), environment | {"HOME": folder})
    verdict, own = (statistics.median(column) for column in zip(*times, strict=True))
    holds = verdict - own <= MOST_ADDED_SECONDS
    target = f"At most {MOST_ADDED_SECONDS} s more{'' if holds else ', MISSED'}"
    print(f"The median of {EDITS} edits. The slowest took {max(seconds for seconds, _ in times):.2f} s.\n")
    print("| Work | runbook | Against | Ratio | Target |\n|---|--:|--:|--:|--:|")
    cells = ["Save to verdict", f"{verdict:.2f} s", f"The step alone: {own:.2f} s", f"{verdict - own:.2f} s more"]
    print(f"| {' | '.join(cells)} | {target} |")
    sys.exit(0 if holds else 1)


if __name__ == "__main__":
    main()
