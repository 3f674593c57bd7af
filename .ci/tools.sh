# Sourced from the repository's root. It installs what is missing, under .ci/tools where it can.

TOOLS="$PWD/.ci/tools"
PATH="$TOOLS/actionlint/bin:$TOOLS/shellcheck/bin:$TOOLS/buf/bin:$TOOLS/dotnet-sdk/lib/dotnet:$PATH"

# from_conda_forge COMMAND PACKAGE
from_conda_forge() {
  command -v "$1" >/dev/null && return
  command -v micromamba >/dev/null || { echo "install $1, or micromamba so that this script can" >&2; exit 2; }
  micromamba create --yes --quiet --prefix "$TOOLS/$2" --channel conda-forge "$2"
}

from_debian() {
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update --quiet=2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --quiet=2 --no-install-recommends "$@" >/dev/null
}
