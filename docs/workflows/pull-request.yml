# For each pull request: marks the untested throws that it touches, and offers their tests as a patch.
name: throwline

on: pull_request

permissions:
  contents: read
  security-events: write

jobs:
  throws:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 21
          cache: maven
      - uses: actions/cache@v4
        id: cache
        with:
          path: |
            ~/.cargo/bin/throwline
            ~/.cache/throwline
          key: throwline-${{ runner.os }}-${{ vars.THROWLINE_COMMIT }}
      - if: steps.cache.outputs.cache-hit != 'true'
        env:
          REPOSITORY: ${{ vars.THROWLINE_REPOSITORY }}
          COMMIT: ${{ vars.THROWLINE_COMMIT }}
        run: cargo install --locked --git "$REPOSITORY" --rev "$COMMIT" throwline-cli
      - name: Write tests
        run: >
          throwline sweep --since "origin/$GITHUB_BASE_REF" --generators solver,mutate --budget 10m
          --patch tests.patch --format sarif > throwline.sarif
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: throwline.sarif
      - uses: actions/upload-artifact@v4
        with:
          name: tests
          path: tests.patch
      - name: Require tests
        run: throwline scan --since "origin/$GITHUB_BASE_REF" --fail-under 80
