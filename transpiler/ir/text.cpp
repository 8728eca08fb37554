// The IR's text form.
#include <fmt/format.h>

#include "ir/walk.hpp"

namespace kernelc::ir {
namespace {

std::string name_of(const Variable& variable) {
  return variable.is_private() ? fmt::format("{}#{}", variable.name, variable.id) : variable.name;
}

std::string operands(const Expr& e) {
  std::string text;
  for (const Expr& arg : e.args) text += (text.empty() ? "" : ", ") + to_text(arg);
  return text;
}

void print(const Block& block, int depth, std::string& out);

std::string nested(const Block& block, int depth) {
  std::string text = "{\n";
  print(block, depth + 1, text);
  return text + std::string(2 * static_cast<std::size_t>(depth), ' ') + "}";
}

std::string to_text(const Stmt& stmt, int depth) {
  const std::string value = stmt.value.exists() ? " " + ir::to_text(stmt.value) : "";
  const auto compound = [&](std::string_view first, std::string_view second) {
    return fmt::format("{}{} {}{}", first, value, nested(stmt.body, depth),
                       stmt.other.empty() ? "" : fmt::format(" {} {}", second, nested(stmt.other, depth)));
  };
  switch (stmt.kind) {
    case Stmt::Kind::assign: return fmt::format("{} ={}", ir::to_text(stmt.target), value);
    case Stmt::Kind::declare: return fmt::format("declare {} ={}", ir::to_text(stmt.target), value);
    case Stmt::Kind::evaluate: return value.substr(1);
    case Stmt::Kind::if_: return compound("if", "else");
    case Stmt::Kind::loop: return compound("loop", "step");
    case Stmt::Kind::break_: return "break";
    case Stmt::Kind::continue_: return "continue";
    case Stmt::Kind::block: return fmt::format("block {} {}", stmt.label, nested(stmt.body, depth));
    case Stmt::Kind::leave: return fmt::format("leave {}", stmt.label);
    case Stmt::Kind::return_: return "return" + value;
    case Stmt::Kind::fault: return "fault" + value;
    case Stmt::Kind::barrier: return "barrier";
    case Stmt::Kind::discard: return "discard";
    case Stmt::Kind::overwrite: return "overwrite " + ir::to_text(stmt.target);
    case Stmt::Kind::share: return "share " + ir::to_text(stmt.target) + value;
  }
  return {};
}

void print(const Block& block, int depth, std::string& out) {
  for (const Stmt& stmt : block)
    out += std::string(2 * static_cast<std::size_t>(depth), ' ') + to_text(stmt, depth) + "\n";
}

}  // namespace

std::string_view name_of(Type type) {
  constexpr std::array names{"none", "bool", "number", "i32",   "u32",   "f32",
                             "f64",  "wide", "f32x2",  "f32x3", "f32x4", "u32x4"};
  return names.at(static_cast<std::size_t>(type));
}

std::string to_text(const Expr& e) {
  switch (e.op) {
    case Op::constant: return e.type == Type::boolean ? fmt::format("{}", e.is(1)) : fmt::format("{}", e.value);
    case Op::load:
      return e.args.empty() ? name_of(*e.variable) : fmt::format("{}[{}]", name_of(*e.variable), operands(e));
    case Op::call: return fmt::format("{}({})", e.callee->name, operands(e));
    case Op::lane: return fmt::format("lane{}({})", e.value, operands(e));
    default:
      return fmt::format("{}{}({}{})", info(e.op).name,
                         e.type == Type::number || e.type == Type::boolean ? "" : fmt::format(".{}", name_of(e.type)),
                         e.variable != nullptr ? name_of(*e.variable) + ", " : "", operands(e));
  }
}

std::string to_text(const Module& module) {
  std::string text;
  for (const Function* function : functions_from(module.entry)) {
    std::string parameters;
    for (const Variable* parameter : function->parameters) {
      parameters +=
          fmt::format("{}{}: {}", parameters.empty() ? "" : ", ", name_of(*parameter), name_of(parameter->type));
    }
    text += fmt::format("{}function {}({}){} {}\n", text.empty() ? "" : "\n", function->name, parameters,
                        function->result != nullptr ? fmt::format(": {}", name_of(function->result->type)) : "",
                        nested(function->body, 0));
  }
  return text;
}

}  // namespace kernelc::ir
