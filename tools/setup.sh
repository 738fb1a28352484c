# shellcheck shell=bash
# What the scripts share: installing packages and building. Source this file.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# install_missing [PACKAGE]...
# Installs what is missing of Debian's packages for the build and of those named. Where it cannot, it
# lists them and goes on: modules or conda may supply the same libraries, and CMake says so if not.
install_missing() {
  set -- cmake g++ make ninja-build pkg-config libboost-filesystem-dev libboost-locale-dev \
    libboost-program-options-dev libeigen3-dev libfftw3-dev libfmt-dev libhdf5-dev libmuparser-dev \
    libopenmpi-dev libtomlplusplus-dev libvtk9-dev nlohmann-json3-dev openmpi-bin \
    pybind11-dev python3-dev "$@"
  if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    [[ -x $root/build/tonks ]] ||
      echo "This system has no apt, so nothing is installed. Tonks needs what Debian calls: $*" >&2
    return
  fi
  [[ ${CONDA_DEFAULT_ENV:-} != tonks ]] || return 0 # tools/environment.yml has them
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Missing packages: ${missing[*]}" >&2
  if (($(id -u) != 0)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null || ! { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; then
      echo "They cannot be installed without root. Ask for: apt-get install ${missing[*]}" >&2
      return
    fi
  fi
  echo "Installing them with apt-get." >&2
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  "${apt[@]}" update >&2 || true # one unreachable source must not stop the install
  if ! "${apt[@]}" install --simulate "${missing[@]}" >/dev/null; then
    echo "This system does not offer all of them. Ubuntu 22.04 and Debian 11 are too old. Use conda instead:" \
      "see 'With conda' in $root/docs/install.md." >&2
    exit 1
  fi
  "${apt[@]}" install --no-install-recommends "${missing[@]}" >/dev/null
}

# build [TARGET]...
# Configures build/ with the preset that TONKS_PRESET names, and builds there. `cmake_options` go to CMake.
cmake_options=(-DTONKS_CUDA_ONLY_WITH_GPU=OFF)
build() {
  # The module for Python fits one version of Python. Debian's packages are for Debian's own.
  local python=${TONKS_PYTHON:-${CONDA_PREFIX:-/usr}/bin/python3}
  if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  cmake -S "$root" -B "$root/build" --preset "${TONKS_PRESET:-default}" "${cmake_options[@]}" \
    -DPython_EXECUTABLE="$python" --log-level NOTICE >/dev/null
  cmake --build "$root/build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@" >&2
}

# find_data
# Puts other people's data on TONKS_DATA_PATH, where they lie beside the checkout.
find_data() {
  local folder
  for folder in "$root"/../shared/reference{,/turner2013}; do
    if [[ -d $folder ]]; then export TONKS_DATA_PATH=${TONKS_DATA_PATH:+$TONKS_DATA_PATH:}$folder; fi
  done
}
