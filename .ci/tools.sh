# Sourced from the repository's root. It installs what is missing, under .ci/tools where it can.

TOOLS="$PWD/.ci/tools"
PATH="$TOOLS/actionlint/bin:$TOOLS/shellcheck/bin:$TOOLS/buf/bin:$TOOLS/godot/bin:$TOOLS/python/bin:$TOOLS/dotnet-sdk/lib/dotnet:$PATH"

# A run builds each thing once. Incremental caches and debug information would only take gigabytes of the disk.
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false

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

python_packages() {
  python3 -m venv "$TOOLS/python"
  "$TOOLS/python/bin/pip" install --quiet --disable-pip-version-check --requirement "$1"
}

# Sets CROSS_RUST, unless the usual toolchain can build for WebAssembly and Windows.
cross_rust() {
  local sysroot
  sysroot="$(rustc --print sysroot)/lib/rustlib"
  [ -d "$sysroot/wasm32-unknown-unknown" ] && [ -d "$sysroot/x86_64-pc-windows-gnu" ] && return
  export CROSS_RUST="$TOOLS/rust/bin"
  [ -x "$CROSS_RUST/cargo" ] || micromamba create --yes --quiet --prefix "$TOOLS/rust" --channel conda-forge \
    rust=1.96.0 rust-src=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
}

# Only Debian's unstable suite has Godot 4.6. It is unpacked here with its own libraries, and the system is left alone.
godot_from_debian() {
  command -v godot >/dev/null && return
  local apt="$TOOLS/godot/apt" root="$TOOLS/godot/root" mirror options package
  from_debian debian-archive-keyring
  mkdir -p "$apt/lists/partial" "$apt/archives/partial" "$TOOLS/godot/bin"
  : >"$apt/status"
  # shellcheck disable=SC2016
  mirror="$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$apt/sources.list"
  options=(--quiet=2 -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::Cache=$apt"
    -o "Dir::State::Lists=$apt/lists" -o "Dir::State::Status=$apt/status" -o Debug::NoLocking=1)
  apt-get "${options[@]}" update
  apt-get "${options[@]}" install --download-only --no-install-recommends godot libgl1 >/dev/null
  for package in "$apt"/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
  rm -r "$apt"
  local libraries="$root/usr/lib/x86_64-linux-gnu"
  cat >"$TOOLS/godot/bin/godot" <<END
#!/bin/sh
exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries:$libraries/pulseaudio" "$root/usr/bin/godot" "\$@"
END
  chmod +x "$TOOLS/godot/bin/godot"
}
