name: Re-verify the series

on:
  workflow_call:
    inputs:
      vxstall:
        description: The repository that holds vxstall, as owner/name
        type: string
        required: true
      prepare:
        description: The command that configures an empty build folder
        type: string
        required: true
      launcher:
        description: Vortex's launcher, as typed in the build folder
        type: string
        required: true
      runner:
        description: A runner that has Vortex's toolchain, or on which prepare installs it
        type: string
        default: ubuntu-latest
      upstream:
        type: string
        default: https://github.com/vortexgpgpu/vortex.git
      ref:
        type: string
        default: v3.0
      history:
        description: The history folder in the caller's repository, with its expected.csv
        type: string
        default: history

permissions:
  contents: read

jobs:
  refresh:
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ inputs.vxstall }}
          path: .vxstall
      - run: make -C .vxstall deps && make -C .vxstall -j4
      - name: Refresh
        env:
          PREPARE: ${{ inputs.prepare }}
          LAUNCHER: ${{ inputs.launcher }}
          UPSTREAM: ${{ inputs.upstream }}
          REF: ${{ inputs.ref }}
          HISTORY: ${{ inputs.history }}
        run: |
          git clone --no-checkout -- "$UPSTREAM" "$RUNNER_TEMP/vortex"
          .vxstall/build/vxstall refresh --out refreshed --history "$HISTORY" \
            --prepare "$PREPARE" --launcher "$LAUNCHER" -- "$RUNNER_TEMP/vortex" "$REF"
      - if: always()
        run: cat refreshed/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: vxstall-refresh
          path: |
            refreshed/junit.xml
            refreshed/scoreboard_attribution.*
            refreshed/*/patched
            refreshed/*/unpatched
            ${{ inputs.history }}
