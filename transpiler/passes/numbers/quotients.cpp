#include "passes/numbers/quotients.hpp"

#include "ir/build.hpp"
#include "ir/walk.hpp"

namespace kernelc::passes::numbers {

using namespace ir;

namespace {

Expr checked(Module& module, Expr quotient, Span span) {
  Function* check = module.add_function("checkedQuotient");
  check->is_pure = true;
  check->parameters = {module.add_variable("quotient", Type::number, {}, Storage::parameter)};
  check->result = module.add_variable("result", Type::number);
  const Expr value = load(check->parameters[0]);
  const int site = module.add_fault(
      span, "a division made this number a float, which has lost digits past 2^24, and this target has no doubles",
      "keep each quotient whole, as in Math.floor(n / 2), or use a GL 4 back end");
  Builder code(module, check->body);
  code.when(apply(Op::abs, value) >= f32_whole_max && apply(Op::is_finite, value),
            [&] { code.add(fault(number(site), number(0))); });
  code.give(value);
  return call(check, list(std::move(quotient)), span);
}

}  // namespace

bool reads_large_quotient(const Expr& e) {
  const bool divides = e.op == Op::remainder || is_whole_quotient(e.op);
  const bool compares = e.op == Op::equal || e.op == Op::not_equal || e.op == Op::is_integer;
  const bool reads_bits = is_bit_operator(e.op) || e.op == Op::to_int32;
  const auto is_fraction = [](const Expr& arg) { return arg.fact.grain == Grain::fraction; };
  return (reads_bits || is_rounding(e.op) || ((divides || compares) && std::ranges::none_of(e.args, is_fraction))) &&
         std::ranges::any_of(e.args, &Fact::is_large_quotient, &Expr::fact);
}

bool check_quotients(Module& module) {
  if (module.target.has_doubles()) return false;
  bool added = false;
  for (Function* function : functions_from(module.kernel)) {
    for_each_expr(function->body, [&](Expr& e) {
      if (!reads_large_quotient(e) || is_comparison(e.op)) return;
      for (Expr& arg : e.args) {
        if (!arg.fact.is_large_quotient() || arg.fact.magnitude() < f32_whole_max) continue;
        const Fact fact = arg.fact;
        (arg = checked(module, std::move(arg), e.span.known() ? e.span : module.span)).fact = fact;
        added = true;
      }
    });
  }
  return added;
}

}  // namespace kernelc::passes::numbers
