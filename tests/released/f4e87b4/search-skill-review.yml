name: search-skill-review

on:
  pull_request:

permissions: {}

concurrency:
  group: skillgap-review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    name: Review the install
    if: startsWith(github.head_ref, 'search-skill/') || startsWith(github.head_ref, 'skill-update/')
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      # The base is checked out. The branch under review is only read as git objects.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: octo/skillgap@0000000000000000000000000000000000000000
        with:
          command: review
          base: ${{ github.event.pull_request.base.sha }}
          head: ${{ github.event.pull_request.head.sha }}
