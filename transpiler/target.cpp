#include "kernelc/target.hpp"

namespace kernelc {

std::optional<Target> target_named(std::string_view name) {
  if (name == "fragment") return Target{};
  if (name == "compute") return Target{.dialect = Dialect::glsl_430, .stage = Stage::compute};
  // A page's limits are the least that WebGL 2 and WebGPU promise, but for a texture row that all real devices have.
  if (name == "webgl2") {
    return Target{.dialect = Dialect::glsl_es_300,
                  .fused_multiply_add = false,
                  .texture_row = 4096,
                  .max_attachments = 4,
                  .may_cut_loops = true};
  }
  if (name == "wgsl") {
    return Target{.dialect = Dialect::wgsl,
                  .stage = Stage::compute,
                  .fused_multiply_add = false,
                  .max_bindings = 8,
                  .max_invocations = 256,
                  .shared_bytes = 16384,
                  .may_cut_loops = true};
  }
  return std::nullopt;
}

}  // namespace kernelc
