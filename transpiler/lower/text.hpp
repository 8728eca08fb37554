// Writes values as text, as Node would. The words stay with the host; the shader sends only the numbers among them.
#pragma once

#include "lower/memory.hpp"

namespace kernelc::lower {

class TextWriter {
 public:
  TextWriter(Memory& memory, Span span) : memory_(memory), span_(span) {}

  void write(std::string_view words);
  /// As a template does.
  void write_string(const Value& value) { write_value(value, Style::string); }
  /// As `console.log` does.
  void write_logged(const Value& value) { write_value(value, Style::logged); }
  Text finish() { return std::move(text_); }

 private:
  enum class Style { string, logged, nested };

  /// What `body` writes is shown only where the test holds.
  void when(const Expr& test, const std::function<void()>& body);
  int add_value(Expr value);
  void add(Message::Piece piece);
  void write_value(const Value& value, Style style);
  void write_scalar(const Scalar& value, Style style);
  void write_array(const Value& list, Style style);
  void write_object(const Record& record, Style style);

  Memory& memory_;
  Span span_;
  Text text_;
  Expr is_shown_ = ir::boolean(true);
};

}  // namespace kernelc::lower
