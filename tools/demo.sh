#!/usr/bin/env bash
# Installs what is missing, builds build/kernelc, and renders a kernel to build/demo.png.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

install_build_tools
where_possible install_webgpu "there may be no webgpu back end; it needs micromamba, mamba or conda"
[[ -e build/CMakeCache.txt ]] || configure build -DKERNELC_BUILD_TESTS=OFF
cmake --build build --parallel "$(nproc)" --target kernelc_command

set -x
build/kernelc run kernels/raytrace.js --size 960,640 -o build/demo.png
