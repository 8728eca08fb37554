#!/usr/bin/env bash
# Installs what is missing, builds the playground in build/examples/page, and serves it: playground.sh [PORT]
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

install_build_tools
install_node_tools
KERNELC_REQUIRE_ALL=1 where_possible install_emscripten "there is no playground; it needs micromamba, mamba or conda"
if [[ -e build/CMakeCache.txt ]]; then configure build; else configure build -DKERNELC_BUILD_TESTS=OFF; fi
cmake --build build --parallel "$(nproc)" --target page
exec python3 -u -m http.server --bind 127.0.0.1 --directory build/examples/page "${1:-8000}"
