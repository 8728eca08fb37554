#!/usr/bin/env bash
# Installs the package outside the checkout, and runs the README's example and the command: install.sh tarball|git|vite
# With `vite`, it builds and runs a page instead.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

cd "$work"
echo '{}' > package.json
if [[ $1 == git ]]; then
  # A second page build would take minutes, so this is a machine that has no Emscripten.
  KERNELC_EMSCRIPTEN_PREFIX=$work npm install --no-audit --no-fund "git+file://$root"
else
  tarball=$(cd "$root" && npm pack --silent --pack-destination "$work")
  npm install --no-audit --no-fund --offline "./$tarball"
fi
if grep hasInstallScript package-lock.json; then exit 1; fi
if [[ $1 == vite ]]; then
  node "$root/tests/page/vite.js"
  exit
fi

# The example is the README's first block of JavaScript, and its last comment is what it prints.
awk '/^```js$/ { inside = 1; next } inside && /^```/ { exit } inside' "$root/README.md" > example.js
node example.js > printed 2>&1
tail -n 1 example.js | sed 's|.*// ||' | diff - printed

echo 'function twice(a) { return 2 * a[this.thread.x]; }' > twice.js
[[ $(npx --no-install kernelc run twice.js --arg 'a=[1,2]') == '[2,4]' ]]

# Neither binary needs anything but the C library.
needed=$(readelf --dynamic node_modules/kernelc/dist/linux-*/* | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p')
[[ $needed == *libc.so* ]]
if grep -Ev '^(libc|libm|libdl|libpthread|librt|ld-linux.*)\.so' <<< "$needed"; then exit 1; fi
