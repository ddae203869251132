name: skillgap-index

on:
  schedule:
    - cron: "41 1 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: skillgap-index
  cancel-in-progress: false

jobs:
  build:
    name: Build shard ${{ matrix.shard }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      # This repository is your public copy of skillgap. Its settings may hold index_add and index_skip.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./
        with:
          command: index
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
          export: ${{ runner.temp }}/shard
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard
          include-hidden-files: true
          retention-days: 1

  # If a shard fails, nothing is published and the last index stays.
  publish:
    name: Publish
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # to replace the branch skillgap-index
    steps:
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          pattern: shard-*
          merge-multiple: true
      # One commit with no parent, so that the repository does not grow.
      - name: Replace the branch
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git init --quiet
          git add --all
          git -c user.name=skillgap -c user.email=skillgap@users.noreply.invalid commit --quiet --message "Publish the index"
          git -c credential.helper='!gh auth git-credential' push --force \
            "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git" HEAD:refs/heads/skillgap-index
