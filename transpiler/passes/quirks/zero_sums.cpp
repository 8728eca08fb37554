// Even in `precise` code, NVIDIA's driver and Mesa take x + 0 for x, and Mesa takes 0 - x for -x. Either can give -0
// where JavaScript gives 0. So a zero that may reach a sum is hidden.
//
//   before: sum = 0; sum += x; 0 - y
//   after:  sum = hidden(0); sum += x; hidden(0) - y
#include "ir/analysis/definitions.hpp"
#include "passes/quirks/run_time_values.hpp"

namespace kernelc::passes::quirks {
namespace {

bool passes_zero_on(Op op) {
  return op == Op::select || op == Op::convert || op == Op::negate || op == Op::array || op == Op::fill;
}

/// The constant zeros that may be these values, through variables, calls and choices.
std::unordered_set<const Expr*> zeros_among(std::vector<const Expr*> work, const Definitions& definitions) {
  std::unordered_set<const Expr*> zeros;
  VariableSet followed;
  while (!work.empty()) {
    const Expr& e = *work.back();
    work.pop_back();
    if (!is_float(e.type)) continue;
    if (e.is(0) || (e.op == Op::convert && e.fact.is(0))) {
      zeros.insert(&e);
    } else if (passes_zero_on(e.op)) {
      for (const Expr& arg : e.args) work.push_back(&arg);
    } else if (const Variable* source = source_of(e); source != nullptr && !is_external(*source)) {
      if (followed.insert(source).second) std::ranges::copy(definitions.of(source), std::back_inserter(work));
    }
  }
  return zeros;
}

}  // namespace

void hide_zero_sums(Routines& routines) {
  const Module& module = routines.module;
  // The language promises no zero's sign on WebGPU and WebGL.
  if (module.target.dialect == Dialect::wgsl || module.target.is_for_page) return;
  const std::vector<Function*> functions = builtins::visible_functions(module);
  std::vector<const Expr*> terms;
  for_each_expr(functions, [&](const Expr& e) {
    if (is_sum(e.op)) terms.push_back(&e.args.front());
    if (e.op == Op::add || e.op == Op::fma) terms.push_back(&e.args.back());
  });
  const auto zeros = zeros_among(std::move(terms), Definitions(module.entry));
  for_each_expr(functions, [&](Expr& e) {
    if (zeros.contains(&e)) e = hidden(routines, std::move(e));
  });
}

}  // namespace kernelc::passes::quirks
