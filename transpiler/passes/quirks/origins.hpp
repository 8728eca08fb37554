// A driver follows a constant through variables and calls, so a cure often hides it where it is made, and not where it
// is used. That also keeps the cost out of the loops that the value passes through.
#pragma once

#include "ir/analysis/definitions.hpp"
#include "passes/quirks/run_time_values.hpp"

namespace kernelc::passes::quirks {

/// Walks back from these floats, and hides each value that `is_origin` accepts. The walk goes from a value to its
/// operands, or from a load or a call to its definitions, wherever `follows(value, earlier)` allows.
template <typename IsOrigin, typename Follows>
void hide_origins(Routines& r, std::vector<const Expr*> work, const IsOrigin& is_origin, const Follows& follows) {
  const Definitions definitions(r.module.entry);
  VariableSet followed;
  std::unordered_set<const Expr*> origins;
  while (!work.empty()) {
    const Expr& e = *work.back();
    work.pop_back();
    const auto visit = [&](const Expr& earlier) {
      if (follows(e, earlier)) work.push_back(&earlier);
    };
    if (!is_float(e.type)) continue;
    if (is_origin(e)) {
      origins.insert(&e);
    } else if (const Variable* source = source_of(e); source == nullptr) {
      std::ranges::for_each(e.args, visit);
    } else if (followed.insert(source).second) {
      for (const Expr* definition : definitions.of(source)) visit(*definition);
    }
  }
  for_each_expr(builtins::visible_functions(r.module), [&](Expr& e) {
    if (origins.contains(&e)) e = hidden(r, std::move(e));
  });
}

}  // namespace kernelc::passes::quirks
