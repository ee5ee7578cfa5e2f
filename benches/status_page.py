#!/usr/bin/env python3
"""Measures the status page of 500 guides on four clusters, with 400 nights of history.

    benches/status_page.py RUNBOOK [DIRECTORY]

One guide is really verified on each cluster, once to a pass and once to a failure. Its records are copied for all the
guides, and the histories are drawn at random from a fixed seed. As in a real project, a run that ends as the one before
it did is in the cluster's history. The exit code is 1 if the page is over 500 kB when compressed. The project is kept
if DIRECTORY is given.
"""

import gzip
import json
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

GUIDES, NIGHTS, LARGEST = 500, 400, 500_000
CLUSTERS = ["ascend", "owens", "pitzer", "ruby"]
STEP = """<!-- runbook: run sample metric='bandwidth /([0-9]+) GB/ GB/s >=10' -->
```console
$ echo 20 GB/s; test -z "$BROKEN"
```
"""


def real_records(runbook: Path, root: Path) -> dict[tuple[str, str], Any]:
    """Returns a record for each cluster and verdict."""
    records = {}
    (root / "runbooks/first.md").write_text(STEP)
    for verdict, broken in [("pass", ""), ("fail", "yes")]:
        (root / "runbook.toml").write_text("".join(f"cluster.{name}.setup = 'BROKEN={broken}'\n" for name in CLUSTERS))
        for cluster in CLUSTERS:
            subprocess.run([runbook, "-C", root, "verify", "--cluster", cluster], capture_output=True)
            record = json.loads((root / f".runbook/records/runbooks/first.md/{cluster}.json").read_text())
            assert record["run"]["verdict"] == verdict, record
            records[cluster, verdict] = record
    (root / "runbooks/first.md").unlink()
    shutil.rmtree(root / ".runbook")
    return records


def history(draw: random.Random, last: datetime, is_down: bool) -> list[dict[str, Any]]:
    """A guide breaks on one night in fifty, and stays broken for five nights on average."""
    lines, cause = [], None
    for ago in reversed(range(NIGHTS)):
        if draw.random() < (0.2 if cause else 0.02):
            cause = None if cause else f"module `app{draw.randrange(12)}/1.{ago // 30}` is gone"
        time = (last - timedelta(days=ago)).strftime("%FT%TZ")
        line: dict[str, Any] = {"format": 2, "time": time, "verdict": "pass", "seconds": 9.5, "steps": "0"}
        if is_down and ago < 4:
            line |= {"verdict": "unavailable", "reason": "ssh: connect to host login port 22: Connection timed out"}
        elif cause:
            line |= {"verdict": "fail", "reason": "the command exited 1", "cause": cause}
        else:
            line |= {"metrics": {"bandwidth": round(draw.gauss(20, 1), 2)}}
        lines.append(line)
    return lines


def changes_in(lines: list[dict[str, Any]], draw: random.Random, days: dict[str, list[Any]]) -> list[dict[str, Any]]:
    """Returns the runs that change something, and moves the others to `days`."""
    changes: list[dict[str, Any]] = []
    for line in lines:
        if not changes or any(line.get(key) != changes[-1].get(key) for key in ["verdict", "cause"]):
            changes.append(line | {"record": draw.randbytes(8).hex()})
            continue
        time = datetime.fromisoformat(line["time"])
        after = 1000 * (time - time.replace(hour=0, minute=0, second=0)).seconds
        metrics = [line["metrics"]] if "metrics" in line else []
        days.setdefault(time.strftime("%FT00:00:00Z"), []).append([changes[-1]["record"], after, 9.5, *metrics])
    return changes


def write_lines(path: Path, lines: list[dict[str, Any]]) -> None:
    path.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))


def write_project(runbook: Path, root: Path) -> None:
    (root / "runbooks").mkdir(parents=True)
    records, draw, now = real_records(runbook, root), random.Random(1), datetime.now(UTC)
    confirmed: dict[str, dict[str, list[Any]]] = {cluster: {} for cluster in CLUSTERS}
    for number in range(GUIDES):
        guide = f"runbooks/guide-{number:03}.md"
        title = f"Running {''.join(draw.choices('abcdefghilmnoprstu', k=8)).title()} on the cluster"
        (root / guide).write_text(f"---\nowner: '@team-{number % 12}'\n---\n# {title}\n\n{STEP}")
        for kind in ["records", "history"]:
            (root / ".runbook" / kind / guide).mkdir(parents=True)
        for cluster in CLUSTERS:
            lines = history(draw, now - timedelta(seconds=draw.randrange(10_000)), cluster == CLUSTERS[-1])
            verdict = next(line["verdict"] for line in reversed(lines) if line["verdict"] != "unavailable")
            run = records[cluster, verdict]["run"] | {key: lines[-1].get(key) for key in ["time", "verdict", "reason"]}
            record = records[cluster, verdict] | {"guide": guide, "run": run}
            (root / f".runbook/records/{guide}/{cluster}.json").write_text(json.dumps(record))
            write_lines(root / f".runbook/history/{guide}/{cluster}.jsonl", changes_in(lines, draw, confirmed[cluster]))
    for cluster, days in confirmed.items():
        lines = [{"format": 2, "time": day, "confirmed": runs} for day, runs in sorted(days.items())]
        write_lines(root / f".runbook/history/{cluster}.jsonl", lines)


def measure(runbook: Path, root: Path) -> bool:
    write_project(runbook, root)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([runbook, "-C", root, "build", "--strict"], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    page = (root / "public/status/index.html").read_bytes()
    compressed, elements = len(gzip.compress(page, 6)), len(re.findall(rb"<[a-z]", page))
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print("| Page | With gzip | Elements | CPU time of the whole build |\n|--:|--:|--:|--:|")
    print(f"| {len(page) / 1000:,.0f} kB | {compressed / 1000:,.0f} kB | {elements:,} | {seconds:.1f} s |")
    return compressed < LARGEST


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        directory = Path(sys.argv[2] if len(sys.argv) > 2 else temporary).resolve()
        sys.exit(0 if measure(Path(sys.argv[1]).resolve(), directory) else 1)
