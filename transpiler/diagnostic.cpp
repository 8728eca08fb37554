#include "kernelc/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "syntax/unicode.hpp"

namespace kernelc {
namespace {

std::string_view name_of(Severity severity) {
  return severity == Severity::warning ? "warning" : severity == Severity::remark ? "remark" : "error";
}

/// The excerpt, and a line that marks the place under it.
std::string underlined(const Location& location) {
  std::string shown = location.excerpt_column > 1 ? "..." : "";
  std::string marks(shown.size(), ' ');
  const int end = location.column + std::max(location.length, 1);
  int column = location.excerpt_column;
  for (std::string_view rest = location.excerpt; !rest.empty(); ++column) {
    const char32_t c = syntax::take_character(rest);
    // A terminal would obey a control character, and tab stops differ.
    const bool is_control = c < U' ' || (c >= 0x7f && c < 0xa0);
    const std::size_t cells = c == U'\t' ? 4 : syntax::display_width(c);
    shown += is_control ? std::string(cells, ' ') : syntax::to_utf8(c);
    if (column < end) marks.append(cells, column < location.column ? ' ' : '~');
  }
  if (!marks.ends_with('~')) marks += '~';  // The place is past the end of the line.
  marks[marks.find('~')] = '^';
  const std::string number = fmt::format("{:5}", location.line);
  return fmt::format("{} | {}\n{} | {}\n", number, shown, std::string(number.size(), ' '), marks);
}

std::string render_at(const Location& location, std::string_view label, const std::string& message) {
  if (location.line == 0)
    return fmt::format("{}{}{}: {}\n", location.file, location.file.empty() ? "" : ": ", label, message);
  return fmt::format("{}:{}:{}: {}: {}\n{}", location.file, location.line, location.column, label, message,
                     location.excerpt.empty() ? "" : underlined(location));
}

std::string render_all(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += render(diagnostic);
  return text;
}

}  // namespace

std::string render(const Diagnostic& diagnostic) {
  std::string text = render_at(diagnostic.location, name_of(diagnostic.severity), diagnostic.message);
  for (const Note& note : diagnostic.notes) text += render_at(note.location, "note", note.message);
  if (!diagnostic.help.empty()) text += fmt::format("help: {}\n", diagnostic.help);
  return text;
}

SourceError::SourceError(std::vector<Diagnostic> diagnostics)
    : Error(render_all(diagnostics)), diagnostics_(std::move(diagnostics)) {}

}  // namespace kernelc
