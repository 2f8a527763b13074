# Sweeps a large project on four machines, and joins the results into one patch and one page.
name: throwline sweep

on: workflow_dispatch

permissions:
  contents: read

env:
  REPOSITORY: ${{ vars.THROWLINE_REPOSITORY }}
  COMMIT: ${{ vars.THROWLINE_COMMIT }}

jobs:
  sweep:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 21
      - run: cargo install --locked --git "$REPOSITORY" --rev "$COMMIT" throwline-cli
      - run: throwline sweep --generators solver,mutate --shard "$SHARD/4" --format json > "shard-$SHARD.json"
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.json

  merge:
    needs: sweep
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 21
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          merge-multiple: true
      - run: cargo install --locked --git "$REPOSITORY" --rev "$COMMIT" throwline-cli
      - run: throwline merge shard-*.json --patch tests.patch --format html > throwline.html
      - uses: actions/upload-artifact@v4
        with:
          name: tests
          path: |
            tests.patch
            throwline.html
