#include "passes/meaning/numbers.hpp"

#include "ir/walk.hpp"
#include "passes/cleanup/dead_code.hpp"
#include "passes/cleanup/prune.hpp"
#include "passes/meaning/numbers/angles.hpp"
#include "passes/meaning/numbers/assumptions.hpp"
#include "passes/meaning/numbers/counters.hpp"
#include "passes/meaning/numbers/mixed_arrays.hpp"
#include "passes/meaning/numbers/orderings.hpp"
#include "passes/meaning/numbers/plan.hpp"
#include "passes/meaning/numbers/quotients.hpp"
#include "passes/meaning/numbers/retype.hpp"
#include "passes/meaning/numbers/split_variables.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// `n ** 2` becomes `n * n`, which words can do.
void multiply_whole_squares(Module& module) {
  constexpr std::size_t most_repeated_nodes = 16;
  for (Function* function : functions_from(module.kernel)) {
    for_each_expr(function->body, [&](Expr& e) {
      if (e.op != Op::power || !e.args[1].is(2) || !e.fact.is_integral()) return;
      std::size_t nodes = 0;
      if (any_node(e.args[0], [&](const Expr& part) { return part.op == Op::call || ++nodes > most_repeated_nodes; }))
        return;
      e.op = Op::multiply;
      e.args[1] = e.args[0];
    });
  }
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
  multiply_whole_squares(module);
  tidy();
  if (numbers::Plan(module).cost() > 0) {
    numbers::choose_assumptions(module);
    if (numbers::reduce_whole_angles(module)) numbers::analyse_with_turns(module);
    if (numbers::check_counters(module)) numbers::analyse_with_turns(module);
    if (numbers::check_quotients(module)) numbers::analyse_with_turns(module);
    tidy();
  }
  numbers::split_whole_variables(module);
  numbers::retype(module, numbers::Plan(module));
}

}  // namespace kernelc::passes
