# Never run this for a merge request: a guide is code, and it runs on the cluster with the runner's account.
workflow:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && ($CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web")

stages: [verify, publish, deploy]

# The jobs need the variable RUNBOOK_TOKEN: a protected, masked project access token with the scope `api`.
default:
  # A protected runner on the login node, or one that reaches it by ssh, with runbook on its PATH.
  tags: [runbook]

verify:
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
  stage: publish
  when: always
  resource_group: nightly
  timeout: 30m
  script:
    - runbook nightly --stage publish
  artifacts:
    when: always
    paths: [public]

# A failed guide is published too: readers should see that it fails.
pages:
  stage: deploy
  when: always
  timeout: 15m
  script:
    # Only a whole site has this file. After a failed build, the live site stays as it is.
    - test -f public/.runbook-files
  artifacts:
    paths: [public]
