#!/usr/bin/env bash
# Holds this machine's GPU to Node's answers: the conformance cases on every back end, tuned and untuned, the accuracy
# of Math, and freshly fuzzed kernels. CI has only a software renderer, so it cannot see what a real driver gets wrong.
set -euo pipefail

usage() {
  cat << 'END'
usage: tools/gpu-check.sh [--built FOLDER] [--seed N] [--count N]
  --built FOLDER  use the kernelc and kernelc_batch in this folder, and install and build nothing
  --seed N        the fuzzer's first seed; by default a new one
  --count N       kernels to fuzz on the compute back end; by default 200 for each core, up to 3,000
END
  exit "$1"
}

cores=$(nproc)
built=
seed=$((RANDOM * 32768 + RANDOM))
count=$((cores < 15 ? 200 * cores : 3000))
while [[ $# -gt 0 ]]; do
  case $1:${2:-} in
    --built:?*) built=$(realpath "$2") ;;
    --seed:[0-9]*) seed=$2 ;;
    --count:[1-9]*) count=$2 ;;
    --help:*) usage 0 ;;
    *) usage 2 >&2 ;;
  esac
  shift 2
done

# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"
if [[ -z $built ]]; then
  built=$PWD/build
  install_build_tools
  install_packages catch2 python3-numpy
  where_possible install_webgpu "the webgpu back end goes untested; it needs micromamba, mamba or conda"
  configure build -DKERNELC_BUILD_TESTS=ON
  cmake --build build --parallel "$cores" --target kernelc_command kernelc_batch
fi

SECONDS=0
logs=$(mktemp -d)
trap 'rm -r "$logs"' EXIT
export KERNELC_CACHE=''

echo "commit   $(git describe --always --dirty --abbrev=12 2> /dev/null || echo "${KERNELC_COMMIT:-unknown}")"
# For each API, the device that kernelc chooses: the first real one.
devices=$("$built/kernelc" devices --json | node -e '
  const { devices } = JSON.parse(fs.readFileSync(0));
  for (const isWebGpu of [false, true]) {
    const [d] = devices.filter((d) => (d.backend === "webgpu") === isWebGpu).sort((a, b) => a.software - b.software);
    if (d) console.log("device   %s; %s%s", d.name, d.driver, d.software ? " (software)" : "");
  }')
echo "$devices"
echo "seeds    from $seed"
backends=(compute fragment)
[[ $devices != *WebGPU* ]] || backends+=(webgpu)

# check NAME SUITE ARGUMENT...: starts tests/SUITE/run.js, once a core is free.
names=()
check() {
  local log=$logs/${#names[@]} suite=$2
  names+=("$1")
  shift 2
  while [[ $(jobs -pr | wc -l) -ge $cores ]]; do wait -n || true; done
  { node "tests/$suite/run.js" --batch "$built/kernelc_batch" "$@" > "$log" 2>&1 || touch "$log.failed"; } &
}

workers=$(((cores + 7) / 8))

# fuzz BACKEND FAMILY TUNE PARTS: that many thirtieths of the count, on seeds of its own.
fuzz() {
  local kernels=$(((count * $4 + 29) / 30))
  check "fuzz $2, $1, tune $3" fuzz --backend "$1" --family "$2" --tune "$3" --seed "$seed" --count "$kernels" \
    --jobs "$workers" --shrink-edits 100 --max-failures 3 --timeout 60
  seed=$((seed + kernels))
}

fuzz compute language off 12
fuzz compute wholes off 2
fuzz compute language always 4
fuzz compute jumps off 7
fuzz compute jumps always 3
fuzz compute modern off 3
fuzz compute modern always 2
fuzz compute writes off 3
fuzz compute writes always 3
fuzz compute loops always 1
fuzz compute tiles always 1
for kind in folds rows locals transposes tables gathers layers routines narrow; do fuzz compute "$kind" always 1; done
check "fuzz pipelines, compute" fuzz/pipelines --seed "$seed" --count $(((count + 29) / 30)) --jobs "$workers"
for backend in "${backends[@]}"; do
  for tune in off always; do
    check "conformance, $backend, tune $tune" conformance --backend "$backend" --tune "$tune" --jobs "$workers"
  done
done
for backend in "${backends[@]}"; do
  KERNELC_SLAB_BYTES=16 check "conformance in slabs, $backend" conformance --backend "$backend" --tune off --jobs "$workers"
  KERNELC_SLAB_BYTES=16 fuzz "$backend" windows off 3
done
KERNELC_SLAB_BYTES=16 fuzz compute windows always 1
for backend in "${backends[@]:1}"; do
  for family in language jumps wholes modern; do fuzz "$backend" "$family" off 2; done
done
[[ $devices != *WebGPU* ]] || fuzz webgpu field always 1
[[ $devices != *WebGPU* ]] || fuzz webgpu writes always 3
for precision in single double; do check "accuracy, $precision" accuracy --precision "$precision"; done
wait

failures=0
for i in "${!names[@]}"; do
  [[ -e $logs/$i.failed ]] || continue
  failures=$((failures + 1))
  printf '\n== %s\n' "${names[i]}"
  cat "$logs/$i"
done
echo
for i in "${!names[@]}"; do printf '%-40s%s\n' "${names[i]}" "$(tail -n 1 "$logs/$i")"; done
echo
[[ $devices == *WebGPU* ]] || echo "NOT CHECKED: the webgpu back end, which has no device here"
[[ $devices != *"(software)"* ]] || echo "NOT A GPU: a device above is a software renderer, and its results say nothing of one"
if [[ $failures -gt 0 ]]; then
  echo "FAILED: $failures of ${#names[@]} checks, in $SECONDS s"
  exit 1
fi
echo "passed: ${#names[@]} checks, in $SECONDS s"
