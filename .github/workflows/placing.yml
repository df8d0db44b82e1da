name: Does the series still place on v3.0?

on:
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  place:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: make deps && make -j4
      - run: git clone --no-checkout https://github.com/vortexgpgpu/vortex.git "$RUNNER_TEMP/vortex"
      - run: build/vxstall refresh --place-only --out refreshed "$RUNNER_TEMP/vortex" v3.0
      - if: always()
        run: cat refreshed/summary.md >>"$GITHUB_STEP_SUMMARY"
