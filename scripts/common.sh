# Sourced by the other scripts: installs what is missing, and builds. Needs Debian 12 or Ubuntu
# 24.04, or later. Progress goes to stderr, so that stdout is left to the command being run.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=${LOWTIDE_VENV:-$root/.venv}

# The wheel and the tests are built in different folders from the same sources: compile them once.
# ccache also goes by the name of the compiler, which CMake and pip would pick differently.
export CCACHE_BASEDIR=$root CMAKE_CXX_COMPILER_LAUNCHER=ccache CXX=${CXX:-g++}

heading() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS" >&2; }

packages_of() { sed -n "s/^$1://p" "$root/scripts/packages.txt"; }

# Installs the packages of the given groups in scripts/packages.txt.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "Not Debian or Ubuntu: assuming that the libraries in scripts/packages.txt are there." >&2
    unset CMAKE_CXX_COMPILER_LAUNCHER
    return
  fi
  local group package missing=() as_root=()
  for group; do
    for package in $(packages_of "$group"); do
      [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
        missing+=("$package")
    done
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  heading "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

# Puts first on PATH a virtual environment with all that pyproject.toml names, but not Lowtide.
enter_venv() {
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  export PATH=$venv/bin:$PATH
  local wanted
  wanted=$(python - "$root/pyproject.toml" <<'PYTHON'
import sys, tomllib
config = tomllib.load(open(sys.argv[1], "rb"))
extras = sum(config["project"]["optional-dependencies"].values(), [])
print(*config["build-system"]["requires"], *extras, *config["dependency-groups"]["dev"], sep="\n")
PYTHON
  )
  [[ $(cat "$venv/installed.txt" 2>/dev/null) != "$wanted" ]] || return 0
  heading "Installing Python packages into $venv"
  pip install --quiet --disable-pip-version-check -r <(echo "$wanted") >&2
  echo "$wanted" >"$venv/installed.txt"
}

# configure PRESET [CMAKE OPTION]...
configure() { cmake -S "$root" --log-level=WARNING --preset "$@" >/dev/null; }

configure_with_python() {
  configure "$@" -DLOWTIDE_TESTS=ON -DLOWTIDE_PYTHON=ON -DPython_EXECUTABLE="$venv/bin/python"
}

# build PRESET [TARGET]...
build() {
  local targets=("${@:2}")
  cmake --build "$root/build/$1" --parallel "$(nproc)" --target "${targets[@]:-all}" >&2
}
