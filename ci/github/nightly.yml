# A nightly campaign in four shards. Copy this file to .github/workflows/.
name: nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - run: ci/setup 22 && cargo build --release --locked
      - name: Fuzz
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        # Each night has its own seed. A finding (status 1) fails the report, not the shard.
        run: >-
          target/release/lockstep fuzz --llvm 22 --seed "$GITHUB_RUN_NUMBER" --time 1h
          --known ci/known-findings.toml --shard "$SHARD/$SHARDS" --out "shards/$SHARD" || [ $? = 1 ]
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: shards

  report:
    needs: fuzz
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: ci/setup 22 && cargo build --release --locked
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - name: Merge the shards
        run: target/release/lockstep report shards/* --out report
      - name: Show the summary
        if: always()
        run: cat report/report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: report
