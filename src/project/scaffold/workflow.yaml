# Checks each pull request, and keeps one comment on it that says what merging it will do.
# Say in two repository variables which forgec to use:
# - FORGEC_BINARY_URL and FORGEC_SHA256, for a released Linux binary and its checksum, or
# - FORGEC_GIT_URL and FORGEC_REV, for a repository and a commit to compile it from.
name: forgec
on:
  pull_request:
  # Two pull requests can each be up to date and leave stale output together.
  merge_group:
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: forgec-${{ github.ref }}
  cancel-in-progress: true
jobs:
  render:
    runs-on: ubuntu-latest
    defaults:
      run:
        shell: bash
        # If the project is in a folder of its repository, name it here and move .github/ to the top.
        working-directory: .
    env:
      BASE: ${{ github.event.merge_group.base_sha || format('origin/{0}', github.base_ref) }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Download forgec
        if: vars.FORGEC_BINARY_URL != ''
        env:
          URL: ${{ vars.FORGEC_BINARY_URL }}
          SHA256: ${{ vars.FORGEC_SHA256 }}
        run: |
          curl --fail --silent --show-error --location --create-dirs --output "$RUNNER_TEMP/bin/forgec" "$URL"
          echo "${SHA256:?set FORGEC_SHA256}  $RUNNER_TEMP/bin/forgec" | sha256sum --check
          chmod +x "$RUNNER_TEMP/bin/forgec"
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - id: cache
        if: vars.FORGEC_BINARY_URL == ''
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/forgec
          key: forgec-${{ runner.os }}-${{ vars.FORGEC_REV }}
      - name: Compile forgec
        if: vars.FORGEC_BINARY_URL == '' && steps.cache.outputs.cache-hit != 'true'
        env:
          URL: ${{ vars.FORGEC_GIT_URL }}
          REV: ${{ vars.FORGEC_REV }}
        run: cargo install --locked --git "${URL:?set FORGEC_GIT_URL}" --rev "${REV:?set FORGEC_REV}" forgec
      - id: diff
        name: Diff
        # A refused change, status 1, gets its comment too. The check below then fails.
        run: |
          forgec diff --base "$BASE" --format markdown > "$RUNNER_TEMP/diff.md" || [ $? = 1 ]
          cat "$RUNNER_TEMP/diff.md" >> "$GITHUB_STEP_SUMMARY"
      - name: Check
        run: forgec check --base "$BASE" --format github
      - name: Check that out/ is up to date
        run: forgec render --check
      - name: Comment
        # A fork's token cannot comment. The diff is in the summary of the run all the same.
        if: >-
          !cancelled() && steps.diff.outcome == 'success'
          && github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- forgec diff -->"))) | .id'
          id=$(gh api --paginate "$ISSUES/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$ISSUES/comments/$id" --field "body=@$RUNNER_TEMP/diff.md"
          else
            gh api --silent --method POST "$ISSUES/$NUMBER/comments" --field "body=@$RUNNER_TEMP/diff.md"
          fi
