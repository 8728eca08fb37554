// Races a kernel's default flags against --tune off, for slowdowns.py.
#pragma once

namespace kernelc::bench {

/// Answers each line of JSON on stdin with one on stdout, or with {"error": MESSAGE}. A race takes two lines, so that
/// several processes can compile at once and then be timed in turn:
///
///   {"folder": PATH, "arguments": [what `kernelc bench` takes]}  ->  {"compile_ms": ...}
///   {"seconds": for each side}  ->  {"default_ms": ..., "untuned_ms": ..., "slowdown": ..., "schedule": ...}
void serve_races();

}  // namespace kernelc::bench
