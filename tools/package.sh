#!/usr/bin/env bash
# Builds the npm package's dist/. npm runs this before it packs, and when it installs kernelc from a git URL.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"
# `npm pack` prints the tarball's name, and nothing else may.
exec >&2

install_node_tools
rm -rf dist
if [[ $(uname) != Linux ]]; then
  echo "note: the addon builds only on Linux, so this package will run kernels in cpu mode"
  exec npx tsc --project bindings/js --outDir dist
fi

install_build_tools
where_possible install_emscripten "this package will not work in a page; that needs micromamba, mamba or conda"
if [[ -e build/CMakeCache.txt ]]; then configure build; else configure build -DKERNELC_BUILD_TESTS=OFF; fi
cmake --build build --parallel "$(nproc)" --target kernelc_package
cp -r build/package/dist dist
strip dist/linux-*/*

# The binaries hold these libraries, so their licences go with them.
mkdir dist/licenses
for source in build/_deps/tree_sitter*-src node_modules/{node-addon-api,fzstd}; do
  cat "$source"/LICENSE* > "dist/licenses/$(basename "$source" -src)"
done
for library in "${KERNELC_EMSCRIPTEN_PREFIX:-build/emscripten}"/lib/emscripten-*/{.,system/lib/{libc/musl,libcxx}}; do
  [[ ! -d $library ]] || find "$library" -maxdepth 1 \( -name 'LICENSE*' -o -name COPYRIGHT \) -exec cat {} + >> dist/licenses/emscripten
done
for package in libcli11-dev libcsv-dev libfmt-dev libjpeg-dev libminizip-dev libpng-dev libutf8proc-dev \
  nlohmann-json3-dev python3-glad zlib1g; do
  [[ ! -e /usr/share/doc/$package/copyright ]] || cp "/usr/share/doc/$package/copyright" "dist/licenses/$package"
done
