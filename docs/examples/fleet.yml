name: skillgap-fleet

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: skillgap-fleet
  cancel-in-progress: false

jobs:
  search-skill:
    name: ${{ matrix.command }} in ${{ matrix.repository }}
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    # A repository's two jobs take turns, so that they never both open its dashboard.
    concurrency: skillgap-${{ matrix.repository }}
    strategy:
      # One repository's failure stops no other.
      fail-fast: false
      max-parallel: 4
      matrix:
        command: [run, upkeep]
        repository:
          - your-org/first-agent
          - your-org/second-agent
    steps:
      # This repository is your copy of skillgap.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ matrix.repository }}
          path: agent
          token: ${{ secrets.FLEET_TOKEN }}
          persist-credentials: false
      - uses: ./
        with:
          command: ${{ matrix.command }}
          repository: ${{ matrix.repository }}
          path: agent
          token: ${{ secrets.FLEET_TOKEN }}
        env:
          SLACK_WEBHOOK_URL: ${{ secrets.SLACK_WEBHOOK_URL }}
