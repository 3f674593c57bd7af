# Checks the town, runs its scenarios, and says in a pull request's summary whose day it changes.
#
# Set these under Settings > Secrets and variables > Actions:
#   variable TOWNCLOCK_GIT        the https:// URL of the repository that townclock is built from
#   variable TOWNCLOCK_COMMIT     the full hash of the commit to build, which should be the one that designers use
#   secret   TOWNCLOCK_GIT_TOKEN  only if that repository is private: a token that can read it
name: townclock
on:
  pull_request:
  # Name your main branch here. Other branches are checked through their pull requests.
  push:
    branches: [main, master]
permissions:
  contents: read
env:
  TOWNCLOCK_GIT: ${{ vars.TOWNCLOCK_GIT }}
  TOWNCLOCK_COMMIT: ${{ vars.TOWNCLOCK_COMMIT }}
defaults:
  run:
    shell: bash
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - name: Settings
        run: |
          if [[ -z "$TOWNCLOCK_GIT" || ! "$TOWNCLOCK_COMMIT" =~ ^[0-9a-fA-F]{40}$ ]]; then
            echo "::error::Set the Actions variables TOWNCLOCK_GIT, the URL of townclock's repository," \
              "and TOWNCLOCK_COMMIT, the 40 digits of a commit in it."
            exit 1
          fi
      - uses: actions/checkout@v6
        with:
          # The history, to find the base branch in, but not its files.
          fetch-depth: 0
          filter: blob:none
      - uses: actions/cache/restore@v5
        id: cache
        with:
          path: ~/.cargo/bin/townclock
          key: townclock-${{ env.TOWNCLOCK_COMMIT }}-${{ runner.os }}-${{ runner.arch }}
      - name: Update Rust
        if: steps.cache.outputs.cache-hit != 'true'
        run: rustup update --no-self-update stable
      - name: Build townclock
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          TOWNCLOCK_GIT_TOKEN: ${{ secrets.TOWNCLOCK_GIT_TOKEN }}
          CARGO_NET_GIT_FETCH_WITH_CLI: "true"
          GIT_TERMINAL_PROMPT: "0"
          GIT_CONFIG_COUNT: "1"
          GIT_CONFIG_KEY_0: credential.helper
          GIT_CONFIG_VALUE_0: '!f() { echo username=x-access-token; echo "password=$TOWNCLOCK_GIT_TOKEN"; }; f'
        run: |
          if ! cargo install --locked --git "$TOWNCLOCK_GIT" --rev "$TOWNCLOCK_COMMIT" townclock; then
            echo "::error::townclock was not built. Check TOWNCLOCK_GIT and TOWNCLOCK_COMMIT," \
              "and for a private repository the secret TOWNCLOCK_GIT_TOKEN."
            exit 1
          fi
      # At once, so that a town with a problem does not cost the next run a build.
      - uses: actions/cache/save@v5
        if: steps.cache.outputs.cache-hit != 'true'
        with:
          path: ~/.cargo/bin/townclock
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - name: Check
        id: check
        run: townclock check seeds --deny-warnings --format github
      - name: Scenarios
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
        run: townclock test seeds scenarios --format github
      - name: Diff
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' && github.event_name == 'pull_request' }}
        env:
          BASE: origin/${{ github.base_ref }}
        run: |
          base="$(git merge-base "$BASE" HEAD)"
          old="$(mktemp -d)"
          if [ -n "$(git ls-tree "$base" seeds)" ]; then
            git --work-tree="$old" restore --source="$base" seeds
          else
            mkdir "$old/seeds" && echo '{}' > "$old/seeds/empty.json"
          fi
          townclock diff "$old/seeds" seeds --format markdown | tee -a "$GITHUB_STEP_SUMMARY" && exit
          # Errors on this branch have failed Check, and those on the base branch are not its fault.
          if ! townclock check seeds > /dev/null; then
            side="this branch"
          elif ! townclock check "$old/seeds" > /dev/null; then
            side="the base branch"
          else
            exit 1
          fi
          echo "The towns cannot be compared, because $side has errors. This job's log has them." >> "$GITHUB_STEP_SUMMARY"
