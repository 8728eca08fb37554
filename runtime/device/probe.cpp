// Learns what a driver does by running one small shader.
#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

#include "device/engine.hpp"

namespace kernelc::runtime {

namespace {

constexpr std::uint32_t cuts_loops = 1;
constexpr std::uint32_t fuses = 2;
constexpr std::uint32_t divides_exactly = 4;
constexpr std::uint32_t fuses_doubles = 8;

constexpr Target::Quirks llvmpipe_quirks{
    .max_nesting = known_max_nesting,
    .max_private_array = 512,  // It compiles this length in a tenth of a second, and twice as much in half a second.
    .steps_counters_early = true,
    .reuses_stale_reads = true,
    .runs_padding_lanes = true,
    .folds_derived_constants = true,
    .misfolds_conversions = false};

// The shaders take 1 from a uniform, so that the driver can fold nothing. (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24 when it
// is rounded once, and else 0; doubles get the same test with 2^-30, and are made from their bits. After a driver's
// budget of turns is spent, each loop runs once.
constexpr const char* glsl_body = R"(
uniform int one;

uint findings() {
  float unit = float(one);
  bool exact = true;
  for (int i = 1; i < 256 * one; i++) {
    float x = float(i);
    float y = float(i * 7 % 101 + one);
    exact = exact && float(i * (i * 7 % 101 + one)) / y == x && sqrt(float(i * i * one)) == x;
  }
  uint found = exact ? 4u : 0u;
#if __VERSION__ >= 400
  precise float residue = fma(unit + 1.0 / 4096.0, unit + 1.0 / 4096.0, -unit - 1.0 / 2048.0);
  if (residue != 0.0) found |= 2u;
  double factor = packDouble2x32(uvec2(0x400000u, 0x3ff00000u) * uint(one));
  precise double rest = fma(factor, factor, packDouble2x32(uvec2(0x800000u, 0xbff00000u) * uint(one)));
  if (unpackDouble2x32(rest).y == 0x3c300000u) found |= 8u;
#endif
  uint hash = 1u;
  for (int i = 0; i < 70000 * one; i++) hash = hash * 31u + uint(i);
  uint last = 1u;
  for (int i = 0; i < 2 * one; i++) last = last * 3u + 1u;
  return found | (last == 13u ? 0u : 1u) | hash << 8;
}
)";

constexpr const char* wgsl_text = R"(
struct Uniforms { one: i32 }
@group(0) @binding(0) var<storage, read_write> result: array<u32>;
@group(0) @binding(1) var<uniform> uniforms: Uniforms;

@compute @workgroup_size(1) fn main() {
  let one = uniforms.one;
  let unit = f32(one);
  var exact = true;
  for (var i = 1; i < 256 * one; i++) {
    let y = i * 7 % 101 + one;
    exact = exact && f32(i * y) / f32(y) == f32(i) && sqrt(f32(i * i * one)) == f32(i);
  }
  var found = select(0u, 4u, exact);
  if (fma(unit + 1.0 / 4096.0, unit + 1.0 / 4096.0, -unit - 1.0 / 2048.0) != 0.0) { found |= 2u; }
  var hash = 1u;
  for (var i = 0; i < 70000 * one; i++) { hash = hash * 31u + u32(i); }
  var last = 1u;
  for (var i = 0; i < 2 * one; i++) { last = last * 3u + 1u; }
  result[0] = found | select(1u, 0u, last == 13u) | (hash << 8u);
}
)";

std::string text_for(const Target& target) {
  if (target.dialect == Dialect::wgsl) return wgsl_text;
  const char* result =
      target.stage == Stage::fragment
          ? "layout(location = 0) out uint result;"
          : "layout(local_size_x = 1) in;\nlayout(std430, binding = 0) buffer Result { uint result; };";
  return fmt::format("{}{}{}\nvoid main() {{ result = findings(); }}\n", glsl_preamble(target.dialect), glsl_body,
                     result);
}

std::uint32_t run_probe(Driver& driver, const std::string& text, Stage stage) {
  Reflection reflection{.outputs = {{.name = "result", .element = Element::u32}},
                        .uniforms = {{.name = "one"}},
                        .uniform_bytes = 16,
                        .fixed_groups = 1};
  const auto result = driver.make_buffer(api_alignment);
  const Call call;
  Dispatch dispatch{.reflection = &reflection, .call = &call, .outputs = {result.get()}, .uniforms = {1}};
  if (stage == Stage::compute) {
    reflection.bindings = {{.kind = Binding::Kind::output}};
    dispatch.bindings = {{.buffer = result.get()}};
  }
  const auto shader = driver.compile({.text = text, .reflection = reflection});
  try {
    shader->finish();
  } catch (const ShaderRejected& log) {
    throw DeviceError(fmt::format("the driver cannot compile a simple shader: {}", log.what()));
  }
  dispatch.executable = shader.get();
  driver.begin(dispatch);
  driver.run(dispatch, {});
  driver.end(dispatch);

  std::uint32_t found = 0;
  std::memcpy(&found, driver.read(*result, 0, word_bytes)->wait().data(), sizeof found);
  return found & (cuts_loops | fuses | divides_exactly | fuses_doubles);
}

}  // namespace

void probe(Driver& driver, DiskCache& cache, Target& target) {
  const std::string text = text_for(target);
  const std::string key = "probe\n" + text;
  std::string answer = cache.get(key).value_or("");
  if (answer.size() != 1) {
    answer = fmt::format("{:x}", run_probe(driver, text, target.stage));
    cache.put(key, answer);
  }
  const auto found = std::strtoul(answer.c_str(), nullptr, 16);
  const DeviceInfo& device = driver.capabilities().info;
  target.features.fused_multiply_add = (found & fuses) != 0;
  target.features.fused_double_multiply_add = (found & fuses_doubles) != 0;
  // A few quotients cannot vouch for a GPU's approximation, but they show that a CPU's own instruction is in use.
  target.features.exact_division = device.software && (found & divides_exactly) != 0;

  // No small shader shows the other faults reliably. A virtual machine may rename llvmpipe, so any software renderer
  // is taken to have its faults.
  if (device.software) target.quirks = llvmpipe_quirks;
  const bool is_nvidia = device.driver.find("NVIDIA") != std::string::npos;
  if (is_nvidia) target.quirks.local_array_slots = known_array_slots;
  target.quirks.moves_reads_past_barriers = device.driver.find("Mesa") != std::string::npos;
  target.quirks.mixes_zeros = !is_nvidia && target.dialect != Dialect::wgsl;  // WGSL keeps no zero's sign anyway.
  if ((found & cuts_loops) != 0) target.quirks.loop_budget = known_loop_budget;
}

}  // namespace kernelc::runtime
