name: memtend
description: Checks the Markdown memory of coding agents, with annotations and a job summary.
branding:
  icon: check-circle
  color: green

inputs:
  since:
    description: >-
      Block only what the commits since this ref introduce. `auto` takes it from a pull request, a merge queue or
      a push, and judges all files on other events. `none` always judges all files.
    default: auto
  checks:
    description: Names of the checks to run, with spaces, commas or line breaks between them. Empty for all.
    default: ""
  sarif-file:
    description: Also write the findings of all files to this path, as SARIF.
    default: ""
  working-directory:
    description: Where the repository is checked out.
    default: "."
  python-version:
    description: The Python that runs memtend, 3.11 or later. The job's own Python is left as it is.
    default: "3.13"

# Inputs and event data reach the scripts through `env` alone, so none of them is ever read as shell.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Install memtend
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # -I keeps the checked-out repository, which may hold a pip.py or venv.py, off Python's path.
        "$PYTHON" -I -m venv --without-pip "$RUNNER_TEMP/memtend"
        "$PYTHON" -I -m pip --python "$RUNNER_TEMP/memtend" \
          install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    - name: Check memory
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ inputs.since }}
        CHECKS: ${{ inputs.checks }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        BEFORE_PUSH: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        memtend="$RUNNER_TEMP/memtend/bin/memtend"
        [ -e "$memtend" ] || memtend="$RUNNER_TEMP/memtend/Scripts/memtend"

        if [ "${SINCE:-auto}" = auto ]; then
          case "$GITHUB_EVENT_NAME" in
            pull_request) SINCE="origin/$GITHUB_BASE_REF" ;;
            merge_group) SINCE="$QUEUE_BASE" ;;
            push)
              # A new branch has no earlier commit, and a forced push leaves it out of the clone.
              # A shallow clone lacks it too, and is told what to fetch.
              if [ "$(git rev-parse --is-shallow-repository)" = true ] && [ -n "${BEFORE_PUSH//0/}" ]; then
                SINCE="$BEFORE_PUSH"
              elif git merge-base "$BEFORE_PUSH" HEAD >/dev/null 2>&1; then
                SINCE="$BEFORE_PUSH"
              elif [ "$GITHUB_REF" != "refs/heads/$DEFAULT_BRANCH" ]; then
                SINCE="origin/$DEFAULT_BRANCH"
              else
                SINCE=none
              fi
              ;;
            *) SINCE=none ;;
          esac
        fi

        args=(check)
        set -f
        for name in ${CHECKS//,/ }; do args+=("--check=$name"); done
        if [ -n "$SARIF_FILE" ]; then
          # Of all files, since a dashboard closes each alert that an upload leaves out.
          "$memtend" "${args[@]}" --format sarif >"$SARIF_FILE" || [ $? = 1 ]
        fi
        [ "$SINCE" = none ] || args+=("--since=$SINCE")
        "$memtend" "${args[@]}" --format github
