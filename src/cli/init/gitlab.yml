stages: [check, verify, publish, deploy]

# This runs nothing from a page, and needs no cluster. Never give it the tag of the runner on the login node.
check:
  stage: check
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  image: python:3
  variables:
    GIT_DEPTH: 0
  script:
    # Set the variable RUNBOOK_PACKAGE to what pip should install: the address of a release's wheel.
    - pip install "${RUNBOOK_PACKAGE:?set the variable RUNBOOK_PACKAGE}"
    # These branches have last night's audits.
    - git fetch origin '+refs/heads/runbook/*:refs/remotes/origin/runbook/*'
    - runbook check --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - base=$(mktemp -d); git worktree add --detach "$base" "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - runbook -C "$base" coverage --json "$base.json" || exit 0
    - runbook coverage --baseline "$base.json"

# These jobs need the variable RUNBOOK_TOKEN: a protected, masked project access token with the scope `api`.
.nightly:
  # Never run them for a merge request: a guide is code, and it runs on the cluster with the runner's account.
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && ($CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web")
      when: always
  # A protected runner on the login node, or one that reaches it by ssh, with runbook on its PATH.
  tags: [runbook]

verify:
  extends: .nightly
  stage: verify
  parallel:
    matrix:
      - CLUSTER: ["@CLUSTERS@"]
  # If each cluster has a runner of its own, tag it with the cluster's name and add `tags: [runbook, $CLUSTER]` here.
  resource_group: nightly-$CLUSTER
  # The runner's own maximum must be at least as long.
  timeout: 12h
  script:
    - runbook nightly --stage verify "$CLUSTER" -- --junit runbook-junit.xml
  artifacts:
    when: always
    reports:
      junit: runbook-junit.xml

# This job fails on the night when something breaks, and not again for the same problem.
publish:
  extends: .nightly
  stage: publish
  resource_group: nightly
  timeout: 30m
  script:
    - runbook nightly --stage publish
  artifacts:
    when: always
    paths: [public]

# A failed guide is published too: readers should see that it fails.
pages:
  extends: .nightly
  stage: deploy
  timeout: 15m
  script:
    # Only a whole site has this file. After a failed build, the live site stays as it is.
    - test -f public/.runbook-files
  artifacts:
    paths: [public]
