// A quotient is a float, but programs often divide where they know that nothing is left over: `n / 2` of an even n.
// A quotient is large if it, or a whole number in it, may pass 2^24. Where the digits of a large one are read, it is
// computed in doubles. A target that has none fails the run where a float loses those digits.
//
//   before: n / 2 % 7
//   after:  checkedQuotient(checkedWhole(n) / 2) % 7
#include "passes/meaning/numbers/steps.hpp"

namespace kernelc::passes::numbers {
namespace {

void add_check(Module& module, Expr& value, Span span) {
  const Fact fact = value.fact;
  const auto check = [&](Builder& code, const auto& p) {
    Expr is_rounded =
        fact.is_integral() ? not_equal(apply(Op::fround, p[0]), p[0]) : apply(Op::abs, p[0]) >= f32_whole_max;
    code.when(apply(Op::is_finite, p[0]) && std::move(is_rounded), [&] {
      code.fail(span,
                "a division makes this number a float, which loses digits past 2^24, and this target has no doubles",
                "keep each quotient whole, as in Math.floor(n / 2), or use a GL 4 back end");
    });
    code.give(p[0]);
  };
  const char* name = fact.is_integral() ? "checkedWhole" : "checkedQuotient";
  value = with_fact(call_new_helper(module, name, list(std::move(value)), span, check), fact);
}

bool rounds_large_quotient(const Expr& e) {
  return e.op == Op::round && reads_large_quotient(e) && e.args[0].op == Op::divide &&
         std::ranges::all_of(e.args[0].args, &Fact::is_integral, &Expr::fact);
}

/// As in `hash / 2 ** 32`, which is meant to give a fraction.
bool normalises(const Expr& e) { return e.op == Op::divide && e.args[1].fact.low >= f32_whole_max; }

/// Math.round(a / b) is Math.floor((2a + b) / 2b), which integers can do.
void give_rounded_quotient(Builder& code, const Routines::Parameters& p) {
  code.give(apply(Op::floor_divide, p[0] * 2 + p[1], p[1] * 2));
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

void check_quotients(Module& module) {
  if (module.target.has_doubles()) return;
  bool changed = false;
  for_each_expr(module.kernel, [&](Expr& e) {
    if (!rounds_large_quotient(e)) return;
    Expr rounded = call_new_helper(module, "roundedQuotient", std::move(e.args[0].args), e.span, give_rounded_quotient);
    e = with_fact(std::move(rounded), e.fact);
    changed = true;
  });
  if (changed) analyse_with_turns(module);

  const Typing with_doubles(module, Type::f64);
  for_each_expr(module.kernel, [&](Expr& e) {
    const bool reads_digits = reads_large_quotient(e);
    const bool takes_wholes = e.fact.grain == Grain::quotient && with_doubles.is_done_in_wide(e) && !normalises(e);
    for (Expr& arg : e.args) {
      const bool is_doubtful = arg.fact.is_integral() ? takes_wholes && !arg.fact.in_float
                                                      : reads_digits && arg.fact.magnitude() >= f32_whole_max;
      if (!is_doubtful || arg.fact.grain == Grain::fraction) continue;
      add_check(module, arg, e.span.known() ? e.span : module.span);
      changed = true;
    }
  });
  if (changed) analyse_with_turns(module);
}

}  // namespace kernelc::passes::numbers
