// NVIDIA's driver miscounts the turns of a loop that it can work out. It drops the fraction of a bound, and so runs
// `i < 2.5` twice. It also counts in signed words, and is wrong where that count or the counter itself wraps. So such a
// bound, or such a counter's step, is hidden from it.
//
//   before: for (i = 0; i < 2.5; i++)
//   after:  for (i = 0; i < hidden(2.5); i++)
#include "ir/analysis/definitions.hpp"
#include "passes/quirks/run_time_values.hpp"

namespace kernelc::passes::quirks {
namespace {

/// Whether a counter can wrap, or move further than a signed word can count. One that wraps may be any word.
bool may_be_miscounted(const Fact& stepped, double step) {
  // No loop lasts long enough to go that far in steps of one.
  if (step <= 1) return stepped.high > i32_max || stepped.high - stepped.low == u32_max;
  return std::max(stepped.high, 0.0) - std::min(stepped.low, 0.0) + step > i32_max;
}

/// Adds the tests that end loops. Returns whether the block has a jump.
bool add_exit_tests(Block& block, bool is_in_loop, std::vector<Expr*>& tests) {
  bool jumps = false;
  for (Stmt& stmt : block) {
    const bool body_jumps = add_exit_tests(stmt.body, is_in_loop || is_loop(stmt), tests);
    const bool holds_jump = add_exit_tests(stmt.other, is_in_loop || is_loop(stmt), tests) || body_jumps;
    if (is_loop(stmt) || (is_in_loop && holds_jump)) tests.push_back(&stmt.value);
    jumps = jumps || holds_jump || stmt.is_jump();
  }
  return jumps;
}

void hide_fractional_bounds(Routines& r, const RunTimeValues& run_time, Expr& test) {
  const auto may_count = [&](const Expr& side) {
    return !side.is_constant() && (!run_time.includes(side) || (side.op == Op::convert && is_word(side.args[0].type)));
  };
  for_each_node(test, [&](Expr& e) {
    if (!is_comparison(e.op) || !is_float(e.args[0].type)) return;
    if (e.args[0].fact.is_integral() && e.args[1].fact.is_integral()) return;
    const std::size_t counter = may_count(e.args[0]) ? 0 : 1;
    Expr& bound = e.args[1 - counter];
    const bool is_given = bound.op == Op::load && is_external(*bound.variable);
    if (may_count(e.args[counter]) && !is_given) bound = hidden(r, std::move(bound));
  });
}

}  // namespace

void hide_trip_counts(Routines& routines) {
  const std::vector<Function*> functions = builtins::visible_functions(routines.module);
  std::vector<Expr*> tests;
  for (Function* function : functions) add_exit_tests(function->body, false, tests);
  if (tests.empty()) return;
  const RunTimeValues run_time(routines.module);
  const Definitions definitions(routines.module.entry);
  const auto is_visible = [](const Expr& e) { return !builtins::is_hiding(e.callee); };
  const VariableSet counters = definitions.sources_of({tests.begin(), tests.end()}, is_visible);

  for (Expr* test : tests) hide_fractional_bounds(routines, run_time, *test);
  for_each_definition(functions, [&](Expr& value, const Variable* target) {
    if (!counters.contains(target)) return;
    if (target->type == Type::boolean) hide_fractional_bounds(routines, run_time, value);
    for_each_node(value, [&](Expr& e) {
      if ((e.op != Op::add && e.op != Op::subtract) || !is_word(e.type)) return;
      Expr& step = e.args[e.args[0].is_constant() || run_time.includes(e.args[1]) ? 0 : 1];
      if (!may_be_miscounted(e.fact, step.fact.magnitude()) || run_time.includes(step)) return;
      if (definitions.sources_of({&e}, is_visible).contains(target)) step = hidden(routines, std::move(step));
    });
  });
}

}  // namespace kernelc::passes::quirks
