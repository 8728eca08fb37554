#include "passes/meaning/numbers.hpp"

#include "passes/cleanup/dead_code.hpp"
#include "passes/cleanup/prune.hpp"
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
  numbers::assume_natural_exponents(module);
  numbers::assume_integer_reads_inside(module);
  for_each_expr(module.kernel, multiply_whole_square);
  tidy();
  if (numbers::Plan(module).cost() > 0) {
    numbers::choose_assumptions(module);
    numbers::reduce_whole_angles(module);
    numbers::check_counters(module);
    numbers::check_quotients(module);
    tidy();
  }
  numbers::split_whole_variables(module);
  numbers::retype(module, numbers::Plan(module));
}

}  // namespace kernelc::passes
