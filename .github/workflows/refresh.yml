name: Re-verify the series

on:
  workflow_call:
    inputs:
      vxstall:
        description: The repository that holds vxstall, as owner/name
        type: string
        required: true
      version:
        description: The commit of vxstall to use, as 40 hex digits
        type: string
        required: true
      prepare:
        description: The command that configures an empty build folder
        type: string
        required: true
      launcher:
        description: Vortex's launcher, as typed in the build folder
        type: string
        default: ./ci/blackbox.sh
      options:
        description: More options for vxstall refresh, such as --drivers simx
        type: string
        default: ""
      runner:
        description: A runner that has Vortex's toolchain, or on which prepare installs it
        type: string
        # Vortex's configure knows Ubuntu's releases by name, and refuses later ones.
        default: ubuntu-24.04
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

# Figures that moved fail the job too, so that someone looks at them.
# The caller grants "contents: read" and "issues: write".
jobs:
  refresh:
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 300
    steps:
      - name: Check the version
        env:
          VERSION: ${{ inputs.version }}
        run: |
          [[ $VERSION =~ ^[0-9a-f]{40}$ ]] || { echo "version must be a whole commit id"; exit 1; }
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ inputs.vxstall }}
          ref: ${{ inputs.version }}
          path: .vxstall
      # Each run saves the history for the next. The committed expected.csv is not part of that.
      - uses: actions/cache/restore@v4
        with:
          key: vxstall-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: vxstall-history-
          path: ${{ inputs.history }}/**/*.json
      - run: make -C .vxstall deps && make -C .vxstall -j4
      - name: Refresh
        env:
          PREPARE: ${{ inputs.prepare }}
          LAUNCHER: ${{ inputs.launcher }}
          OPTIONS: ${{ inputs.options }}
          UPSTREAM: ${{ inputs.upstream }}
          REF: ${{ inputs.ref }}
          HISTORY: ${{ inputs.history }}
        run: |
          read -ra options <<<"$OPTIONS"
          git clone --no-checkout -- "$UPSTREAM" "$RUNNER_TEMP/vortex"
          .vxstall/build/vxstall refresh --out refreshed --history "$HISTORY" "${options[@]}" \
            --prepare "$PREPARE" --launcher "$LAUNCHER" -- "$RUNNER_TEMP/vortex" "$REF"
      - if: always()
        uses: actions/cache/save@v4
        with:
          key: vxstall-history-${{ github.run_id }}-${{ github.run_attempt }}
          path: ${{ inputs.history }}/**/*.json
      - if: always()
        run: cat refreshed/summary.md >>"$GITHUB_STEP_SUMMARY" || true
      - name: Open an issue
        if: failure()
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          REF: ${{ inputs.ref }}
          RUN: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}
        run: |
          export TITLE="The series needs attention at $REF"
          { cat refreshed/summary.md || true; printf '\nThe logs are at %s.\n' "$RUN"; } >"$RUNNER_TEMP/issue.md"
          open=$(gh issue list --limit 1000 --json number,title --jq 'map(select(.title == env.TITLE))[0].number // empty')
          if [[ $open ]]; then
            gh issue edit "$open" --body-file "$RUNNER_TEMP/issue.md"
          else
            gh issue create --title "$TITLE" --body-file "$RUNNER_TEMP/issue.md"
          fi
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
