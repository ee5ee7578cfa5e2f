self-hosted-runner:
  labels: [runbook]
