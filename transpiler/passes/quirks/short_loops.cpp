#include "passes/quirks/short_loops.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ir/analysis/loops.hpp"
#include "ir/analysis/ranges.hpp"
#include "ir/build.hpp"
#include "ir/walk.hpp"
#include "passes/quirks/loop_budget.hpp"

namespace kernelc::passes {

using namespace ir;

namespace {

/// A bound always admits the known call, so the last stands for "no larger than that call's".
constexpr std::array ladder{32768.0, 2048.0, 128.0, 16.0, 1.0};

/// The sizes and scalars that the ends of counting loops are computed from.
std::vector<Variable*> loop_bounds(Module& module) {
  std::unordered_map<const Variable*, std::vector<const Expr*>> definitions;
  std::vector<const Expr*> work;
  const auto note_if_counting = [&](const Expr& e) {
    const auto is_counter = [](const Expr& side) { return !side.is_constant() && side.fact.is_integral(); };
    if (is_comparison(e.op) && std::ranges::any_of(e.args, is_counter)) work.push_back(&e);
  };
  for (const Function* function : functions_from(module.kernel)) {
    for_each_stmt(function->body, [&](const Stmt& stmt) {
      if (stmt.assigns()) definitions[stmt.target.variable].push_back(&stmt.value);
      if (stmt.kind == Stmt::Kind::return_) definitions[function->result].push_back(&stmt.value);
      if (stmt.kind == Stmt::Kind::loop) for_each_node(stmt.value, note_if_counting);
    });
    for_each_expr(function->body, [&](const Expr& e) {
      for (std::size_t i = 0; e.op == Op::call && i < e.args.size(); ++i)
        definitions[e.callee->parameters[i]].push_back(&e.args[i]);
    });
  }
  VariableSet sources;
  while (!work.empty()) {
    const Expr* next = work.back();
    work.pop_back();
    for_each_node(*next, [&](const Expr& e) {
      const Variable* source = e.op == Op::call ? e.callee->result : e.variable;
      if (source != nullptr && sources.insert(source).second)
        work.insert(work.end(), definitions[source].begin(), definitions[source].end());
    });
  }
  std::vector<Variable*> bounds;
  for (const auto& [quantity, uniform] : module.uniforms()) {
    const bool bounds_thread =
        quantity.kind == Quantity::Kind::output && sources.contains(module.thread.at(quantity.axis));
    if (quantity.kind <= Quantity::Kind::output && (sources.contains(uniform) || bounds_thread))
      bounds.push_back(uniform);
  }
  return bounds;
}

/// The copies of loops' bodies that the kernel would get, as its sizes are now bounded.
int extra_copies(Module& module) {
  analyse_ranges(module, *module.kernel);
  bound_turns(*module.kernel);
  int total = 0;
  for (const auto& [loop, copies] : plan_loops(*module.kernel, module.target.quirks.loop_budget).copies)
    total += copies - 1;
  return total;
}

void assume_within(Module& module, const std::vector<Variable*>& uniforms, double bound) {
  for (const Variable* uniform : uniforms) {
    const double actual = std::abs(value_of(uniform->quantity, *module.call));
    const double most = std::max(bound, std::exp2(std::ceil(std::log2(actual))));
    if (std::isfinite(actual)) module.assume(uniform->quantity, -most, most);
  }
}

int extra_copies_within(Module& module, const std::vector<Variable*>& uniforms, double bound) {
  const std::vector<Assumption> assumptions = module.reflection.assumptions;
  std::vector<std::pair<Variable*, Fact>> facts;
  facts.reserve(uniforms.size() + module.thread.size());
  for (Variable* uniform : uniforms) facts.emplace_back(uniform, uniform->fact);
  for (Variable* coordinate : module.thread) facts.emplace_back(coordinate, coordinate->fact);
  assume_within(module, uniforms, bound);
  const int copies = extra_copies(module);
  module.reflection.assumptions = assumptions;
  for (const auto& [variable, fact] : facts) variable->fact = fact;
  return copies;
}

}  // namespace

void assume_short_loops(Module& module) {
  if (module.target.quirks.loop_budget == 0 || module.call == nullptr) return;
  const auto has_loop = [](const Function* function) {
    return any_stmt(function->body, [](const Stmt& stmt) { return stmt.kind == Stmt::Kind::loop; });
  };
  const int unbounded = std::ranges::any_of(functions_from(module.kernel), has_loop) ? extra_copies(module) : 0;
  if (unbounded == 0) return;
  const std::vector<Variable*> uniforms = loop_bounds(module);
  const int fewest = uniforms.empty() ? unbounded : extra_copies_within(module, uniforms, ladder.back());
  if (fewest >= unbounded) return;
  const auto is_enough = [&](double bound) { return extra_copies_within(module, uniforms, bound) <= fewest; };
  assume_within(module, uniforms, *std::find_if(ladder.begin(), ladder.end() - 1, is_enough));
}

}  // namespace kernelc::passes
