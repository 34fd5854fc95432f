name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.12", "3.13", "3.14", "3.15"]
        include:
          - os: ubuntu-24.04-arm
            python: "3.13"
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      # Not editable, so that the tests run on what a user would get.
      - run: python -m pip install ".[dev]"
      # With CI set, the tests that need Chromium or GNU Go fail without them. The next job has both.
      - run: env -u CI python -m pytest --numprocesses auto --dist worksteal

  browser-and-lint:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    env:
      CHROMIUM: google-chrome
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends gnugo fonts-dejavu-core
      - run: make lint lint-page docs test
