# From `runbook init --ci github`, with a runner that brings its own cluster.
name: Nightly

# Never add `pull_request` here: a guide is code, and it runs on the cluster with the runner's account.
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

concurrency: nightly

permissions: {}

jobs:
  verify:
    # A manual run can name any branch, and only the default one has been reviewed.
    if: github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch
    strategy:
      fail-fast: false
      matrix:
        cluster: ["test-cluster"]
    # This project's cluster is its private test cluster, which is made of Debian 12's packages.
    runs-on: ubuntu-latest
    container:
      image: rust:1.95-bookworm
      options: --init --hostname localhost --cap-add SYS_PTRACE
    timeout-minutes: 90
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v2
      - name: Install runbook and start the cluster
        run: |
          git config --global --add safe.directory "$PWD"
          cargo install --locked --path .
          tests/cluster/install
          tests/cluster/ctl up /tmp/cluster
          cat /tmp/cluster/env.vars >>"$GITHUB_ENV"
      - name: Verify the guides, audit the pages and push the records
        run: runbook nightly --stage verify "$CLUSTER"
        env:
          CLUSTER: ${{ matrix.cluster }}
          RUNBOOK_TOKEN: ${{ github.token }}

  # This job fails on the night when something breaks, and not again for the same problem.
  publish:
    needs: verify
    if: ${{ !cancelled() && needs.verify.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
      issues: write
    outputs:
      built: ${{ steps.site.outcome == 'success' }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup default 1.95 && cargo install --locked --path .
      - name: Build the site and report what changed
        run: runbook nightly --stage publish
        env:
          RUNBOOK_TOKEN: ${{ github.token }}
      # Only a whole site has this file. After a failed build, the live site stays as it is.
      - id: site
        if: ${{ !cancelled() && hashFiles('public/.runbook-files') != '' }}
        uses: actions/upload-pages-artifact@v5
        with:
          path: public

  # A failed guide is published too: readers should see that it fails.
  deploy:
    needs: publish
    if: ${{ !cancelled() && needs.publish.outputs.built == 'true' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment: github-pages
    steps:
      - uses: actions/deploy-pages@v5
