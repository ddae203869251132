name: skill-update

on:
  schedule:
    # Off the hour, when GitHub delays and drops the most runs.
    - cron: "17 5 * * *"
  workflow_dispatch:
    inputs:
      dry-run:
        description: Decide, but write and send nothing.
        type: boolean
        default: false

permissions: {}

concurrency:
  group: skillgap
  cancel-in-progress: false

jobs:
  skill-update:
    name: Propose updates of installed skills
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write # the update branches, the log and the ledger
      pull-requests: write # the pull requests
      issues: write # the needs-review label and the dashboard
    outputs:
      proposed: ${{ steps.skillgap.outputs.proposed }}
      pr-urls: ${{ steps.skillgap.outputs.pr-urls }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: skillgap
        uses: octo/skillgap@0000000000000000000000000000000000000000
        with:
          command: upkeep
          dry-run: ${{ inputs.dry-run }}
        env:
          TELEGRAM_BOT_TOKEN: ${{ secrets.TELEGRAM_BOT_TOKEN }}
          TELEGRAM_CHAT_ID: ${{ secrets.TELEGRAM_CHAT_ID }}
          DISCORD_WEBHOOK_URL: ${{ secrets.DISCORD_WEBHOOK_URL }}
          SLACK_WEBHOOK_URL: ${{ secrets.SLACK_WEBHOOK_URL }}
