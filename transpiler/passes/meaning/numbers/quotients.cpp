#include "passes/meaning/numbers/quotients.hpp"

#include "ir/walk.hpp"
#include "passes/meaning/numbers/counters.hpp"
#include "passes/meaning/numbers/helper.hpp"
#include "passes/meaning/numbers/plan.hpp"

namespace kernelc::passes::numbers {

using namespace ir;

namespace {

Expr checked(Module& module, Expr value, Span span) {
  const Fact fact = value.fact;
  const int site = module.add_fault(
      span, "a division makes this number a float, which loses digits past 2^24, and this target has no doubles",
      "keep each quotient whole, as in Math.floor(n / 2), or use a GL 4 back end");
  Expr result = call_new_helper(module, fact.is_integral() ? "checkedWhole" : "checkedQuotient", list(std::move(value)),
                                span, [&](Builder& code, const std::vector<Expr>& p) {
                                  Expr is_rounded = fact.is_integral() ? not_equal(apply(Op::fround, p[0]), p[0])
                                                                       : apply(Op::abs, p[0]) >= f32_whole_max;
                                  code.when(apply(Op::is_finite, p[0]) && std::move(is_rounded),
                                            [&] { code.add(fault(number(site), number(0))); });
                                  code.give(p[0]);
                                });
  result.fact = fact;
  return result;
}

bool divides_wholes(const Expr& e) {
  return e.op == Op::divide && std::ranges::all_of(e.args, &Fact::is_integral, &Expr::fact);
}

/// As in `hash / 2 ** 32`, which is meant to give a fraction.
bool normalises(const Expr& e) { return e.op == Op::divide && e.args[1].fact.low >= f32_whole_max; }

/// Math.round(a / b) is Math.floor((2a + b) / 2b), which integers can do.
Expr rounded_quotient(Module& module, Expr quotient, Span span) {
  return call_new_helper(module, "roundedQuotient", std::move(quotient.args), span, [](Builder& code, const auto& p) {
    code.give(apply(Op::floor_divide, p[0] * 2 + p[1], p[1] * 2));
  });
}

}  // namespace

bool reads_large_quotient(const Expr& e) {
  const bool divides = e.op == Op::remainder || is_whole_quotient(e.op);
  // A test for 0 is common in float code, and floats answer it as doubles do unless a sum cancels, so it is left out.
  const bool compares = e.op == Op::is_integer || ((e.op == Op::equal || e.op == Op::not_equal) && !e.args[1].is(0));
  const bool reads_bits = is_bit_operator(e.op) || e.op == Op::to_int32;
  const auto is_fraction = [](const Expr& arg) { return arg.fact.grain == Grain::fraction; };
  return (reads_bits || is_rounding(e.op) || ((divides || compares) && std::ranges::none_of(e.args, is_fraction))) &&
         std::ranges::any_of(e.args, &Fact::is_large_quotient, &Expr::fact);
}

bool check_quotients(Module& module) {
  if (module.target.has_doubles()) return false;
  bool changed = false;
  for (Function* function : functions_from(module.kernel)) {
    for_each_expr(function->body, [&](Expr& e) {
      if (e.op != Op::round || !reads_large_quotient(e) || !divides_wholes(e.args[0])) return;
      const Fact fact = e.fact;
      (e = rounded_quotient(module, std::move(e.args[0]), e.span)).fact = fact;
      changed = true;
    });
  }
  if (changed) analyse_with_turns(module);

  const Plan with_doubles(module, Type::f64);
  for (Function* function : functions_from(module.kernel)) {
    for_each_expr(function->body, [&](Expr& e) {
      const bool reads_digits = reads_large_quotient(e);
      const bool takes_wholes = e.fact.grain == Grain::quotient && with_doubles.is_done_in_wide(e) && !normalises(e);
      for (Expr& arg : e.args) {
        const bool is_doubtful = arg.fact.is_integral() ? takes_wholes && !arg.fact.in_float
                                                        : reads_digits && arg.fact.magnitude() >= f32_whole_max;
        if (!is_doubtful || arg.fact.grain == Grain::fraction) continue;
        arg = checked(module, std::move(arg), e.span.known() ? e.span : module.span);
        changed = true;
      }
    });
  }
  return changed;
}

}  // namespace kernelc::passes::numbers
