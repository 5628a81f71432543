name: trueup
description: Keep generated files true and pull requests mergeable, where merges happen on the server

inputs:
  jobs:
    description: >-
      Any of check, mend and sync, between spaces. By default, check on a pull request or a merge
      group, and mend and sync on any other event. With none, it only puts trueup on PATH.
    default: ""
  token:
    description: The token with which mend and sync push. A pull request's check never gets it.
    default: ${{ github.token }}
  except:
    description: Patterns, between spaces, for the branches that sync leaves alone
    default: renovate/**

runs:
  using: composite
  steps:
    - id: download
      name: Download a release
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        SOURCE: ${{ github.action_repository }}
        REVISION: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/action/get-programs.sh" download'

    - id: restore
      name: Restore an earlier build
      if: steps.download.outputs.key != ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/trueup
        key: ${{ steps.download.outputs.key }}

    - name: Build
      if: steps.download.outputs.key != '' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/get-programs.sh" build'

    # Saved at once, so that a failing check does not cost the next run a build.
    - name: Keep the build
      if: steps.download.outputs.key != '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/trueup
        key: ${{ steps.download.outputs.key }}

    # With two streams, the runner could see a line of stderr after commands are allowed again.
    - name: Check
      if: inputs.jobs != 'none' && (startsWith(github.event_name, 'pull_request') || github.event_name == 'merge_group')
      shell: bash
      env:
        JOBS: ${{ inputs.jobs }}
      run: trueup github -- $JOBS 2>&1

    - name: Mend and sync
      if: inputs.jobs != 'none' && !(startsWith(github.event_name, 'pull_request') || github.event_name == 'merge_group')
      shell: bash
      env:
        JOBS: ${{ inputs.jobs }}
        EXCEPT: ${{ inputs.except }}
        GH_TOKEN: ${{ inputs.token }}
        GH_REPO: ${{ github.repository }}
        # The token stays in the environment, which no generator inherits, and out of every file.
        GIT_CONFIG_COUNT: "3"
        GIT_CONFIG_KEY_0: credential.helper
        GIT_CONFIG_VALUE_0: "!gh auth git-credential"
        GIT_CONFIG_KEY_1: user.name
        GIT_CONFIG_VALUE_1: github-actions[bot]
        GIT_CONFIG_KEY_2: user.email
        GIT_CONFIG_VALUE_2: 41898282+github-actions[bot]@users.noreply.github.com
      run: trueup github --except="$EXCEPT" -- $JOBS 2>&1
