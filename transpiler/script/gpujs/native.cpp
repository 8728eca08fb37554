// Functions in the user's own GLSL.
#include <cctype>

#include "script/reader.hpp"

namespace kernelc::script {
namespace {

/// The words and punctuation outside all braces, without comments, directives and qualifiers that change nothing.
std::vector<std::string_view> outer_tokens(std::string_view rest) {
  const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::vector<std::string_view> tokens;
  for (int depth = 0; !rest.empty();) {
    const std::string_view end = rest.starts_with("/*") ? "*/" : rest.starts_with("//") || rest[0] == '#' ? "\n" : "";
    const std::size_t word = std::ranges::find_if_not(rest, is_word) - rest.begin();
    const std::size_t comment = std::min(rest.find(end, end.size()), rest.size()) + end.size();
    const std::string_view token = rest.substr(0, end.empty() ? std::max<std::size_t>(word, 1) : comment);
    rest.remove_prefix(token.size());
    const bool is_blank = !end.empty() || std::isspace(static_cast<unsigned char>(token[0])) != 0;
    if (depth == 0 && !is_blank && !is_one_of(token, "in const highp mediump lowp")) tokens.push_back(token);
    depth += static_cast<int>(token == "{") - static_cast<int>(token == "}");
  }
  return tokens;
}

Span line_of(std::string_view token, const Text& source) {
  return source.lines[std::count(source.text.data(), token.data(), '\n')];
}

NativeFunction::Type type_named(std::string_view name, const Text& source) {
  using enum NativeFunction::Type::Scalar;
  const int lanes = name.back() >= '2' && name.back() <= '4' ? name.back() - '0' : 1;
  if (is_one_of(name, "float vec2 vec3 vec4")) return {real, lanes};
  if (is_one_of(name, "int ivec2 ivec3 ivec4")) return {integer, lanes};
  if (is_one_of(name, "bool bvec2 bvec3 bvec4")) return {boolean, lanes};
  throw unknown(line_of(name, source),
                "its GLSL signature has '{}', and a kernel passes only float, int, bool and their vectors, by value",
                name);
}

}  // namespace

NativeFunction read_native(const std::string& name, const Text& source, const String& injected) {
  const std::vector<std::string_view> tokens = outer_tokens(source.text);
  std::optional<NativeFunction> native;
  for (auto at = tokens.begin(); tokens.end() - at > 2; ++at) {
    const auto close = at[1] == name && at[2] == "(" ? std::find(at, tokens.end(), ")") : tokens.end();
    if (tokens.end() - close < 2 || close[1] != "{") continue;
    if (native) throw unknown(line_of(at[1], source), "its GLSL defines '{}' more than once", name);
    native = {.name = name, .source = source.text, .lines = source.lines, .result = type_named(at[0], source)};
    for (auto part = at + 3; part != close; ++part) {
      const bool is_type = part[-1] == "(" || part[-1] == ",";
      if ((is_type && *part != "void") || *part == "[") native->parameters.push_back(type_named(*part, source));
    }
  }
  if (!native) throw unknown(source.lines.front(), "its GLSL defines no function '{}'", name);
  if (!injected) return *native;

  // A shader gets the injected code once, however many native functions it calls.
  native->source.insert(
      0, fmt::format("#ifndef KERNELC_INJECTED\n#define KERNELC_INJECTED\n{}\n#endif\n", injected->text));
  native->lines.insert(native->lines.begin(), injected->lines.back());
  native->lines.insert(native->lines.begin(), injected->lines.begin(), injected->lines.end());
  native->lines.insert(native->lines.begin(), 2, injected->lines.front());
  return *native;
}

}  // namespace kernelc::script
