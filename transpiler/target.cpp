#include "kernelc/target.hpp"

namespace kernelc {

std::optional<Target> target_named(std::string_view name) {
  // Nothing has probed the driver that will get these shaders, so its doubles may be emulated.
  if (name == "fragment") return Target{.fused_double_multiply_add = false};
  if (name == "compute")
    return Target{.dialect = Dialect::glsl_430, .stage = Stage::compute, .fused_double_multiply_add = false};
  // A page's limits are the least that WebGL 2 and WebGPU promise, but for a texture row that all real devices have.
  // Its driver may be llvmpipe, or for WebGL NVIDIA's, whose room for arrays is just under what Chromium allows one.
  if (name == "webgl2") {
    return Target{.dialect = Dialect::glsl_es_300,
                  .fused_multiply_add = false,
                  .texture_row = 4096,
                  .max_attachments = 4,
                  .may_cut_loops = true,
                  .max_nesting = known_max_nesting,
                  .local_array_slots = known_array_slots};
  }
  if (name == "wgsl") {
    return Target{.dialect = Dialect::wgsl,
                  .stage = Stage::compute,
                  .fused_multiply_add = false,
                  .max_bindings = 8,
                  .max_invocations = 256,
                  .shared_bytes = 16384,
                  .promised_local_bytes = 8192,
                  .may_cut_loops = true,
                  .max_nesting = known_max_nesting};
  }
  return std::nullopt;
}

}  // namespace kernelc
