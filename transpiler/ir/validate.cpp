#include "ir/validate.hpp"

#include <fmt/format.h>

#include "ir/text.hpp"
#include "ir/walk.hpp"

namespace kernelc::ir {
namespace {

class Validator {
 public:
  Validator(std::string_view pass, bool is_typed) : pass_(pass), is_typed_(is_typed) {}

  void check(const Function& function) {
    function_ = &function;
    check(function.body, false);
  }

 private:
  void require(bool holds, std::string_view rule, const Expr& where) const {
    if (holds) return;
    throw InternalError(fmt::format("after the {} pass, {}: {} in {}", pass_, rule, to_text(where), function_->name));
  }

  /// Before the numbers pass, all numbers count as one type.
  [[nodiscard]] bool same(Type a, Type b) const {
    return is_typed_ ? a == b : (a == Type::boolean) == (b == Type::boolean);
  }

  void check(const Block& block, bool in_loop) {
    for (const Stmt& stmt : block) {
      for (const Expr& index : stmt.target.args) check(index, false);
      if (stmt.value.exists()) check(stmt.value, stmt.assigns() || stmt.kind == Stmt::Kind::evaluate);
      check_own_rules(stmt, in_loop);
      if (stmt.kind == Stmt::Kind::block) labels_.push_back(stmt.label);
      check(stmt.body, in_loop || stmt.kind == Stmt::Kind::loop);
      check(stmt.other, in_loop || stmt.kind == Stmt::Kind::loop);
      if (stmt.kind == Stmt::Kind::block) labels_.pop_back();
    }
  }

  void check_own_rules(const Stmt& stmt, bool in_loop) const {
    const Expr& value = stmt.value;
    switch (stmt.kind) {
      case Stmt::Kind::assign:
      case Stmt::Kind::declare: {
        require(stmt.target.op == Op::load, "a target is not a load", stmt.target);
        const bool whole_array = value.op == Op::array || value.op == Op::fill || value.op == Op::any;
        require(
            std::ssize(stmt.target.args) == stmt.target.variable->rank() || (whole_array && stmt.target.args.empty()),
            "a target has the wrong number of indices", stmt.target);
        return require(same(stmt.target.type, value.type), "an assignment changes the type", value);
      }
      case Stmt::Kind::if_:
      case Stmt::Kind::loop: return require(value.type == Type::boolean, "a condition is not a boolean", value);
      case Stmt::Kind::break_:
      case Stmt::Kind::continue_: return require(in_loop, "a break or continue stands in no loop", value);
      case Stmt::Kind::leave:
        return require(std::ranges::count(labels_, stmt.label) == 1, "a leave has no one block", value);
      case Stmt::Kind::return_:
        return require(function_->result == nullptr || (value.exists() && same(value.type, function_->result->type)),
                       "a return has the wrong type", value);
      default: return;
    }
  }

  void check(const Expr& e, bool is_root) const {
    for (const Expr& arg : e.args) check(arg, false);
    const int arity = info(e.op).arity;
    require(arity == variadic || std::ssize(e.args) == arity, "the number of operands is wrong", e);
    require(is_root || !has_effect(e), "an effect stands inside an expression", e);
    require(!is_typed_ || e.type != Type::number, "a number has no representation", e);
    if (e.op == Op::load) {
      require(std::ssize(e.args) == e.variable->rank(), "a load has the wrong number of indices", e);
      require(std::ranges::all_of(e.args, [&](const Expr& i) { return same(i.type, Type::i32); }),
              "an index is not an i32", e);
    } else if (e.op == Op::call) {
      require(std::ranges::equal(e.args, e.callee->parameters,
                                 [&](const Expr& a, const Variable* p) { return same(a.type, p->type); }),
              "the arguments do not match the parameters", e);
    } else if (e.op == Op::select) {
      require(e.args[0].type == Type::boolean && same(e.args[1].type, e.type) && same(e.args[2].type, e.type),
              "a select mixes types", e);
    } else if (is_comparison(e.op)) {
      require(same(e.args[0].type, e.args[1].type) && e.type == Type::boolean, "a comparison mixes types", e);
    } else if (has_one_type(e.op)) {
      require(std::ranges::all_of(e.args, [&](const Expr& arg) { return same(arg.type, e.type); }),
              "an operation mixes types", e);
    }
  }

  static bool has_one_type(Op op) {
    return (op >= Op::negate && op <= Op::bit_xor) || (op >= Op::not_ && op <= Op::or_) ||
           (op >= Op::abs && op <= Op::atanh);
  }

  std::string_view pass_;
  bool is_typed_;
  const Function* function_ = nullptr;
  std::vector<int> labels_;
};

}  // namespace

void validate(const Module& module, std::string_view pass, bool is_typed) {
  Validator validator(pass, is_typed);
  for (const Function* function : functions_from(module.entry)) validator.check(*function);
}

}  // namespace kernelc::ir
