# From `runbook init --ci github`, with a runner that brings its own cluster.
name: Nightly

# Never add `pull_request` here: a guide is code, and it runs on the cluster with the runner's account.
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

concurrency: nightly

permissions: {}

env:
  CLUSTER: "test-cluster"

jobs:
  verify:
    # A manual run can name any branch, and only the default one has been reviewed.
    if: github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch
    # This project's cluster is its private test cluster, which is made of Debian 12's packages.
    runs-on: ubuntu-latest
    container:
      image: rust:1.95-bookworm
      options: --init --hostname localhost --cap-add SYS_PTRACE
    permissions:
      contents: write
    outputs:
      built: ${{ steps.site.outcome == 'success' }}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: Install runbook and start the cluster
        run: |
          git config --global --add safe.directory "$PWD"
          cargo install --locked --path .
          tests/cluster/install
          tests/cluster/ctl up /tmp/cluster
          cat /tmp/cluster/env.vars >>"$GITHUB_ENV"
      - name: Verify, build and push the records
        run: .runbook/nightly "$CLUSTER"
      - name: Show the summary
        if: ${{ !cancelled() }}
        run: cat .git/runbook-summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: review
          path: .git/runbook-review.md
          include-hidden-files: true
          if-no-files-found: ignore
      - id: site
        if: ${{ !cancelled() && hashFiles('public/**') != '' }}
        uses: actions/upload-pages-artifact@v3
        with:
          path: public

  # A failed guide is published too: readers should see that it fails.
  publish:
    needs: verify
    if: ${{ !cancelled() && needs.verify.outputs.built == 'true' }}
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment: github-pages
    steps:
      - uses: actions/deploy-pages@v4

  review:
    needs: verify
    if: ${{ !cancelled() && needs.verify.outputs.built == 'true' }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: review
          merge-multiple: true
      - name: Offer the changed output for review
        if: hashFiles('runbook-review.md') != ''
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          open=$(gh pr list --head "runbook/$CLUSTER" --json number,isCrossRepository --jq 'map(select(.isCrossRepository | not))[0].number // empty')
          if [ -n "$open" ]; then
            gh pr edit "$open" --body-file runbook-review.md
          else
            gh pr create --head "runbook/$CLUSTER" --title "Update the guides' output on $CLUSTER" --body-file runbook-review.md
          fi
