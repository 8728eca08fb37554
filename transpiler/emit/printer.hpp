// What printing GLSL and WGSL have in common: statements, operators and layout. A printer only spells; by now the
// passes have left nothing in the IR that its dialect lacks.
#pragma once

#include <string>
#include <string_view>

#include "ir/ir.hpp"

namespace kernelc::emit {

std::string print_glsl(ir::Module& module);
std::string print_wgsl(ir::Module& module);

class Printer {
 public:
  explicit Printer(ir::Module& module) : module_(module) {}
  virtual ~Printer() = default;

  std::string print();

 protected:
  virtual void print_header() = 0;
  /// A variable outside all functions; empty if it needs no declaration.
  virtual std::string global(const ir::Variable& variable) = 0;
  virtual void print_before_functions() = 0;
  virtual std::string function_head(const ir::Function& function) = 0;
  virtual std::string type_name(ir::Type type, int array_length = 0) = 0;
  /// `value` is empty for a variable that has none yet.
  virtual std::string declaration(const ir::Variable& variable, const std::string& value) = 0;
  virtual void print_loop(const ir::Stmt& loop, const std::string& initialiser) = 0;
  /// A barrier, a discard, or an expression whose value is dropped.
  virtual std::string special_statement(const ir::Stmt& stmt) = 0;
  virtual std::string variable(const ir::Expr& load) = 0;
  /// The left side of an assignment.
  virtual std::string assigned(const ir::Expr& target) { return variable(target); }
  /// Of a float, or of the least i32, which is too large to be negated.
  virtual std::string literal(ir::Type type, double value) = 0;
  /// An operation that the dialects spell differently; empty for any other.
  virtual std::string special(const ir::Expr& e) = 0;

  std::string expression(const ir::Expr& e);
  /// In parentheses, unless it is a name, a call or the like.
  std::string tight(const ir::Expr& e);
  virtual std::string arguments(const std::vector<ir::Expr>& args);
  std::string table_values(const ir::Variable& table);
  /// Without its semicolon.
  std::string simple_statement(const ir::Stmt& stmt);
  void print_body(const std::string& head, const ir::Block& body);
  void print_statements(const ir::Block& block);
  void line(std::string_view text);
  [[nodiscard]] int next_line_number() const;
  /// The shortest digits that read back as the value, with a point or an exponent.
  static std::string float_digits(ir::Type type, double value);
  /// "x", "y" or "z", for a load of a builtin vector.
  static char axis_letter(const ir::Expr& load);

  ir::Module& module_;
  int depth_ = 0;

 private:
  std::string operand(const ir::Expr& parent, std::size_t which);
  void print_if(const ir::Stmt& stmt, std::string_view prefix);

  std::string text_;
};

}  // namespace kernelc::emit
