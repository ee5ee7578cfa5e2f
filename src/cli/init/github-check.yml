name: Check

# This runs nothing from a page, and needs no cluster. Never move it to the runner on the login node.
on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      BASE: origin/${{ github.base_ref }}
    steps:
      # The whole history has the branches with last night's audits too.
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      # Set the variable RUNBOOK_PACKAGE to what pip should install: the address of a release's wheel.
      - run: pipx install "${PACKAGE:?set the variable RUNBOOK_PACKAGE}"
        env:
          PACKAGE: ${{ vars.RUNBOOK_PACKAGE }}
      - run: runbook check --since "$BASE"
      - name: Compare the share of blocks that run
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" "$BASE"
          runbook -C "$RUNNER_TEMP/base" coverage --json "$RUNNER_TEMP/base.json" || exit 0
          runbook coverage --baseline "$RUNNER_TEMP/base.json"
