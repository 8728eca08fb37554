// An ES module is the shader's data, followed by a host from hosts/ that the build has bundled with its imports.
#include <fmt/format.h>

#include "kernelc/export.hpp"
#include "kernelc/wording.hpp"

namespace kernelc {
namespace {

constexpr std::string_view wgsl_host =
#include "wgsl.js.inc"
    ;
constexpr std::string_view webgl2_host =
#include "webgl2.js.inc"
    ;

constexpr std::string_view module_form = R"(// Made by kernelc. It needs nothing else:
//   import run from './this-file.mjs';
//   const result = await run({{ scalar: 2.5, array: {{ data, shape: [rows, columns] }} }}, {{ size: [columns, rows] }});

export const shader = {};

export const reflection = {};

export const size = {};

const remedies = {{ parameter: {}, constants: {} }};

export default function run(args = {{}}, options = {{}}) {{
  return runKernel({{ shader, reflection, size, remedies, seed: {}, rgba8: {}, attachments: {}, prefersFloats: {} }}, args, options);
}}
{})";

/// A template literal keeps the shader readable.
std::string template_literal(std::string_view text) {
  std::string literal = "`";
  for (const char c : text) {
    if (c == '`' || c == '\\' || c == '$') literal += '\\';
    literal += c;
  }
  return literal + '`';
}

}  // namespace

std::string es_module(const Shader& shader, const Request& request, const Shape& size, std::uint32_t seed) {
  const Target& target = request.target;
  const Signature& signature = request.signature;
  if (!target.is_for_page) throw Error("an ES module needs the target wgsl or webgl2");
  if (signature.reduce || signature.overwrites || signature.host_recompiles)
    throw Error("an ES module cannot reduce, overwrite an argument, or compile again");
  for (const FaultSite& site : shader.reflection.faults) {
    if (site.is_log && shader.reflection.log_words > 0)
      throw CompileError({{.location = site.location,
                           .message = "an ES module cannot log",
                           .help = "remove this, or put it under a constant that is false"}});
  }
  for (const Input& input : shader.reflection.inputs) {
    if (input.type.kind > ParameterType::Kind::absent || !input.type.strings.empty())
      throw Error(fmt::format(
          "an ES module takes only numbers and arrays, and '{}' is neither\nhelp: give each field a parameter",
          input.name));
  }
  return fmt::format(module_form, template_literal(shader.text), reflection_json(shader.reflection, -1),
                     size.empty() ? "null" : fmt::format("[{}]", fmt::join(size, ", ")),
                     template_literal(spell(Setting::parameter_type, "NAME", "TYPE")),
                     template_literal(spell(Setting::bound_constants)), seed, target.rgba8,
                     target.limits.max_attachments, !signature.result && signature.results.empty(),
                     target.dialect == Dialect::wgsl ? wgsl_host : webgl2_host);
}

}  // namespace kernelc
