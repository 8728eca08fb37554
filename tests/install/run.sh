#!/usr/bin/env bash
# Uses kernelc from outside its tree: run.sh find_package|deb|fetch BUILD_FOLDER [ARGUMENTS_FOR_CMAKE]
set -euo pipefail
way=$1
build=$2
shift 2
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

configure_consumer() {
  cp -r "$here/consumer" .
  cmake -S consumer -B out --log-level=WARNING "$@"
}

use_prefix() {
  local prefix=$1
  shift
  [[ $("$prefix/bin/kernelc" run "$prefix/share/kernelc/kernels/double.js" --arg 'data=[1,-2]' --size 2) == '[2,0]' ]]
  [[ -s $prefix/share/doc/kernelc/LICENSE && -s $prefix/share/doc/kernelc/licenses/tree_sitter ]]
  # The GL loader's symbols must not clash with those of a consumer's own glad.
  nm --extern-only --defined-only --just-symbols "$(find "$prefix" -name libkernelc_runtime.a)" > symbols
  grep -q '^kernelc_glad' symbols
  if grep -i '^glad' symbols; then exit 1; fi
  configure_consumer -DCMAKE_PREFIX_PATH="$prefix" "$@"
  cmake --build out --parallel "$(nproc)"
  out/runs
  out/transpiles
}

case $way in
  find_package)
    cmake --install "$build" --prefix "$scratch/first" > /dev/null
    mv first moved
    use_prefix "$scratch/moved" "$@"
    ;;
  deb)
    cpack --config "$build/CPackConfig.cmake" -B "$scratch"
    depends=$(dpkg-deb --field kernelc_*.deb Depends)
    for package in libc6 libstdc++6 libpng16 libcsv3 libminizip1 libegl1; do
      [[ $depends == *"$package"* ]] || { echo "the package does not depend on $package: $depends" >&2 && exit 1; }
    done
    dpkg-deb --extract kernelc_*.deb root
    use_prefix "$scratch/root/usr" "$@"
    ;;
  fetch)
    # A repository of the tree as it stands, which may have no history or changes that are not committed.
    git init --quiet --initial-branch main repository
    git=(git --git-dir repository/.git --work-tree "$here/../.." -c user.name=test -c user.email=)
    "${git[@]}" add --all
    "${git[@]}" commit --quiet --message tree
    # Building the libraries again would take minutes. So this compiles only the consumer's own files, against the
    # fetched headers.
    configure_consumer -DKERNELC_URL="file://$scratch/repository" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@"
    for name in runs transpiles; do
      command=$(jq --raw-output --exit-status ".[] | select(.file == \"$scratch/consumer/$name.cpp\").command" \
        out/compile_commands.json)
      (cd out && eval "$command -fsyntax-only")
    done
    ;;
  *) exit 2 ;;
esac
