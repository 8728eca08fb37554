// Functions in the user's own GLSL.
#include <algorithm>
#include <cctype>

#include "script/evaluate/shapes.hpp"
#include "script/runnable.hpp"

namespace kernelc::script {
namespace {

using Type = NativeFunction::Type;
using Tokens = std::vector<std::string_view>;

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// The words and punctuation outside all braces, without comments, directives and qualifiers that change nothing.
Tokens outer_tokens(std::string_view rest) {
  Tokens tokens;
  int depth = 0;
  const auto skip_past = [&](std::string_view end) {
    const std::size_t at = rest.find(end, end.size());
    rest.remove_prefix(at == std::string_view::npos ? rest.size() : at + end.size());
  };
  while (!rest.empty()) {
    if (rest.starts_with("//") || rest.starts_with('#') || rest.starts_with("/*")) {
      skip_past(rest.starts_with("/*") ? "*/" : "\n");
      continue;
    }
    const std::string_view token =
        rest.substr(0, std::max<std::ptrdiff_t>(1, std::ranges::find_if_not(rest, is_word) - rest.begin()));
    rest.remove_prefix(token.size());
    const bool is_space = std::isspace(static_cast<unsigned char>(token[0])) != 0;
    if (depth == 0 && !is_space && !among(token, {"in", "const", "highp", "mediump", "lowp"})) tokens.push_back(token);
    depth += static_cast<int>(token == "{") - static_cast<int>(token == "}");
  }
  return tokens;
}

Span line_of(std::string_view token, const Text& source) {
  return source.lines[std::count(source.text.data(), token.data(), '\n')];
}

Type type_named(std::string_view name, const Text& source) {
  if (name == "float") return {Type::Scalar::real};
  if (name == "int") return {Type::Scalar::integer};
  if (name == "bool") return {Type::Scalar::boolean};
  const int lanes = name.back() - '0';
  const std::string_view family = lanes >= 2 && lanes <= 4 ? name.substr(0, name.size() - 1) : "";
  if (family == "vec") return {Type::Scalar::real, lanes};
  if (family == "ivec") return {Type::Scalar::integer, lanes};
  if (family == "bvec") return {Type::Scalar::boolean, lanes};
  throw Stuck(line_of(name, source),
              "its GLSL signature has '{}', and a kernel passes only float, int, bool and their vectors, by value",
              name);
}

}  // namespace

NativeFunction read_native(const std::string& name, const Text& source) {
  const Tokens tokens = outer_tokens(source.text);
  std::optional<NativeFunction> native;
  for (auto at = tokens.begin(); tokens.end() - at > 2; ++at) {
    if (at[1] != name || at[2] != "(") continue;
    const auto close = std::find(at, tokens.end(), ")");
    if (tokens.end() - close < 2 || close[1] != "{") continue;
    if (native) throw Stuck(line_of(at[1], source), "its GLSL defines '{}' more than once", name);

    native =
        NativeFunction{.name = name, .source = source.text, .lines = source.lines, .result = type_named(at[0], source)};
    for (auto part = at + 3; part != close; ++part) {
      const bool is_type = part[-1] == "(" || part[-1] == ",";
      if ((is_type && *part != "void") || *part == "[") native->parameters.push_back(type_named(*part, source));
    }
  }
  if (!native) throw Stuck(source.lines.front(), "its GLSL defines no function '{}'", name);
  return *native;
}

void add_prelude(NativeFunction& native, const Text& prelude) {
  native.source =
      fmt::format("#ifndef KERNELC_INJECTED\n#define KERNELC_INJECTED\n{}\n#endif\n{}", prelude.text, native.source);
  std::vector<Span> lines(2, prelude.lines.front());
  lines.insert(lines.end(), prelude.lines.begin(), prelude.lines.end());
  lines.push_back(prelude.lines.back());
  native.lines.insert(native.lines.begin(), lines.begin(), lines.end());
}

}  // namespace kernelc::script
