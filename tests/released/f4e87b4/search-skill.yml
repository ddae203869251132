name: search-skill

on:
  schedule:
    # Off the hour, when GitHub delays and drops the most runs.
    - cron: "37 3 * * *"
  workflow_dispatch:
    inputs:
      var:
        description: A capability to search for. Leave it empty to look for a gap.
        type: string
        default: ""
      dry-run:
        description: Decide, but write and send nothing.
        type: boolean
        default: false

permissions: {}

concurrency:
  group: skillgap
  cancel-in-progress: false

jobs:
  search-skill:
    name: Search for one skill
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write # the install branch, the log and the ledger
      pull-requests: write # the pull request
      issues: write # the needs-review label and the dashboard
    outputs:
      mode: ${{ steps.skillgap.outputs.mode }}
      skill: ${{ steps.skillgap.outputs.skill }}
      pr-url: ${{ steps.skillgap.outputs.pr-url }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: skillgap
        uses: octo/skillgap@0000000000000000000000000000000000000000
        with:
          var: ${{ inputs.var }}
          dry-run: ${{ inputs.dry-run }}
          # For the optional advisor, pass the secret that its setting names:
          # advisor-key: ${{ secrets.ANTHROPIC_API_KEY }}
        env:
          TELEGRAM_BOT_TOKEN: ${{ secrets.TELEGRAM_BOT_TOKEN }}
          TELEGRAM_CHAT_ID: ${{ secrets.TELEGRAM_CHAT_ID }}
          DISCORD_WEBHOOK_URL: ${{ secrets.DISCORD_WEBHOOK_URL }}
          SLACK_WEBHOOK_URL: ${{ secrets.SLACK_WEBHOOK_URL }}
