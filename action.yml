name: gitnexus-kit impact
description: Indexes the default branch, and reports what a pull request changes, breaks and reaches.
inputs:
  engine:
    description: gitnexus, graphify or code-review-graph
    default: gitnexus
  fail-on:
    description: broken or untested; empty never fails the job
    default: ""
  token:
    description: For the comment. With a read-only token the report is in the job summary alone
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - name: Install the kit
      shell: bash
      working-directory: ${{ github.action_path }} # never the branch under review
      run: pipx install .
    - uses: actions/cache/restore@v4
      with:
        path: ~/.cache/gitnexus-kit
        key: gitnexus-kit-${{ runner.os }}-${{ inputs.engine }}-${{ github.event.pull_request.base.sha || github.sha }}
        restore-keys: gitnexus-kit-${{ runner.os }}-${{ inputs.engine }}-
    - id: kit
      shell: bash
      env:
        FAIL_ON: ${{ inputs.fail-on }}
        GITHUB_TOKEN: ${{ inputs.token }}
        GITNEXUS_KIT_ENGINES: ${{ inputs.engine }}
        GITNEXUS_KIT_CACHE_MAX_GIGABYTES: "1"
      run: gitnexus-kit ci ${FAIL_ON:+--fail-on "$FAIL_ON"}
    - if: steps.kit.outputs.stored == 'true'
      uses: actions/cache/save@v4
      with:
        path: ~/.cache/gitnexus-kit
        key: gitnexus-kit-${{ runner.os }}-${{ inputs.engine }}-${{ github.sha }}
