name: skill-request

on:
  # GitHub lets only those with write access start a workflow, or tick a box on the dashboard.
  workflow_dispatch:
    inputs:
      source:
        description: Where the skill is, such as anthropics/skills.
        type: string
        required: true
      skill:
        description: Its name, such as pdf.
        type: string
        default: ""
      dry-run:
        description: Scan it and show the pull request's text, but write nothing.
        type: boolean
        default: false
  issues:
    types: [edited]

permissions: {}

jobs:
  skill-request:
    name: Propose the skill that was asked for
    # This only saves runs. skillgap reads the ticks from its own issue, whichever issue was edited.
    if: >-
      github.event_name == 'workflow_dispatch' || (
        contains(github.event.issue.body, '[x] <!-- propose ') &&
        (github.event.issue.user.type == 'Bot' || github.event.issue.author_association != 'NONE')
      )
    runs-on: ubuntu-latest
    timeout-minutes: 20
    concurrency:
      group: skillgap-request-${{ inputs.source }}-${{ inputs.skill }}
      cancel-in-progress: false
    permissions:
      contents: write # the branch and the ledger
      pull-requests: write # the pull request
      issues: write # the needs-review label and the dashboard
    outputs:
      pr-url: ${{ steps.skillgap.outputs.pr-url }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: skillgap
        uses: ./
        with:
          command: propose
          source: ${{ inputs.source }}
          skill: ${{ inputs.skill }}
          dry-run: ${{ inputs.dry-run }}
