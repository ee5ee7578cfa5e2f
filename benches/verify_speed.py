#!/usr/bin/env python3
"""Times `runbook verify` beside prysk, byexample and mdsh, and prints the ratios as a table.

Each tool checks the same steps, `echo hello N` with its output, in its own syntax. The peers are installed with pip and
cargo, into target/benches. The exit status is 1 if a target is missed.
"""

import argparse
import getpass
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from site_speed import ROOT, Row

PIP_PEERS = ["prysk==0.20.0", "byexample==11.0.0"]
MDSH = "mdsh@0.7.0"
#: Short runs vary more, and cost less to repeat.
ROUNDS = {200: 15, 2000: 3}
FLOOD_MB = 500

#: For each tool: its arguments, the name of its file, and one step.
TOOLS = {
    "runbook": (["verify"], "steps.md", "<!-- runbook: run -->\n```console\n$ echo hello {0}\nhello {1}\n```\n\n"),
    "prysk": (["--shell=/bin/bash"], "steps.t", "Step:\n\n  $ echo hello {0}\n  hello {1}\n\n"),
    "byexample": (["-l", "shell"], "steps.md", "```shell\n$ echo hello {0}\nhello {1}\n```\n\n"),
    "mdsh": (["--frozen", "-i"], "steps.md", "`$ echo hello {0}`\n```\nhello {1}\n```\n\n"),
}


def install_peers() -> Path:
    folder = ROOT / "target/benches/verify-peers"
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", "--disable-pip-version-check", *PIP_PEERS], check=True)
    if not (folder / "bin/mdsh").exists():
        subprocess.run(["cargo", "install", "--quiet", "--root", folder, MDSH], check=True, cwd=tempfile.gettempdir())
    return folder / "bin"


def run(command: list[str | Path], folder: Path) -> tuple[int, float, float]:
    """The exit status, the seconds, and the peak MiB of the largest process."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "USER": getpass.getuser(), "LANG": "C.UTF-8"}
    started = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    return status, time.perf_counter() - started, usage.ru_maxrss / 1024


def check(name: str, program: Path, steps: int, folder: Path, *, is_right: bool) -> float:
    """A tool must pass a right page and refuse one whose last step is wrong, or its time is no result."""
    arguments, file, step = TOOLS[name]
    shown = [*range(steps - 1), steps - 1 if is_right else -1]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / file).write_text("".join(step.format(number, output) for number, output in enumerate(shown)))
    status, seconds, _ = run([program, *arguments, file], folder)
    if (status == 0) != is_right:
        sys.exit(f"{name} judged {folder / file} wrongly")
    return seconds


def race(programs: dict[str, Path], steps: int, top: Path) -> dict[str, float]:
    """The best of each. They take turns, so that a busy spell of the machine falls on all."""
    for name, program in programs.items():
        check(name, program, 2, top / name, is_right=False)
    best = dict.fromkeys(programs, float("inf"))
    for _ in range(ROUNDS[steps]):
        for name, program in programs.items():
            best[name] = min(best[name], check(name, program, steps, top / name, is_right=True))
    print(f"{steps} steps:", *(f"{name} {seconds:.3f} s" for name, seconds in best.items()), file=sys.stderr)
    return best


def flood(runbook: Path, folder: Path) -> float:
    """Peak MiB for a step whose assertion holds only at the very end of its output."""
    folder.mkdir()
    command = f"yes $(printf %099d 0) | head -c {FLOOD_MB}MB; echo the end"
    (folder / "flood.md").write_text(f"<!-- runbook: run expect='the end' -->\n```bash\n{command}\n```\n")
    status, seconds, mebibytes = run([runbook, "verify", "--update"], folder)
    if status != 0:
        sys.exit("runbook failed on the flood")
    print(f"{FLOOD_MB} MB in {seconds:.1f} s", file=sys.stderr)
    return mebibytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runbook", type=Path, help="a release binary")
    runbook, peers = parser.parse_args().runbook.resolve(), install_peers()
    programs = {name: runbook if name == "runbook" else peers / name for name in TOOLS}
    with tempfile.TemporaryDirectory(prefix="runbook-bench-") as top:
        few, many = (race(programs, steps, Path(top) / str(steps)) for steps in ROUNDS)
        memory = flood(runbook, Path(top) / "flood")
    fastest = min((name for name in few if name != "runbook"), key=lambda name: few[name])
    rows = [
        Row("Verify 200 steps", few["runbook"], few[fastest], "s", f"{fastest}, the fastest", 3),
        Row("Verify 2,000 steps", many["runbook"], many["byexample"], "s", "byexample", 3),
        Row(f"Peak memory, a step that prints {FLOOD_MB} MB", memory, 64, "MiB", "the bound", 1),
    ]
    print(f"{', '.join([*PIP_PEERS, MDSH])}, {os.cpu_count()} cores\n")
    print("| Work | runbook | Against | Ratio | Target |\n|---|--:|--:|--:|--:|", *rows, sep="\n")
    print(f"\nprysk, which has no terminal, takes {many['prysk']:.2f} s for 2,000 steps.")
    sys.exit(0 if all(row.holds for row in rows) else 1)


if __name__ == "__main__":
    main()
