// Mesa 22's GLSL compiler moves a value that has one use down to that use, and does so past a barrier. If the value is
// a read of shared memory, another lane may have written the word by then. It moves nothing past a call.
//
//   before: v = tile[i]; barrier(); tile[j] = v
//   after:  v = tile[i]; memoryBarrierShared(); barrier(); tile[j] = v
#include "passes/quirks/quirks.hpp"

namespace kernelc::passes::quirks {

std::string_view glsl_barrier(const Target& target) {
  return target.quirks.moves_reads_past_barriers ? "memoryBarrierShared(); barrier()" : "barrier()";
}

}  // namespace kernelc::passes::quirks
