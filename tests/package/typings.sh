#!/usr/bin/env bash
# Compiles a typed program against the package, as CommonJS and as an ES module: typings.sh PACKAGE-FOLDER
set -euo pipefail
here=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

mkdir "$work/node_modules"
ln -s "$(realpath "$1")" "$work/node_modules/kernelc"
cd "$work"
for extension in ts cts mts; do cp "$here/fixtures/typed.ts" "typed.$extension"; done
tsc=$here/../../node_modules/.bin/tsc
"$tsc" --strict --noEmit typed.ts
"$tsc" --strict --noEmit --module node16 --lib es2022 typed.cts typed.mts
