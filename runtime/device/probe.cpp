#include "device/probe.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <cstring>

namespace kernelc::runtime {

namespace {

constexpr std::uint32_t cuts_loops = 1;
constexpr std::uint32_t fuses = 2;
constexpr std::uint32_t divides_exactly = 4;
constexpr std::uint32_t fuses_doubles = 8;
/// llvmpipe compiles a local array of this length in a tenth of a second, and one twice as long in half a second.
constexpr int longest_quick_array = 512;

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
  const auto fragment = [](const char* version) {
    return fmt::format("#version {}{}layout(location = 0) out uint result;\nvoid main() {{ result = findings(); }}\n",
                       version, glsl_body);
  };
  switch (target.dialect) {
    case Dialect::wgsl: return wgsl_text;
    case Dialect::glsl_400: return fragment("400 core");
    case Dialect::glsl_330: return fragment("330 core");
    case Dialect::glsl_es_300: return fragment("300 es\nprecision highp float;\nprecision highp int;");
    case Dialect::glsl_430: break;
  }
  return fmt::format(
      "#version 430 core{}layout(local_size_x = 1) in;\nlayout(std430, binding = 0) buffer Result {{ uint result; }};\n"
      "void main() {{ result = findings(); }}\n",
      glsl_body);
}

std::uint32_t run_probe(Driver& driver, const std::string& text, Stage stage) {
  Reflection reflection{.outputs = {{.name = "result", .element = Element::u32}},
                        .uniforms = {{.name = "one"}},
                        .uniform_bytes = 16,
                        .fixed_groups = 1};
  const auto result = driver.make_buffer(api_alignment);
  result->bytes = api_alignment;
  const Call call;
  Dispatch dispatch{.reflection = &reflection, .call = &call, .outputs = {result.get()}, .uniforms = {1}};
  if (stage == Stage::compute) {
    reflection.bindings = {{.kind = Binding::Kind::output}};
    dispatch.bindings = {{.buffer = result.get(), .written = true}};
  }
  const auto program = driver.make_program({.text = text, .reflection = reflection});
  try {
    program->finish();
  } catch (const ShaderRejected& log) {
    throw DeviceError(fmt::format("the driver cannot compile a simple shader: {}", log.what()));
  }
  dispatch.program = program.get();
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
  target.quirks.loop_budget = (found & cuts_loops) != 0 ? known_loop_budget : 0;
  target.features.fused_multiply_add = (found & fuses) != 0;
  target.features.fused_double_multiply_add = (found & fuses_doubles) != 0;
  // A few quotients cannot vouch for a GPU's approximation, but they show that a CPU's own instruction is in use.
  target.features.exact_division = target.machine.is_cpu && (found & divides_exactly) != 0;
  // No small shader shows these reliably.
  target.quirks.max_nesting = target.machine.is_cpu ? known_max_nesting : 0;
  target.quirks.max_private_array = target.machine.is_cpu ? longest_quick_array : 0;
  target.quirks.steps_counters_early = target.machine.is_cpu;
  target.quirks.runs_padding_lanes = target.machine.is_cpu;
  target.quirks.folds_across_precise = target.machine.is_cpu;
  target.quirks.misfolds_conversions = !target.machine.is_cpu;
  // This one refuses kernels, so it applies only to the driver that is known to need it.
  const bool is_nvidia = driver.capabilities().info.driver.find("NVIDIA") != std::string::npos;
  target.quirks.local_array_slots = is_nvidia ? known_array_slots : 0;
}

}  // namespace kernelc::runtime
