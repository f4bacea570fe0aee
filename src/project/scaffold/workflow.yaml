# Fails a pull request whose out/ is not what its inputs render to.
# Set the repository variables FORGEC_GIT_URL and FORGEC_REV to the source and the commit of the forgec that you use.
name: forgec
on:
  pull_request:
  merge_group:
permissions:
  contents: read
jobs:
  render:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/forgec
          key: forgec-${{ runner.os }}-${{ vars.FORGEC_REV }}
      - name: Install forgec
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          URL: ${{ vars.FORGEC_GIT_URL }}
          REV: ${{ vars.FORGEC_REV }}
        run: cargo install --locked --git "${URL:?set FORGEC_GIT_URL}" --rev "${REV:?set FORGEC_REV}" forgec
      - run: forgec render --check
