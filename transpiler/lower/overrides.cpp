#include "lower/overrides.hpp"

#include <fmt/format.h>

#include <cctype>

#include "script/program.hpp"

namespace kernelc::lower {

namespace {

bool has_word(std::string_view text, std::string_view word) {
  const auto is_in_name = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if (!is_in_name(at - 1) && !is_in_name(at + word.size())) return true;
  }
  return false;
}

}  // namespace

std::vector<Diagnostic> check_overrides(const Script& script, const Entry& kernel, const Signature& signature) {
  const syntax::Sources& sources = script.program().sources();
  std::vector<Diagnostic> warnings;
  const auto check = [&](const std::string& name) {
    for (std::uint32_t file = 0; file < sources.size(); ++file) {
      if (has_word(sources.file(file).text, name)) return;
    }
    const auto near = syntax::near_miss(name, script.program().constant_names(kernel));
    warnings.push_back({.severity = Severity::warning,
                        .message = fmt::format("the constant '{}' is given, but nothing in the script reads it", name),
                        .help = near ? fmt::format("did you mean '{}'?", *near) : ""});
  };
  for (const auto& constant : signature.constants) check(constant.first);
  for (const auto& constant : signature.bound_constants) check(constant.first);
  return warnings;
}

}  // namespace kernelc::lower
