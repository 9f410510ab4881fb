name: gitnexus-kit impact
description: Indexes the default branch, and reports what a pull request changes, breaks and reaches.
inputs:
  engine:
    description: gitnexus, graphify or code-review-graph
    default: gitnexus
  fail-on:
    description: broken or untested; empty never fails the job
    default: ""
  skip:
    description: Patterns, one on a line, of files that may stay unchecked without failing the job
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
    - id: places
      shell: bash
      env:
        GITNEXUS_KIT_ENGINES: ${{ inputs.engine }}
      run: gitnexus-kit ci --cache-places
    - id: engine
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.places.outputs.engines }}
        key: gitnexus-kit-engine-${{ runner.os }}-${{ runner.arch }}-${{ steps.places.outputs.engine-key }}
    - uses: actions/cache/restore@v4
      with:
        path: ${{ steps.places.outputs.indexes }}
        key: gitnexus-kit-index-${{ runner.os }}-${{ runner.arch }}-${{ inputs.engine }}-${{ github.event.pull_request.base.sha || github.sha }}
        restore-keys: gitnexus-kit-index-${{ runner.os }}-${{ runner.arch }}-${{ inputs.engine }}-
    - id: kit
      shell: bash
      env:
        FAIL_ON: ${{ inputs.fail-on }}
        SKIP_FILES: ${{ inputs.skip }}
        GITHUB_TOKEN: ${{ inputs.token }}
        GITNEXUS_KIT_ENGINES: ${{ inputs.engine }}
        GITNEXUS_KIT_CACHE_MAX_GIGABYTES: "1"
      run: |
        arguments=(ci)
        [ -z "$FAIL_ON" ] || arguments+=(--fail-on "$FAIL_ON")
        while read -r pattern; do
          [ -z "$pattern" ] || arguments+=(--skip "$pattern")
        done <<< "$SKIP_FILES"
        gitnexus-kit "${arguments[@]}"
    - if: steps.kit.outputs.stored == 'true' && steps.engine.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.places.outputs.engines }}
        key: ${{ steps.engine.outputs.cache-primary-key }}
    - if: steps.kit.outputs.stored == 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.places.outputs.indexes }}
        key: gitnexus-kit-index-${{ runner.os }}-${{ runner.arch }}-${{ inputs.engine }}-${{ github.sha }}
