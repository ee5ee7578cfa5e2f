name: Nightly

# Never add `pull_request` here: a guide is code, and it runs on the cluster with the runner's account.
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

concurrency: nightly

permissions: {}

env:
  CLUSTER: "@CLUSTER@"

jobs:
  verify:
    # A manual run can name any branch, and only the default one has been reviewed.
    if: github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch
    # A runner on the login node, or one that reaches it by ssh, with runbook on its PATH.
    runs-on: [self-hosted, runbook]
    permissions:
      contents: write
    outputs:
      built: ${{ steps.site.outcome == 'success' }}
    steps:
      - uses: actions/checkout@v4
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
