// The exact rules of the IR and of each phase.
#include <fmt/format.h>

#include "ir/walk.hpp"

namespace kernelc::ir {
namespace {

bool allows(Phase phase, Stmt::Kind kind) {
  using enum Stmt::Kind;
  if (kind == overwrite || kind == share) return phase == Phase::lowered;
  if (kind == declare || kind == barrier || kind == discard) return phase >= Phase::mapped;
  return phase != Phase::legal || (kind != block && kind != leave && kind != fault);
}

bool allows(Phase phase, AddressSpace space) {
  using enum AddressSpace;
  if (space == local || space == parameter || space == table || space == uniform) return true;
  if (space == result || space == input || space == thread) return phase != Phase::legal;
  return space == output ? phase == Phase::mapped : phase >= Phase::mapped;
}

struct Validator {
  void require(bool holds, std::string_view rule, const Expr& where) const {
    if (!holds)
      throw InternalError(fmt::format("after the {} pass, {}: {} in {}", pass, rule, to_text(where), function.name));
  }

  /// Until they are typed, all numbers count as one type.
  [[nodiscard]] bool same(Type a, Type b) const {
    return phase == Phase::lowered ? (a == Type::boolean) == (b == Type::boolean) : a == b;
  }

  [[nodiscard]] bool are_all(std::span<const Expr> operands, Type type) const {
    return std::ranges::all_of(operands, [&](const Expr& operand) { return same(operand.type, type); });
  }

  void check(const Block& block, bool in_loop) {
    for (const Stmt& stmt : block) {
      const bool may_have_effect = stmt.assigns() || stmt.kind == Stmt::Kind::evaluate;
      for_each_own_expr(stmt, [&](const Expr& e) { check(e, may_have_effect && &e == &stmt.value); });
      check(stmt, in_loop);
      if (stmt.kind == Stmt::Kind::block) labels.push_back(stmt.label);
      check(stmt.body, in_loop || is_loop(stmt));
      check(stmt.other, in_loop || is_loop(stmt));
      if (stmt.kind == Stmt::Kind::block) labels.pop_back();
    }
  }

  void check(const Stmt& stmt, bool in_loop) const {
    const Expr& target = stmt.target;
    const Expr& value = stmt.value;
    require(allows(phase, stmt.kind), "a statement does not belong in this phase", value);
    const bool is_labelled = stmt.kind == Stmt::Kind::block || stmt.kind == Stmt::Kind::leave;
    require(is_labelled == (stmt.label != 0), "a label is missing or out of place", value);
    switch (stmt.kind) {
      case Stmt::Kind::assign:
      case Stmt::Kind::declare: {
        require(target.op == Op::load, "a target is not a load", target);
        require(allows(phase, target.variable->space), "an address space does not belong in this phase", target);
        const bool is_whole = is_whole_array(value) || value.op == Op::any;
        require(std::ssize(target.args) == target.variable->rank() || (is_whole && target.args.empty()),
                "a target has the wrong number of indices", target);
        return require(same(target.type, value.type), "an assignment changes the type", value);
      }
      case Stmt::Kind::if_:
      case Stmt::Kind::loop: return require(value.type == Type::boolean, "a condition is not a boolean", value);
      case Stmt::Kind::break_:
      case Stmt::Kind::continue_: return require(in_loop, "a break or continue stands in no loop", value);
      case Stmt::Kind::leave:
        return require(std::ranges::count(labels, stmt.label) == 1, "a leave has no one block", value);
      case Stmt::Kind::return_:
        return require(function.result == nullptr || (value.exists() && same(value.type, function.result->type)),
                       "a return has the wrong type", value);
      default: return;
    }
  }

  void check(const Expr& e, bool may_have_effect) const {
    const int arity = info(e.op).arity;
    require(arity == variadic || std::ssize(e.args) == arity, "the number of operands is wrong", e);
    require(may_have_effect || !has_effect(e), "an effect stands inside an expression", e);
    require(phase == Phase::lowered || e.type != Type::number, "a number has no machine type", e);
    require(e.variable == nullptr || allows(phase, e.variable->space), "an address space does not belong in this phase",
            e);
    if (e.op == Op::load) {
      require(std::ssize(e.args) == e.variable->rank(), "a load has the wrong number of indices", e);
      require(are_all(e.args, Type::i32), "an index is not an i32", e);
    } else if (e.op == Op::call) {
      const auto matches = [&](const Expr& arg, const Variable* parameter) { return same(arg.type, parameter->type); };
      require(std::ranges::equal(e.args, e.callee->parameters, matches), "an argument does not match its parameter", e);
    } else if (e.op == Op::select) {
      require(e.args[0].type == Type::boolean && are_all(std::span(e.args).subspan(1), e.type), "a select mixes types",
              e);
    } else if (is_comparison(e.op)) {
      require(e.type == Type::boolean && are_all(e.args, e.args[0].type), "a comparison mixes types", e);
    } else if (has(e.op, trait::one_type)) {
      require(are_all(e.args, e.type), "an operation mixes types", e);
    }
  }

  std::string_view pass;
  Phase phase;
  const Function& function;
  std::vector<int> labels{};  ///< Of the blocks around the statement at hand.
};

}  // namespace

void validate(const Module& module, std::string_view pass) {
  for (const Function* function : functions_from(module.entry))
    Validator{pass, module.phase, *function}.check(function->body, false);
}

}  // namespace kernelc::ir
