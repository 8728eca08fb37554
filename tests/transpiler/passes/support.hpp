// Compiles a kernel, and shows what the passes made of it.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "kernelc/transpiler.hpp"
#include "support/catch.hpp"

namespace kernelc::passes_test {

inline const ParameterType real{};
inline const ParameterType whole{.scalar = ScalarType::i32};

inline ParameterType array(int rank, Element element = Element::f32) {
  return {.kind = ParameterType::Kind::array, .element = element, .rank = rank};
}

inline Request request_for(std::vector<std::optional<ParameterType>> parameters = {}, const char* target = "compute") {
  return {.signature = {.parameters = std::move(parameters)}, .target = *target_named(target), .keep_ir = true};
}

inline Shader build(const std::string& source, const Request& request = request_for(), std::string_view kernel = {}) {
  const Script script(std::vector<SourceFile>{{"kernel.js", source}});
  return compile(script, script.find(kernel), request);
}

inline int count(const std::string& text, const std::string& part) {
  int found = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + part.size())) ++found;
  return found;
}

}  // namespace kernelc::passes_test
