# Never run this for a merge request: a guide is code, and it runs on the cluster with the runner's account.
workflow:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && ($CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web")

variables:
  CLUSTER: "@CLUSTER@"

verify:
  stage: test
  # A protected runner on the login node, or one that reaches it by ssh, with runbook on its PATH.
  tags: [runbook]
  resource_group: nightly
  script:
    # RUNBOOK_PUSH_TOKEN is a protected, masked project token that may write to the repository.
    - git config --local credential.helper '!f() { echo username=runbook; echo "password=$RUNBOOK_PUSH_TOKEN"; }; f'
    - git remote set-url origin "$CI_PROJECT_URL.git"
    - .runbook/nightly "$CLUSTER" --junit runbook-junit.xml
  artifacts:
    when: always
    paths: [public]
    reports:
      junit: runbook-junit.xml

# A failed guide is published too: readers should see that it fails.
pages:
  stage: deploy
  when: always
  script:
    - test -d public
  artifacts:
    paths: [public]
