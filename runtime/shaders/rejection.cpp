// Decides whose mistake it is when a driver refuses a shader.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <optional>

#include "shaders/compiled.hpp"

namespace kernelc::runtime {

namespace {

struct Complaint {
  int line = 0;
  std::string message;
};

/// No standard fixes a log's form. These are Mesa's, NVIDIA's, and that of drivers built on glslang.
std::optional<Complaint> parse_error(const std::string& text) {
  constexpr std::array forms{"%*d:%d(%*d): error: %n", "%*d:%d(%*d): preprocessor error: %n",
                             "%*d(%d) : error %*[^:]: %n", "ERROR: %*d:%d: %n"};
  for (const char* form : forms) {
    int line = 0;
    int length = 0;
    if (std::sscanf(text.c_str(), form, &line, &length) == 1 && length > 0) return Complaint{line, text.substr(length)};
  }
  return std::nullopt;
}

std::vector<Diagnostic> errors_in_native_code(const Reflection& reflection, const std::string& log) {
  std::vector<Diagnostic> errors;
  for (std::size_t start = 0, end = 0; start < log.size(); start = end + 1) {
    end = std::min(log.find('\n', start), log.size());
    const auto complaint = parse_error(log.substr(start, end - start));
    if (!complaint) continue;
    for (const NativeCode& code : reflection.native_code) {
      const int index = complaint->line - code.first_line;
      if (index < 0 || index >= std::ssize(code.lines)) continue;
      errors.push_back({.location = code.lines[index], .message = "in a native function: " + complaint->message});
    }
  }
  return errors;
}

}  // namespace

std::exception_ptr explain_rejection(const Shader& shader, const std::string& log) {
  if (auto errors = errors_in_native_code(shader.reflection, log); !errors.empty()) {
    return std::make_exception_ptr(CompileError(std::move(errors)));
  }
  return std::make_exception_ptr(
      InternalError(fmt::format("the driver rejected a shader, which {}:\n{}", save_shader(shader.text), log)));
}

}  // namespace kernelc::runtime
