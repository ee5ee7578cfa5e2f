#!/usr/bin/env python3
"""Shows that the random guides can fail: takes out one protection at a time, and runs them until one is caught.

    tests/account/mutants.py [NAME...]

It edits the source in place and puts it back, so run it in a checkout that nothing else is building.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ACCOUNT = "src/verify/account/account.bash"
SLURM = "src/scheduler/slurm/entered.bash"
REDACT = "src/output/redact.rs"
TRAPS = "src/verify/inside/traps.bash"

# For each protection: its file, its text, and what stands there without it.
MUTANTS = {
    "job-entry": (ACCOUNT, "__rb_enter_home ${!__rb_sign:+first} || return", ":"),
    "task-prolog": (SLURM, "export SLURM_TASK_PROLOG=$__rb_kit/runbook-enter", ":"),
    "ssh": ("src/verify/kit/stand_ins/ssh.bash", '[[ -z $command ]] || set -- "$(', 'true || set -- "$('),
    "scratch": (ACCOUNT, '|| __rb_own_scratch "$__rb_variable"', "|| :"),
    "variables": (ACCOUNT, "        @KEPT@) ;;\n        XDG_", "        *) ;;\n        XDG_"),
    "git": (ACCOUNT, "    @SCHEDULERS@\n", "    @SCHEDULERS@\n    unset GIT_CEILING_DIRECTORIES\n"),
    "container": (ACCOUNT, '{APPTAINER,SINGULARITY}_HOME="$HOME" ', ""),
    "profile-hook": (ACCOUNT, "    __rb_prepend @SH_HOOK@ .bash_profile .bash_login .profile\n", ""),
    "empty-environment": ("src/verify/kit/stand_ins/small.bash", '"${kept[@]}" "$@"', '"$@"'),
    "cancel-guard": (
        "src/verify/kit/stand_ins/cancel.bash",
        "    case $verdict in\n    yes)",
        "    case $verdict in\n    *)",
    ),
    "cancel-state": (SLURM, "export SCANCEL_STATE=runbook-cannot-check-this", ":"),
    "unguarded-submit": (SLURM, "export SBATCH_THREAD_SPEC", ":"),
    "added-profile": (ACCOUNT, " ${!__rb_sign:+first} || return", " || return"),
    "secret-names": (REDACT, "is_secret_name(name) && value.len() >= SHORTEST {", "name.is_empty() {"),
    "secret-pieces": (REDACT, "if self.pieces.is_empty() {", "if true {"),
    "secret-in-url": (REDACT, "secret::by_form(value).into_iter()", "secret::by_form(value).into_iter().take(0)"),
    "error-trap": (TRAPS, "if __rb_in_guide && [[ ${__rb_failed[5]-}", "if false && [[ ${__rb_failed[5]-}"),
    "pipes": (TRAPS, "*\\#*\\#:*) [[ $2 == *[1-9]* ]] ;;", "*\\#*\\#:*) false ;;"),
    "background": (TRAPS, '== "$__rb_child" ]] || __rb_note_child', '== "$__rb_child" ]] || :'),
    "unset-path": (TRAPS, "@ON_PATHS@) __rb_check_paths ;;", "@ON_PATHS@) ;;"),
    "bash-c": ("src/verify/kit/env.bash", "@STRINGS@) source", "@STRINGS@) false && source"),
}


def is_caught(name: str) -> bool:
    file, text, without = MUTANTS[name]
    path = ROOT / file
    source = path.read_text()
    if source.count(text) != 1:
        sys.exit(f"{name}: {file} does not hold this exactly once: {text}")
    path.write_text(source.replace(text, without))
    try:
        command = [str(ROOT / "tests/run"), "--test", "account", "no_guide_touches"]
        environment = {"ACCOUNT_RUNS": "1000", **os.environ}
        ran = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    finally:
        path.write_text(source)
    caught = re.search(r"^seed .* FAILED: .*", ran.stdout, re.MULTILINE)
    if not caught and ran.returncode != 0:
        sys.exit(f"{name}: the tests did not run:\n{ran.stdout}{ran.stderr}")
    print(f"{name}: {caught[0] if caught else 'NOT CAUGHT'}", flush=True)
    return bool(caught)


if __name__ == "__main__":
    missed = [name for name in sys.argv[1:] or MUTANTS if not is_caught(name)]
    sys.exit(f"not caught: {' '.join(missed)}" if missed else 0)
