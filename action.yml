name: skillgap
description: Find what an agent cannot do yet, and propose one skill for it as a pull request.
branding:
  icon: search
  color: green

inputs:
  command:
    description: "`run` for the nightly search, `upkeep` to propose updates, or `review` to check a branch of either."
    default: run
  var:
    description: A capability to search for. Empty looks for a gap.
    default: ""
  dry-run:
    description: "`true` decides, but writes and sends nothing."
    default: "false"
  token:
    description: A token that may write contents, pull requests and issues. Reading is enough for `review`.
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
    description: For `review`, the commit to merge into.
    default: ""
  head:
    description: For `review`, the commit to check.
    default: HEAD

outputs:
  mode:
    description: The run's mode, such as SEARCH_SKILL_OK_INSTALLED.
    value: ${{ steps.skillgap.outputs.mode }}
  query:
    description: What was searched for, if anything.
    value: ${{ steps.skillgap.outputs.query }}
  skill:
    description: The skill that was installed, if any.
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
    - name: Cache the catalogs and the model
      if: inputs.command != 'review'
      uses: actions/cache@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/skillgap/cache
        # A saved cache cannot change, so each day saves a new one that starts from the last.
        key: skillgap-cache-${{ inputs.command }}-${{ steps.keys.outputs.day }}
        restore-keys: skillgap-cache-${{ inputs.command }}-
    - id: skillgap
      name: Run skillgap
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        VAR: ${{ inputs.var }}
        DRY_RUN: ${{ inputs.dry-run }}
        REPOSITORY: ${{ inputs.repository }}
        CHECKOUT: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        HEAD: ${{ inputs.head }}
        GITHUB_TOKEN: ${{ inputs.token }}
        SKILLGAP_ADVISOR_KEY: ${{ inputs.advisor-key }}
        SKILLGAP_FLEET: ${{ inputs.repository != github.repository }}
        SKILLGAP_ENV_DIR: ${{ runner.temp }}/skillgap/env
        SKILLGAP_CACHE_DIR: ${{ runner.temp }}/skillgap/cache
      run: |
        case "$COMMAND:$DRY_RUN" in
          run: | run:false) arguments=(run "--var=$VAR") ;;
          run:true) arguments=(run "--var=$VAR" --dry-run) ;;
          upkeep: | upkeep:false) arguments=(upkeep) ;;
          upkeep:true) arguments=(upkeep --dry-run) ;;
          review:*) arguments=(review "--base=$BASE" "--head=$HEAD") ;;
          *) echo "error: command must be run, upkeep or review, and dry-run must be true or false" >&2; exit 2 ;;
        esac
        # A workflow cannot set GITHUB_REPOSITORY through `env`.
        GITHUB_REPOSITORY=$REPOSITORY "$GITHUB_ACTION_PATH/bin/skillgap" "${arguments[@]}" "--repo=$CHECKOUT"
