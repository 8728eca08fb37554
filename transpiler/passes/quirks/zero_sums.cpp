// Even in `precise` code, NVIDIA's driver and Mesa take x + 0 for x, and Mesa takes 0 - x for -x. Either can give -0
// where JavaScript gives 0. So a zero that may reach a sum is hidden.
//
//   before: sum = 0; sum += x; 0 - y
//   after:  sum = hidden(0); sum += x; hidden(0) - y
#include "passes/quirks/origins.hpp"

namespace kernelc::passes::quirks {
namespace {

bool is_visible_zero(const Expr& e) { return e.is(0) || (e.op == Op::convert && e.fact.is(0)); }

/// A driver does not follow a value through shared memory or a buffer.
bool passes_zero_on(const Expr& e, const Expr& /*earlier*/) {
  if (const Variable* source = source_of(e)) return !is_external(*source);
  return e.op == Op::select || e.op == Op::convert || e.op == Op::negate || is_whole_array(e);
}

}  // namespace

void hide_zero_sums(Routines& routines) {
  const Module& module = routines.module;
  // On WebGPU and WebGL, the language lets a zero have either sign.
  if (module.target.dialect == Dialect::wgsl || module.target.is_for_page) return;
  std::vector<const Expr*> terms;
  for_each_expr(builtins::visible_functions(module), [&](const Expr& e) {
    if (is_sum(e.op)) terms.push_back(&e.args.front());
    if (e.op == Op::add || e.op == Op::fma) terms.push_back(&e.args.back());
  });
  hide_origins(routines, std::move(terms), is_visible_zero, passes_zero_on);
}

}  // namespace kernelc::passes::quirks
