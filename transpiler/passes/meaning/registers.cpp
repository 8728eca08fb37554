// Registers cannot be indexed, so a local array that a loop walks through lives in memory, which is many times slower.
// This unrolls such loops until every index is a constant, and the array can become separate variables. An array for
// which that fails keeps all its loops.
//
//   before: loop i < 2 { loop j from i + 1 while j < 3 { w[i] = min(w[i], w[j]) } }
//   after:  w_0 = min(w_0, w_1); w_0 = min(w_0, w_2); w_1 = min(w_1, w_2)
#include "ir/analysis/accesses.hpp"
#include "ir/analysis/definitions.hpp"
#include "ir/analysis/ranges.hpp"
#include "ir/inline.hpp"
#include "passes/meaning/meaning.hpp"
#include "passes/meaning/registers/steps.hpp"

namespace kernelc::passes {
namespace {

constexpr std::size_t largest_unrolled_kernel = 20000;

/// Makes the arrays' indices constants where it can. A helper is inlined if it works out an index, if its caller may
/// know more of an index than it does, or if it may have changed its caller's array, whose elements would else be
/// globals. Gives the arrays whose loops were too long.
VariableSet unroll_functions(Module& module, Function& root, const VariableSet& arrays) {
  std::vector<const Expr*> indices;
  for_each_mention(&root, [&](const Expr& e) {
    if (!arrays.contains(e.variable)) return;
    for (const Expr& index : e.args) indices.push_back(&index);
  });
  const VariableSet index_sources = Definitions(&root).sources_of(
      std::move(indices), [](const Expr& e) { return e.is_scalar_load() || e.op == Op::call; });
  const auto has_dynamic_access = [&](const Stmt& stmt) {
    const auto is_dynamic = [&](const Expr& e) { return registers::is_dynamic(e, arrays); };
    return is_dynamic(stmt.target) || any_node(stmt.value, is_dynamic);
  };
  registers::Budget budget;
  std::vector<Function*> walkers = functions_from(&root);
  std::erase_if(walkers, [&](Function* function) { return !any_stmt(functions_from(function), has_dynamic_access); });
  for (Function* function : walkers) {
    inline_calls(module, function->body, [&](const Function& helper) {
      return index_sources.contains(helper.result) || any_stmt(helper.body, has_dynamic_access) ||
             (!helper.is_pure && std::ranges::count(walkers, &helper) != 0);
    });
    registers::unroll_for(module, function->body, arrays, budget);
  }
  return budget.denied;
}

/// The parameters of the helpers that were inlined are now like any other variable.
void adopt_parameters(Function& root) {
  VariableSet parameters;
  for (const Function* function : functions_from(&root))
    parameters.insert(function->parameters.begin(), function->parameters.end());
  for_each_mention(&root, [&](const Expr& e) {
    if (e.variable->space == AddressSpace::parameter && !parameters.contains(e.variable))
      e.variable->space = AddressSpace::local;
  });
}

void explain_array(Module& module, const Variable& array, Span span, bool is_split, bool is_too_large) {
  const bool is_tuning = module.phase == Phase::mapped;
  if (!array.name.starts_with("user_") || (is_tuning && !is_split)) return;
  const char* outcome = is_split && is_tuning ? "is kept in registers at these sizes"
                        : is_split            ? "is kept in registers"
                        : is_too_large        ? "stays in memory: its loops do not end soon enough to be unrolled"
                                              : "stays in memory: an index is known only at run time";
  module.report(Severity::remark, span.known() ? span : module.span,
                fmt::format("'{}' {}", array.name.substr(5), outcome));
}

}  // namespace

void keep_arrays_in_registers(Module& module, Function& root) {
  std::map<const Variable*, Span, ById> candidates;
  VariableSet arrays;
  for (const ArrayUse& use : array_uses(&root)) {
    if (use.array->space != AddressSpace::local || use.array->element_count() > most_split_elements) continue;
    arrays.insert(use.array);
    const auto is_placed = [](const ArrayAccess& access) { return access.stmt->span.known(); };
    const auto first = std::ranges::find_if(use.accesses, is_placed);
    candidates[use.array] = first != use.accesses.end() ? first->stmt->span : Span{};
  }
  if (arrays.empty()) return;
  std::vector<std::pair<Function*, Block>> originals;
  std::size_t size = 0;
  for (Function* function : functions_from(&root))
    size += size_of(originals.emplace_back(function, function->body).second);
  if (size > largest_unrolled_kernel) return;

  // Each round gives up on some arrays, and starts again so that no loop is unrolled for their sake.
  VariableSet too_large;
  while (!arrays.empty()) {
    too_large.merge(unroll_functions(module, root, arrays));
    analyse_ranges(module, root);
    const VariableSet unfit = registers::unfit_for_selects(module, root, arrays);
    if (unfit.empty()) {
      adopt_parameters(root);
      registers::index_by_selects(module, root, arrays);
      split_small_arrays(module, root);
      break;
    }
    for (const Variable* array : unfit) arrays.erase(array);
    for (const auto& [function, body] : originals) function->body = body;
  }
  for (const auto& [array, span] : candidates)
    explain_array(module, *array, span, arrays.contains(array), too_large.contains(array));
}

}  // namespace kernelc::passes
