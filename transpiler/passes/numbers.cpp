#include "passes/numbers.hpp"

#include "passes/dead_code.hpp"
#include "passes/numbers/assumptions.hpp"
#include "passes/numbers/counters.hpp"
#include "passes/numbers/plan.hpp"
#include "passes/numbers/retype.hpp"
#include "passes/numbers/twins.hpp"
#include "passes/prune.hpp"

namespace kernelc::passes {

using namespace ir;

void infer_numbers(Module& module) {
  const auto tidy = [&] {
    prune(module, *module.kernel);
    remove_dead_code(*module.kernel);
  };
  remove_dead_code(*module.kernel);
  numbers::analyse_with_turns(module);
  tidy();
  if (numbers::Plan(module).cost() > 0) {
    numbers::choose_assumptions(module);
    if (numbers::check_counters(module)) numbers::analyse_with_turns(module);
    tidy();
  }
  numbers::add_whole_twins(module);
  numbers::retype(module, numbers::Plan(module));
}

}  // namespace kernelc::passes
