name: skill-check

on:
  pull_request:

permissions: {}

concurrency:
  group: skillgap-check-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  check:
    name: Check what this does to skills
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      pull-requests: write # the one comment; a fork's token may only read, and gets the job summary alone
    steps:
      # The base is checked out. The branch is only read as git objects.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          persist-credentials: false
      - id: skillgap
        uses: SKILLGAP_SOURCE
        with:
          command: check
