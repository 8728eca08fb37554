// NVIDIA's driver loses a negation in the least of three whole numbers. A converted boolean is a negation to it too,
// since its `true` is -1. So where an operand may simplify to one, a chain of min, or of max, is broken in two.
//
//   before: min(min(x, -y), z)
//   after:  min(hidden(min(x, -y)), z)
#include "passes/quirks/run_time_values.hpp"

namespace kernelc::passes::quirks {
namespace {

/// The values that pass a test, or are computed from one that does, through variables and calls too.
class DerivedValues {
 public:
  using Test = std::function<bool(const Expr&)>;

  DerivedValues(const std::vector<Function*>& functions, Test is_origin, Test passes_on)
      : is_origin_(std::move(is_origin)), passes_on_(std::move(passes_on)) {
    find_receivers(functions, holders_, [&](const Expr& value, const Variable& /*target*/) { return includes(value); });
  }

  [[nodiscard]] bool includes(const Expr& e) const {
    if (!is_word(e.type)) return false;
    if (const Variable* source = source_of(e)) return holders_.contains(source);
    return is_origin_(e) ||
           (passes_on_(e) && std::ranges::any_of(e.args, [&](const Expr& arg) { return includes(arg); }));
  }

 private:
  Test is_origin_;
  Test passes_on_;
  VariableSet holders_;
};

bool may_negate(const Expr& e) {
  const auto may_be_negative = [](const Expr& factor) { return factor.fact.low < 0; };
  switch (e.op) {
    case Op::negate:
    case Op::bit_not: return true;
    case Op::convert: return e.args[0].type == Type::boolean;
    case Op::subtract: return !e.args[1].is_constant();
    case Op::multiply: return std::ranges::any_of(e.args, may_be_negative);
    default: return false;
  }
}

}  // namespace

void break_chained_extremes(Routines& routines) {
  const std::vector<Function*> functions = builtins::visible_functions(routines.module);
  const DerivedValues negations(functions, may_negate, [](const Expr& /*e*/) { return true; });
  // The driver drops a step that does nothing, such as adding 0.
  const auto may_copy = [](const Expr& e) {
    const auto is_neutral = [&](const Expr& operand) { return operand.is(e.op == Op::multiply ? 1 : 0); };
    return e.op == Op::select || e.op == Op::convert ||
           (e.op != Op::min && e.op != Op::max && std::ranges::any_of(e.args, is_neutral));
  };
  for (const Op op : {Op::min, Op::max}) {
    const DerivedValues extremes(
        functions, [op](const Expr& e) { return e.op == op; }, may_copy);
    for_each_expr(functions, [&](Expr& e) {
      if (e.op != op || !negations.includes(e)) return;
      for (Expr& operand : e.args) {
        if (extremes.includes(operand)) operand = hidden(routines, std::move(operand));
      }
    });
  }
}

}  // namespace kernelc::passes::quirks
