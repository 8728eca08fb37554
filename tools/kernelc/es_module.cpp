#include "es_module.hpp"

#include <fmt/format.h>

#include "reports.hpp"

namespace kernelc::command {
namespace {

constexpr std::string_view call_js =
#include "call.js.inc"
    ;
constexpr std::string_view wgsl_js =
#include "wgsl.js.inc"
    ;
constexpr std::string_view webgl2_js =
#include "webgl2.js.inc"
    ;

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
  return fmt::format(R"(// Made by kernelc. It needs nothing else:
//   import run from './this-file.mjs';
//   const result = await run({{ scalar: 2.5, array: {{ data, shape: [rows, columns] }} }}, {{ size: [columns, rows] }});

export const shader = {};

export const reflection = {};

export const size = {};

export default function run(args = {{}}, options = {{}}) {{
  return runKernel({{ shader, reflection, size, seed: {}, rgba8: {}, attachments: {}, prefersFloats: {} }}, args, options);
}}

{}{})",
                     template_literal(shader.text), to_json(shader.reflection, -1),
                     size.empty() ? "null" : fmt::format("[{}]", fmt::join(size, ", ")), seed, target.rgba8,
                     target.limits.max_attachments, !request.signature.result, call_js,
                     target.dialect == Dialect::wgsl ? wgsl_js : webgl2_js);
}

}  // namespace kernelc::command
