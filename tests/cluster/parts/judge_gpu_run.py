"""Checks what `runbook verify` cannot, in its JSON report of a run on a GPU: skips, and one guide against another."""

import json
import sys
from pathlib import Path


def main(report: Path) -> int:
    steps = [step for guide in json.loads(report.read_text())["guides"] for step in guide["steps"]]
    skips = [step["reason"] for step in steps if step["verdict"] == "skip" and "network" not in step["reason"]]
    for reason in skips:
        print(f"error: a step was skipped: {reason}", file=sys.stderr)

    metrics = {name: value for step in steps for name, value in step.get("metrics", {}).items()}
    ours, plain = metrics["on-device"], metrics["copy"]
    print(f"On the device, `runbook gpu` measured {ours} GB/s and a plain CUDA copy {plain} GB/s")
    agree = abs(ours / plain - 1) <= 0.1
    if not agree:
        print("error: they differ by more than 10%", file=sys.stderr)
    return 0 if agree and not skips else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
