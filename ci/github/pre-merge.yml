# Validates a stack of LLVM patches whenever a pull request changes it. Copy this file to .github/workflows/, and set
# `paths`, PATCHES and LLVM to your stack's.
name: pre-merge
on:
  pull_request:
    paths: ["ci/example-patches/**"]
permissions:
  contents: read
env:
  PATCHES: ci/example-patches
  LLVM: 16

jobs:
  patch:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: ci/setup "$LLVM" && cargo build --release --locked
      - run: sudo apt-get install -y "clang-$LLVM" "lld-$LLVM" "llvm-$LLVM-dev" libzstd-dev zlib1g-dev libxml2-dev
      # Linked builds are large, and take seconds to make again.
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: |
            ~/.cache/lockstep/source
            ~/.cache/lockstep/objects
            ~/.cache/lockstep/tables
          key: lockstep-llvm${{ env.LLVM }}-${{ github.run_id }}
          restore-keys: lockstep-llvm${{ env.LLVM }}-
      # This fails on a finding (status 1), and if there is no answer, as when a patch's lines never ran (status 3).
      - name: Validate
        run: target/release/lockstep patch "$PATCHES" --llvm "$LLVM" --time 5m --out validation
      - name: Show the summary
        if: ${{ always() && hashFiles('validation/summary.md') != '' }}
        run: cat validation/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: validation
          path: validation
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: |
            ~/.cache/lockstep/source
            ~/.cache/lockstep/objects
            ~/.cache/lockstep/tables
          key: ${{ steps.cache.outputs.cache-primary-key }}
