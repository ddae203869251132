name: skillgap
description: Find, propose, update and check an agent's skills, by pull request.
branding:
  icon: search
  color: green

inputs:
  command:
    description: >-
      `run` for the nightly search, `upkeep` to propose updates, `propose` for a skill that a person names,
      `check` for any pull request, `review` for skillgap's own, or `index` to build the index.
    default: run
  var:
    description: A capability to search for. Empty looks for a gap.
    default: ""
  dry-run:
    description: "`true` decides, but writes and sends nothing."
    default: "false"
  token:
    description: A token that may write contents, pull requests and issues. Reading is enough for `review` and `check`.
    default: ${{ github.token }}
  advisor-key:
    description: The key of the optional advisor, if the settings name one.
    default: ""
  repository:
    description: The agent's repository, as OWNER/REPO.
    default: ${{ github.repository }}
  path:
    description: Where that repository is checked out.
    default: .
  base:
    description: For `review` and `check`, the commit to merge into. Empty takes the pull request's base.
    default: ""
  head:
    description: For `review` and `check`, the commit to check. With an empty `base`, HEAD is the pull request's head.
    default: HEAD
  comment:
    description: For `check`. `false` leaves the pull request without a comment.
    default: "true"
  source:
    description: For `propose`, where the skill is. Empty proposes what is ticked on the dashboard.
    default: ""
  skill:
    description: For `propose`, the skill's name.
    default: ""
  shard:
    description: For `index`, the share of the sources to read, such as 2/8.
    default: ""
  export:
    description: For `index`, a folder to write it to.
    default: ""

outputs:
  mode:
    description: The run's mode, such as SEARCH_SKILL_OK_INSTALLED.
    value: ${{ steps.skillgap.outputs.mode }}
  query:
    description: What was searched for, if anything.
    value: ${{ steps.skillgap.outputs.query }}
  skill:
    description: The skill that `run` or `propose` proposed, if any.
    value: ${{ steps.skillgap.outputs.skill }}
  branch:
    description: Its branch.
    value: ${{ steps.skillgap.outputs.branch }}
  pr-url:
    description: Its pull request.
    value: ${{ steps.skillgap.outputs.pr-url }}
  proposed:
    description: For `upkeep`, the skills whose updates were proposed.
    value: ${{ steps.skillgap.outputs.proposed }}
  pr-urls:
    description: Their pull requests.
    value: ${{ steps.skillgap.outputs.pr-urls }}
  sarif:
    description: For `check`, the path of its SARIF log.
    value: ${{ steps.skillgap.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: keys
      name: Name the caches
      shell: bash
      run: |
        pins=$({ python3 -c 'import sys; print(sys.version, sys.executable)'
          cat "$GITHUB_ACTION_PATH/requirements/semantic.txt"; } | git hash-object --stdin)
        echo "environment=$pins" >> "$GITHUB_OUTPUT"
        echo "day=$(date -u +%F)" >> "$GITHUB_OUTPUT"
    - name: Cache the environment
      uses: actions/cache@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/skillgap/env
        key: skillgap-env-${{ runner.os }}-${{ runner.arch }}-${{ steps.keys.outputs.environment }}
    - name: Cache the public catalogs, the index and the model
      if: inputs.command != 'review' && inputs.command != 'check'
      uses: actions/cache@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/skillgap/cache
        # A saved cache cannot change, so each day saves a new one that starts from the last.
        key: skillgap-public-${{ inputs.command }}-${{ inputs.shard }}-${{ steps.keys.outputs.day }}
        restore-keys: skillgap-public-${{ inputs.command }}-${{ inputs.shard }}-
    - id: skillgap
      name: Run skillgap
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        VAR: ${{ inputs.var }}
        DRY_RUN: ${{ inputs.dry-run }}
        REPOSITORY: ${{ inputs.repository }}
        CHECKOUT: ${{ inputs.path }}
        BASE: ${{ inputs.base || github.event.pull_request.base.sha }}
        HEAD: ${{ !inputs.base && inputs.head == 'HEAD' && github.event.pull_request.head.sha || inputs.head }}
        PULL_REQUEST: ${{ inputs.comment != 'false' && github.event.pull_request.number || '' }}
        SOURCE: ${{ inputs.source }}
        SKILL: ${{ inputs.skill }}
        SHARD: ${{ inputs.shard }}
        EXPORT: ${{ inputs.export }}
        GITHUB_TOKEN: ${{ inputs.token }}
        SKILLGAP_ADVISOR_KEY: ${{ inputs.advisor-key }}
        SKILLGAP_FLEET: ${{ inputs.repository != github.repository }}
        SKILLGAP_ENV_DIR: ${{ runner.temp }}/skillgap/env
        SKILLGAP_CACHE_DIR: ${{ runner.temp }}/skillgap/cache
      run: |
        case "$DRY_RUN" in
          "" | false) dry_run= ;;
          true) dry_run=--dry-run ;;
          *) echo "error: dry-run must be true or false" >&2; exit 2 ;;
        esac
        case "$COMMAND" in
          run) arguments=("--var=$VAR" ${dry_run:+"$dry_run"}) ;;
          upkeep) arguments=(${dry_run:+"$dry_run"}) ;;
          propose)
            arguments=(${dry_run:+"$dry_run"})
            if [ -n "$SOURCE" ]; then arguments+=(-- "$SOURCE" ${SKILL:+"$SKILL"}); else arguments+=(--ticked); fi ;;
          review) arguments=("--base=$BASE" "--head=$HEAD") ;;
          check)
            arguments=("--base=$BASE" "--head=$HEAD" --fetch "--sarif=$RUNNER_TEMP/skillgap.sarif")
            if [ -n "$PULL_REQUEST" ] && [ -z "$dry_run" ]; then arguments+=("--comment=$PULL_REQUEST"); fi ;;
          index) arguments=(${SHARD:+"--shard=$SHARD"} ${EXPORT:+"--export=$EXPORT"}) ;;
          *) echo "error: command must be run, upkeep, propose, check, review or index" >&2; exit 2 ;;
        esac
        # A workflow cannot set GITHUB_REPOSITORY through `env`.
        GITHUB_REPOSITORY=$REPOSITORY "$GITHUB_ACTION_PATH/bin/skillgap" "$COMMAND" "--repo=$CHECKOUT" \
          ${arguments[@]+"${arguments[@]}"}
