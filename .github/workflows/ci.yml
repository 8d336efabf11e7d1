name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    name: ${{ matrix.part }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        # .ci/run describes these, and fails if one is missing here.
        part: [jdk25, jdk17, incidents, console, sample, libraries, stacks, consumer, admin, prometheus]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: |
            25
            17

      # Each part has its own libraries.
      - uses: actions/cache@v5
        with:
          path: |
            ~/.m2/repository
            ~/.m2/wrapper
          key: maven-${{ matrix.part }}-${{ hashFiles('**/pom.xml', '.mvn/wrapper/*') }}

      # Ubuntu's AppArmor lets Chrome build its sandbox, but not the runner's Chromium.
      - name: Use Chrome as Chromium
        if: matrix.part == 'console'
        run: |
          mkdir "$RUNNER_TEMP/browser"
          ln -s "$CHROME_BIN" "$RUNNER_TEMP/browser/chromium"
          echo "$RUNNER_TEMP/browser" >>"$GITHUB_PATH"

      - run: .ci/run ${{ matrix.part }}

      - name: Keep the tests' output
        if: failure()
        uses: actions/upload-artifact@v5
        with:
          name: reports-${{ matrix.part }}
          path: "*/target/*-reports"
          if-no-files-found: ignore
          retention-days: 7
