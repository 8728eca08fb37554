#!/usr/bin/env bash
# Installs what is missing, builds everything in build/, and runs every test. Arguments go to CMake.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

install_build_tools
install_packages catch2 glslang-tools python3-numpy bsdutils dpkg-dev file git jq time libopenmpi-dev openmpi-bin
install_node_tools
where_possible install_webgpu "the webgpu back end goes untested; it needs micromamba, mamba or conda"
where_possible install_emscripten "the package's page build goes untested; it needs micromamba, mamba or conda"
where_possible install_browser "exported modules and the page build go untested; they need Chromium"

configure build -DKERNELC_BUILD_TESTS=ON "$@"
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error
