// No target can fill an array in one statement, so that is written out, or becomes a loop.
//
//   before: t = fill 0
//   after:  t = [0, 0, 0]
//
// A page's shader is compiled long before a browser sees it, so arrays that a browser may reject get a warning now.
#include "passes/legalise/legalise.hpp"

namespace kernelc::passes {

LocalArrays local_arrays(const std::vector<Function*>& functions) {
  LocalArrays arrays;
  for (const Function* function : functions) {
    for_each_stmt(function->body, [&](const Stmt& stmt) {
      const Variable* target = stmt.target.variable;
      if (!stmt.assigns() || target->space != AddressSpace::local || target->rank() == 0) return;
      if (!arrays[target].known()) arrays[target] = stmt.span;
    });
    for_each_expr(function->body, [&](const Expr& e) {
      if (e.op == Op::load && e.variable->space == AddressSpace::table) arrays.try_emplace(e.variable, e.span);
    });
  }
  return arrays;
}

int total_elements(const LocalArrays& arrays) {
  int total = 0;
  for (const auto& [array, span] : arrays) total += array->element_count();
  return total;
}

void check_local_memory(Module& module) {
  const int promised = module.target.limits.promised_local_bytes;
  if (promised == 0) return;
  const auto bytes_of = [](const LocalArrays::value_type& entry) {
    return std::int64_t{4} * entry.first->element_count() * words_in(entry.first->type);
  };
  const LocalArrays arrays = local_arrays(functions_from(module.entry));
  std::int64_t total = 0;
  for (const auto& entry : arrays) total += bytes_of(entry);
  if (total <= promised) return;
  const Span largest = std::ranges::max_element(arrays, {}, bytes_of)->second;
  module.report(Severity::warning, largest.known() ? largest : module.span,
                fmt::format("this kernel's local arrays take {} bytes, and WGSL promises only {}, so a browser may "
                            "reject the shader",
                            total, promised),
                "use a smaller array, or spread its elements over the grid and over several runs");
}

void expand_fills(Module& module) {
  constexpr int longest_written_out = 32;
  rewrite(module.entry, [&](Stmt& stmt, Block& out) {
    if (stmt.value.op != Op::fill) return out.push_back(std::move(stmt));
    Builder code(module, out);
    Variable* array = stmt.target.variable;
    const Expr value = code.let("filling", std::move(stmt.value.args[0]));
    const int count = array->element_count();
    if (count <= longest_written_out)
      return code.add(assignment(array, make(Op::array, value.type, std::vector(count, value))));
    code.count("i", integer(0), integer(count), 1,
               [&](const Expr& i) { code.add(assignment(element(array, i), value, stmt.span)); });
  });
}

}  // namespace kernelc::passes
