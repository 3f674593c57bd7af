# Checks the town on every push, and marks each problem on its line in pull requests.
# To build townclock from a repository, set the Actions variable TOWNCLOCK_GIT to its URL.
name: townclock
on: [push, pull_request]
permissions:
  contents: read
env:
  TOWNCLOCK_VERSION: "{version}"
  TOWNCLOCK_GIT: ${{ vars.TOWNCLOCK_GIT }}
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        id: cache
        with:
          path: ~/.cargo/bin/townclock
          key: townclock-${{ env.TOWNCLOCK_VERSION }}-${{ runner.os }}
      - name: Install townclock
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          rustup update stable
          cargo install townclock --locked --version "$TOWNCLOCK_VERSION" ${TOWNCLOCK_GIT:+--git "$TOWNCLOCK_GIT"}
      - run: townclock check seeds --deny-warnings --format github
      - run: townclock test seeds scenarios --format github
