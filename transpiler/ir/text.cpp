// The IR's text form.
#include <fmt/format.h>

#include "ir/walk.hpp"

namespace kernelc::ir {
namespace {

std::string name_of(const Variable& variable) {
  return variable.is_private() ? fmt::format("{}#{}", variable.name, variable.id) : variable.name;
}

template <typename Items, typename Print>
std::string with_commas(const Items& items, const Print& print) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + print(item);
  return text;
}

std::string in_braces(const Block& block, const std::string& indent) {
  constexpr std::array keywords{"",      "declare", "",      "if",      "loop",    "break",     "continue", "block",
                                "leave", "return",  "fault", "barrier", "discard", "overwrite", "share"};
  static_assert(keywords.size() == static_cast<std::size_t>(Stmt::Kind::share) + 1);
  const std::string inner = indent + "  ";
  std::string text = "{\n";
  for (const Stmt& stmt : block) {
    std::string line = keywords.at(static_cast<std::size_t>(stmt.kind));
    const auto add = [&](const std::string& part) { line += (line.empty() ? "" : " ") + part; };
    if (stmt.label != 0) add(std::to_string(stmt.label));
    if (stmt.target.exists()) add(to_text(stmt.target) + (stmt.assigns() ? " =" : ""));
    if (stmt.value.exists()) add(to_text(stmt.value));
    if (stmt.kind == Stmt::Kind::if_ || stmt.kind == Stmt::Kind::block || is_loop(stmt))
      add(in_braces(stmt.body, inner));
    if (!stmt.other.empty()) add((is_loop(stmt) ? "step " : "else ") + in_braces(stmt.other, inner));
    text += inner + line + "\n";
  }
  return text + indent + "}";
}

}  // namespace

std::string_view name_of(Type type) {
  constexpr std::array names{"none", "bool", "number", "i32",   "u32",   "f32",
                             "f64",  "wide", "f32x2",  "f32x3", "f32x4", "u32x4"};
  return names.at(static_cast<std::size_t>(type));
}

std::string to_text(const Expr& e) {
  if (e.is_constant()) return e.type == Type::boolean ? fmt::format("{}", e.is(1)) : fmt::format("{}", e.value);
  const std::string operands = with_commas(e.args, [](const Expr& arg) { return to_text(arg); });
  if (e.op == Op::load) return name_of(*e.variable) + (e.args.empty() ? "" : "[" + operands + "]");
  if (e.op == Op::call) return fmt::format("{}({})", e.callee->name, operands);
  if (e.op == Op::lane) return fmt::format("lane{}({})", e.value, operands);
  const std::string type = e.type == Type::number || e.type == Type::boolean ? "" : fmt::format(".{}", name_of(e.type));
  const std::string array = e.variable != nullptr ? name_of(*e.variable) + ", " : "";
  return fmt::format("{}{}({}{})", info(e.op).name, type, array, operands);
}

std::string to_text(const Module& module) {
  const auto typed = [](const Variable* v) { return fmt::format("{}: {}", name_of(*v), name_of(v->type)); };
  std::string text;
  for (const Function* function : functions_from(module.entry)) {
    const std::string result = function->result != nullptr ? fmt::format(": {}", name_of(function->result->type)) : "";
    text += fmt::format("{}function {}({}){} {}\n", text.empty() ? "" : "\n", function->name,
                        with_commas(function->parameters, typed), result, in_braces(function->body, ""));
  }
  return text;
}

}  // namespace kernelc::ir
