// Gives each `number` a machine type. Ranges (ir/analysis/ranges.hpp) say what a value can be, and demand
// (numbers/typing.hpp) what its uses need of it. Together they choose the cheapest type that still gives JavaScript's
// answer:
//
//   x * 0.5                   f32: nothing needs more
//   (h * 31 + c) | 0          i32, wrapping: only the low bits are read, and JavaScript's own sum is exact
//   (t[x] - t[0]) * 0.5       the difference in full, since it may cancel, and then f32
//   s * 16807 % 2147483647    a double, or two words: the remainder needs every bit
//
// Wide types are slow, so before it settles for one, the pass tries to narrow the ranges: by counting an accumulator's
// turns, by assuming bounds on sizes and scalars that the host will check, and by checking a counter at run time.
#include "passes/cleanup/cleanup.hpp"
#include "passes/meaning/meaning.hpp"
#include "passes/meaning/numbers/steps.hpp"

namespace kernelc::passes {
namespace {

/// `n ** 2` becomes `n * n`, which words can do.
void multiply_whole_square(Expr& e) {
  constexpr std::size_t most_repeated_nodes = 16;
  if (e.op != Op::power || !e.args[1].is(2) || !e.fact.is_integral()) return;
  std::size_t nodes = 0;
  if (any_node(e.args[0], [&](const Expr& n) { return n.op == Op::call || ++nodes > most_repeated_nodes; })) return;
  e.op = Op::multiply;
  e.args[1] = e.args[0];
}

}  // namespace

void infer_numbers(Module& module) {
  const auto tidy = [&] {
    prune(module, *module.kernel);
    remove_dead_code(*module.kernel);
  };
  remove_dead_code(*module.kernel);
  numbers::check_mixed_arrays(module);
  numbers::analyse_with_turns(module);
  numbers::find_remainders(module);
  numbers::assume_natural_exponents(module);
  numbers::assume_integer_reads_inside(module);
  for_each_expr(module.kernel, multiply_whole_square);
  tidy();
  if (numbers::Typing(module).cost() > 0) {
    numbers::choose_assumptions(module);
    numbers::reduce_whole_angles(module);
    numbers::check_counters(module);
    numbers::check_quotients(module);
    tidy();
  }
  numbers::split_whole_variables(module);
  numbers::retype(module, numbers::Typing(module));
  numbers::forget_remainders(module);
}

}  // namespace kernelc::passes
