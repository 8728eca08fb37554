#include "kernelc/target.hpp"

namespace kernelc {

std::string_view glsl_preamble(Dialect dialect) {
  if (dialect == Dialect::glsl_es_300) return "#version 300 es\nprecision highp float;\nprecision highp int;";
  if (dialect == Dialect::glsl_330) return "#version 330 core";
  return dialect == Dialect::glsl_400 ? "#version 400 core" : "#version 430 core";
}

std::optional<Target> target_named(std::string_view name) {
  // Nothing has probed the driver that will get these shaders, so its doubles may be emulated.
  const Target::Features desktop{.fused_double_multiply_add = false};
  if (name == "fragment") return Target{.features = desktop};
  if (name == "compute") return Target{.dialect = Dialect::glsl_430, .stage = Stage::compute, .features = desktop};
  // A page's limits are the least that WebGL 2 and WebGPU promise, but for a texture row that all real devices have.
  // Its driver may be llvmpipe, or for WebGL SwiftShader or NVIDIA's, whose room for arrays is just under what Chromium
  // allows one.
  if (name == "webgl2") {
    return Target{.dialect = Dialect::glsl_es_300,
                  .is_for_page = true,
                  .features = {.fused_multiply_add = false},
                  .limits = {.texture_row = 4096, .max_attachments = 4},
                  .quirks = {.may_cut_loops = true,
                             .max_nesting = known_max_nesting,
                             .local_array_slots = known_array_slots,
                             .keeps_short_loops = true}};
  }
  if (name == "wgsl") {
    return Target{
        .dialect = Dialect::wgsl,
        .stage = Stage::compute,
        .is_for_page = true,
        .features = {.fused_multiply_add = false},
        .limits = {.max_bindings = 8, .max_invocations = 256, .shared_bytes = 16384, .promised_local_bytes = 8192},
        .quirks = {.may_cut_loops = true, .max_nesting = known_max_nesting}};
  }
  return std::nullopt;
}

}  // namespace kernelc
