name: truestep
description: Probes an optimizer against the rule that it claims, and posts the report
branding: {icon: check-circle, color: green}

inputs:
  rule:
    description: The rule that the optimizer claims, such as torch.adamw, or a .rule file
    required: true
  python:
    description: The optimizer as module:name, such as a step function or a torch.optim class
  command:
    description: Or a command that speaks JSON lines. Quotes group words; no shell runs it.
  library:
    description: Or the path of a shared library
  options:
    description: With python, more arguments for the constructor, as a JSON object
  dtype:
    description: The optimizer's number format
    default: float32
  seed:
    description: The seed of the probe's data
    default: "1"
  allow:
    description: The ids of known findings, which then do not fail the job
  working-directory:
    description: Where the module, the command, the library and a .rule file are found
    default: .
  package:
    description: A truestep wheel, or a pip requirement. By default this action's checkout is built.
  name:
    description: Names the artifact and the comment. Give each probe of a workflow its own.
    default: truestep
  comment:
    description: If true, keeps the report in a comment on the pull request
    default: "false"

outputs:
  exit-code:
    description: 0 pass, 1 fail, 2 bad input, 3 inconclusive, 4 no report
    value: ${{ steps.probe.outputs.exit-code }}
  folder:
    description: The folder of report.html, report.md and the JUnit file report.xml
    value: ${{ steps.probe.outputs.folder }}

# Inputs reach the scripts as variables, so that no shell reads them.
runs:
  using: composite
  steps:
    - id: source
      if: inputs.package == ''
      shell: bash
      run: python3 "$GITHUB_ACTION_PATH/scripts/action/cache_key.py" >>"$GITHUB_OUTPUT"
    - id: cached
      if: inputs.package == ''
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ steps.source.outputs.folder }}
    - name: Build truestep
      if: inputs.package == '' && steps.cached.outputs.cache-hit != 'true'
      shell: bash
      env:
        TRUESTEP_CUDA: "OFF"
        WHEELS: ${{ steps.source.outputs.folder }}
      run: '"$GITHUB_ACTION_PATH/scripts/wheel" --native "$WHEELS"'
    - if: inputs.package == '' && steps.cached.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5 # now, since a job that fails would save nothing at its end
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ steps.source.outputs.folder }}
    - name: Install truestep
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
        WHEELS: ${{ steps.source.outputs.folder }}
      run: python3 -m pip install --quiet -- "${PACKAGE:-$(ls "$WHEELS"/*.whl)}"
    - name: Probe
      id: probe
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUTS: ${{ toJSON(inputs) }}
      run: python3 "$GITHUB_ACTION_PATH/scripts/action/probe.py"
    - uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.probe.outputs.folder }}
        overwrite: true
    - name: Comment
      if: inputs.comment == 'true' && github.event.pull_request.number
      shell: bash
      env:
        FOLDER: ${{ steps.probe.outputs.folder }}
        NAME: ${{ inputs.name }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        TOKEN: ${{ github.token }}
      run: python3 "$GITHUB_ACTION_PATH/scripts/action/comment.py"
    - name: Require a pass
      shell: bash
      env:
        CODE: ${{ steps.probe.outputs.exit-code }}
      run: exit "$CODE"
