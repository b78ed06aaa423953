# shellcheck shell=bash
# Shared by the scripts beside it, which run from the repository's root.

BUILD_PACKAGES=(
  cmake g++ ninja-build libboost-program-options-dev libcadical-dev libeigen3-dev libfmt-dev
  libicu-dev libopenmpi-dev libprotozero-dev libtbb-dev libtomlplusplus-dev libzstd-dev
  nlohmann-json3-dev python3-dev
)

# Runs a compiler or linter with its heap in huge pages, which spares it many page faults.
with_huge_pages() { GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "$@"; }

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "apt-get is not here, so these are taken to be installed: $*" >&2
    return
  fi
  local missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Installs pip's packages into the project's own Python, and puts that first on the PATH.
use_python_with() {
  install_packages python3-venv
  [[ -x build-python/bin/pip ]] || python3 -m venv build-python
  build-python/bin/pip install --quiet --disable-pip-version-check "$@"
  PATH=$PWD/build-python/bin:$PATH
}

# build FOLDER [CMAKE_OPTION...]
build() {
  local folder=$1
  shift
  install_packages "${BUILD_PACKAGES[@]}"
  CMAKE_GENERATOR=Ninja cmake -S . -B "$folder" "$@"
  with_huge_pages cmake --build "$folder" --parallel "$(nproc)"
}
