# shellcheck shell=bash
# Sourced by the scripts beside it and by .ci/run: installs what a Debian or Ubuntu machine lacks, and builds.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1

as_root() {
  if [[ $EUID -eq 0 ]]; then "$@"; else sudo "$@"; fi
}

# Installs those of the packages that are missing.
install_packages() {
  if ! command -v apt-get > /dev/null; then
    echo "note: this is not Debian or Ubuntu; make sure that you have the likes of: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2> /dev/null | grep -x installed > /dev/null ||
      missing+=("$package")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0
  echo "Installing ${missing[*]}" >&2
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=3 -o DPkg::Lock::Timeout=300)
  # One unreachable source fails the update, though the others may have all that is needed.
  as_root "${apt[@]}" update || true
  as_root "${apt[@]}" install -y --no-install-recommends "${missing[@]}" > /dev/null
}

install_build_tools() {
  install_packages g++ cmake ninja-build python3-glad libfmt-dev libcli11-dev nlohmann-json3-dev libpng-dev \
    libjpeg-dev libcsv-dev libminizip-dev libutf8proc-dev esbuild patch libegl1 libegl-mesa0 libgl1-mesa-dri \
    ca-certificates
  command -v npm > /dev/null || install_packages nodejs npm
}

# Installs conda-forge's packages in a folder of their own: install_conda FOLDER PACKAGE...
install_conda() {
  local conda folder=$1
  shift
  conda=$(command -v micromamba || command -v mamba || command -v conda) || return
  "$conda" create --yes --quiet --prefix "$PWD/$folder" --override-channels --channel conda-forge "$@"
}

# Puts wgpu-native in build/wgpu, where CMake looks for it.
install_webgpu() {
  [[ -e build/wgpu/include/webgpu.h || -n ${KERNELC_WGPU_PREFIX:-} ]] ||
    install_conda build/wgpu wgpu-native=27.0.4 webgpu-headers=0.0.0.2024.11.12.bac5208 || return
  install_packages libvulkan1 mesa-vulkan-drivers
}

# Puts Emscripten in build/emscripten, where CMake looks for it. It takes 2 GB.
install_emscripten() {
  [[ -e build/emscripten/bin/emcc || -n ${KERNELC_EMSCRIPTEN_PREFIX:-} ]] ||
    install_conda build/emscripten emscripten=4.0.9
}

install_node_tools() {
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
}

install_browser() {
  command -v chromium > /dev/null || install_packages chromium
}

# Runs a step that not every machine can. With KERNELC_REQUIRE_ALL set, as in CI, its failure is fatal.
where_possible() {
  local step=$1 loss=$2
  "$step" && return
  if [[ -n ${KERNELC_REQUIRE_ALL:-} ]]; then
    echo "error: $step failed, so $loss" >&2
    exit 1
  fi
  echo "note: $step failed, so $loss" >&2
}

# Configures a build folder, with further arguments for CMake. A folder that exists keeps its generator.
configure() {
  local folder=$1 generator=()
  shift
  [[ -e $folder/CMakeCache.txt ]] || generator=(-G Ninja)
  cmake -S . -B "$folder" "${generator[@]}" --log-level=WARNING "$@"
}
