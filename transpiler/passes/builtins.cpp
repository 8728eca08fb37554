#include "passes/builtins.hpp"

#include <fmt/format.h>

#include <cfloat>
#include <cmath>
#include <unordered_map>

#include "ir/walk.hpp"
#include "passes/builtins/library.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// The variables that something from outside the shader flows into. The driver can work out any other for itself.
class RunTimeValues {
 public:
  explicit RunTimeValues(const std::vector<Function*>& functions) {
    for (const Function* function : functions) {
      for_each_stmt(function->body, [&](const Stmt& stmt) {
        const Variable* target = stmt.kind == Stmt::Kind::return_ ? function->result : stmt.target.variable;
        if (target != nullptr) add_flow(stmt.value, target);
      });
      for_each_expr(function->body, [&](const Expr& e) {
        for (std::size_t i = 0; e.op == Op::call && i < e.args.size(); ++i)
          add_flow(e.args[i], e.callee->parameters[i]);
      });
    }
    while (!work_.empty()) {
      const Variable* next = work_.back();
      work_.pop_back();
      if (reached_.insert(next).second) work_.insert(work_.end(), flows_[next].begin(), flows_[next].end());
    }
  }

  [[nodiscard]] bool includes(const Expr& value) const {
    return any_node(value, [&](const Expr& e) {
      return source_of(e) != nullptr && (is_external(*source_of(e)) || reached_.contains(source_of(e)));
    });
  }

 private:
  static const Variable* source_of(const Expr& e) { return e.op == Op::call ? e.callee->result : e.variable; }
  static bool is_external(const Variable& variable) {
    return !variable.is_private() && variable.storage != Storage::table;
  }

  void add_flow(const Expr& value, const Variable* target) {
    for_each_node(value, [&](const Expr& e) {
      const Variable* source = source_of(e);
      if (e.op == Op::random || (source != nullptr && is_external(*source))) work_.push_back(target);
      if (source != nullptr) flows_[source].push_back(target);
    });
  }

  std::unordered_map<const Variable*, std::vector<const Variable*>> flows_;
  std::vector<const Variable*> work_;
  VariableSet reached_;
};

/// The hardware approximates these, so a driver that folded one would get other bits.
bool is_approximate(Op op) { return op == Op::divide || op == Op::power || (op >= Op::sqrt && op <= Op::atanh); }

void hide_from_folding(Routines& r, const RunTimeValues& run_time, Expr& e) {
  if (!is_float(e.type)) return;
  // NVIDIA's driver turns a clamp to 0..1 into a modifier that its instructions on doubles do not have.
  for (Expr& bound : e.args) {
    if (e.type == Type::f64 && e.op == Op::max && bound.fact.is(0)) bound = builtins::hidden(r, std::move(bound));
  }
  const bool is_rough = is_approximate(e.op) && !(e.op == Op::divide && r.module.target.exact_division);
  const bool divides = e.op == Op::divide || is_whole_quotient(e.op);
  const bool has_factors = e.op == Op::multiply || e.op == Op::fma || divides;
  for (std::size_t i = 0; i < std::min<std::size_t>(e.args.size(), 2) && (is_rough || has_factors); ++i) {
    Expr& operand = e.args[i];
    // A literal is folded under every schedule alike.
    const bool rounds_otherwise = is_rough && !operand.is_constant() && (i == 1 || e.op != Op::divide);
    // Even in precise arithmetic, a driver takes 0 × NaN for 0.
    const bool loses_nan =
        has_factors && operand.fact.contains(0) && (divides || !e.args[1 - i].fact.within(-FLT_MAX, FLT_MAX));
    // A driver finds zeros in integer code that our ranges do not. Beside a division, or on a CPU, hiding costs little.
    const bool may_be_seen =
        operand.fact.is(0) || (operand.fact.is_integral() && (divides || r.module.target.software));
    if ((loses_nan && may_be_seen) || ((rounds_otherwise || loses_nan) && !run_time.includes(operand))) {
      operand = builtins::hidden(r, std::move(operand));
    }
  }
}

Expr shift_count(Expr count) {
  const bool is_masked = count.fact.within(0, 31);
  return convert(Type::u32, is_masked ? std::move(count) : std::move(count) & 31);
}

