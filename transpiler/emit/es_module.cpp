// An ES module is a host from hosts/, which the build has bundled with its imports, followed by each kernel's data.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernelc/export.hpp"
#include "kernelc/wording.hpp"

namespace kernelc {
namespace {

constexpr std::string_view wgsl_host =
#include "wgsl_module.ts.inc"
    ;
constexpr std::string_view webgl2_host =
#include "webgl2_module.ts.inc"
    ;

constexpr std::string_view heading_form = R"(// Made by kernelc. It needs nothing else:
//   import {} from './this-file.mjs';
//   const result = await {}({{ scalar: 2.5, array: {{ data, shape: [rows, columns] }} }}, {{ size: [columns, rows] }});
// The kernels follow their host, which is minified.
{})";

/// A lone kernel's data are the module's own exports.
constexpr std::string_view lone_form = R"(
export const shader = {0};

export const reflection = {1};

export const size = {2};

const kernel0 = host.defineKernel({{ shader, reflection, size, {3} }});

export default kernel0;
)";

constexpr std::string_view member_form = R"(
const kernel{4} = host.defineKernel({{
  shader: {0},
  reflection: {1},
  size: {2},
  {3},
}});
)";

/// A template literal keeps the shader readable.
std::string template_literal(std::string_view text) {
  std::string literal = "`";
  for (const char c : text) {
    if (c == '`' || c == '\\' || c == '$') literal += '\\';
    literal += c;
  }
  return literal + '`';
}

/// An export's name may be a reserved word. Any byte past ASCII is taken for part of a letter.
bool is_export_name(std::string_view name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_part = [&](unsigned char c) {
    return is_digit(static_cast<char>(c)) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
           c > 127;
  };
  // import() would take a module that exports `then` for a promise, and call that.
  return !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_part) && name != "then";
}

void check_names(const std::vector<ExportedKernel>& kernels) {
  std::set<std::string> names;
  for (const ExportedKernel& kernel : kernels) {
    if (!is_export_name(kernel.name))
      throw Error(fmt::format("an ES module exports its kernels by name, and {}\nhelp: assign it to a variable{}",
                              kernel.name.empty() ? "one has none" : fmt::format("cannot export '{}'", kernel.name),
                              kernel.name.empty() ? "" : " of another name"));
    if (!names.insert(kernel.name).second)
      throw Error(fmt::format("an ES module cannot export two kernels as '{}'\nhelp: rename one", kernel.name));
  }
}

void check_runs_on_page(const Shader& shader, const Request& request) {
  const Signature& signature = request.signature;
  if (!request.target.is_for_page) throw Error("an ES module needs the target wgsl or webgl2");
  if (signature.reduce || signature.overwrites || signature.host_recompiles || signature.windows)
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
}

/// The host's messages suggest settings in the front end's words. Among several kernels, a parameter is "KERNEL.NAME".
std::string remedies_for(const ExportedKernel& kernel, bool is_lone) {
  const std::string parameter = is_lone ? "{name}" : kernel.name + ".{name}";
  return fmt::format("{{ parameter: {}, constants: {}, result: {} }}",
                     template_literal(spell(Setting::parameter_type, parameter, "{type}")),
                     template_literal(spell(Setting::bound_constants)),
                     template_literal(spell(Setting::result_type, "{type}")));
}

/// It is called `kernel` and its number, so that no name of the user's can clash with one of the module's.
std::string definition(const ExportedKernel& kernel, std::size_t number, bool is_lone) {
  const auto& [name, shader, request, size, seed] = kernel;
  std::vector<std::string_view> is_typed;
  for (const auto& output : shader.reflection.outputs)
    is_typed.emplace_back(request.signature.result_of(output.name) ? "true" : "false");
  const std::string settings =
      fmt::format("remedies: {}, seed: {}, rgba8: {}, isTyped: [{}]", remedies_for(kernel, is_lone), seed,
                  request.target.rgba8, fmt::join(is_typed, ", "));
  std::string text = fmt::format(fmt::runtime(is_lone ? lone_form : member_form), template_literal(shader.text),
                                 reflection_json(shader.reflection, -1),
                                 size.empty() ? "null" : fmt::format("[{}]", fmt::join(size, ", ")), settings, number);
  const bool is_taken = is_lone && (name == "default" || name == "shader" || name == "reflection" || name == "size");
  if (is_export_name(name) && !is_taken) text += fmt::format("export {{ kernel{} as {} }};\n", number, name);
  return text;
}

}  // namespace

std::string es_module(const std::vector<ExportedKernel>& kernels) {
  if (kernels.empty()) throw Error("an ES module needs a kernel");
  const bool is_lone = kernels.size() == 1;
  if (!is_lone) check_names(kernels);
  const Dialect dialect = kernels.front().request.target.dialect;
  std::vector<std::string> names;
  for (const ExportedKernel& kernel : kernels) {
    check_runs_on_page(kernel.shader, kernel.request);
    if (kernel.request.target.dialect != dialect) throw Error("an ES module's kernels need the same target");
    names.push_back(kernel.name);
  }
  std::string text = fmt::format(heading_form, is_lone ? "run" : fmt::format("{{ {} }}", fmt::join(names, ", ")),
                                 is_lone ? "run" : names.front(), dialect == Dialect::wgsl ? wgsl_host : webgl2_host);
  for (std::size_t i = 0; i < kernels.size(); ++i) text += definition(kernels[i], i, is_lone);
  return text;
}

std::string es_module(const Shader& shader, const Request& request, const Shape& size, std::uint32_t seed) {
  return es_module({{.name = "", .shader = shader, .request = request, .size = size, .seed = seed}});
}

}  // namespace kernelc