Expr expand_integer(Routines& r, Expr e) {
  Expr& a = e.args.front();
  Expr& b = e.args.back();
  switch (e.op) {
    case Op::shift_left: return std::move(a) << shift_count(std::move(b));
    case Op::shift_right:
    case Op::shift_right_unsigned: return std::move(a) >> shift_count(std::move(b));
    case Op::imul: return std::move(a) * std::move(b);
    case Op::clz32: return builtins::count_leading_zeros(r, std::move(a));
    case Op::negate: return a.type == Type::u32 ? 0 - std::move(a) : std::move(e);
    case Op::abs: return a.type == Type::u32 ? std::move(a) : std::move(e);
    case Op::sign: return a.type == Type::u32 ? minimum(std::move(a), 1) : std::move(e);
    case Op::truthy: return not_equal(std::move(a), 0);
    case Op::random: return builtins::random(r, std::move(e.args));
    case Op::to_int32: return convert(Type::i32, std::move(a));
    default: return e;
  }
}

Expr expand_float(Routines& r, Expr e) {
  Expr& a = e.args.front();
  Expr& b = e.args.back();
  switch (e.op) {
    case Op::divide: return builtins::divide(r, std::move(a), std::move(b));
    case Op::power: return builtins::power(r, std::move(a), std::move(b));
    case Op::truthy: {
      const Expr zero = builtins::like(a, 0);
      return builtins::compare(r, Op::greater, apply(Op::abs, std::move(a)), zero);
    }
    case Op::is_nan: return builtins::is_nan(r, std::move(a));
    case Op::is_finite: return builtins::is_finite(a);
    case Op::is_integer:
      return r.call("isWhole", Type::boolean, {{"x", std::move(a)}}, [](Builder& code, const auto& p) {
        code.give(builtins::is_finite(p[0]) && equal(apply(Op::floor, p[0]), p[0]));
      });
    case Op::to_int32: return builtins::to_int32(r, std::move(a));
    case Op::sign:
      return r.call("signOf", std::move(a), [&](Builder& code, const Expr& x) {
        code.give(select(builtins::is_nan(r, x), x, apply(Op::sign, x)));
      });
    case Op::min:
    case Op::max: return builtins::extreme(r, e.op, std::move(a), std::move(b));
    case Op::round: return builtins::round(r, std::move(a));
    case Op::sqrt: return builtins::square_root(r, std::move(a));
    case Op::hypot: return builtins::hypot(r, std::move(a), std::move(b));
    case Op::atan2: return builtins::atan2(r, std::move(a), std::move(b));
    case Op::pack_color: return builtins::pack_color(r, std::move(e.args));
    default: break;
  }
  if (is_comparison(e.op)) return builtins::compare(r, e.op, std::move(a), std::move(b));
  if (e.op >= Op::sin && e.op <= Op::atan) return builtins::trigonometric(r, e.op, std::move(a));
  if (e.op >= Op::cbrt && e.op <= Op::atanh) return builtins::exponential(r, e.op, std::move(a));
  return e;
}

Expr expand(Routines& r, Expr e) {
  if (e.is_constant() && e.type == Type::wide) {
    if (std::isfinite(e.value) && std::abs(e.value) > 0x1p60) {
      r.module.refuse(
          r.module.span,
          fmt::format("the whole number {} is past 2^53, and this target has no doubles to hold it", e.value),
          "write Infinity if it only stands for a large number, or use a GL 4 back end");
    }
    return builtins::two_word_constant(e.value);
  }
  if (e.op < Op::negate || e.op == Op::select) return e;
  const Type operand = e.args.front().type;
  if (operand == Type::wide || e.type == Type::wide) return builtins::two_word_operation(r, std::move(e));
  if (e.op == Op::remainder) return builtins::remainder(r, std::move(e.args[0]), std::move(e.args[1]));
  if (is_whole_quotient(e.op)) return builtins::whole_quotient(r, e.op, std::move(e.args[0]), std::move(e.args[1]));
  if (e.op == Op::to_index) return builtins::to_index(r, std::move(e.args[0]));
  return is_float(operand) ? expand_float(r, std::move(e)) : expand_integer(r, std::move(e));
}

}  // namespace

void expand_builtins(Routines& routines) {
  const auto functions = functions_from(routines.module.entry);
  const RunTimeValues run_time(functions);
  for (Function* function : functions) {
    for_each_expr(function->body, [&](Expr& e) { hide_from_folding(routines, run_time, e); });
    for_each_expr(function->body, [&](Expr& e) {
      const Fact fact = e.fact;
      e = expand(routines, std::move(e));
      if (!e.is_constant()) e.fact = fact;
    });
  }
}

}  // namespace kernelc::passes
