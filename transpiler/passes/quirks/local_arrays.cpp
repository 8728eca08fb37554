#include "passes/quirks/local_arrays.hpp"

#include <utility>

#include "ir/build.hpp"

namespace kernelc::passes {

using namespace ir;

LocalArrays local_arrays(const std::vector<Function*>& functions) {
  LocalArrays arrays;
  for (const Function* function : functions) {
    for_each_stmt(function->body, [&](const Stmt& stmt) {
      const Variable* target = stmt.target.variable;
      if (!stmt.assigns() || target->storage != Storage::local || target->rank() == 0) return;
      if (!arrays[target].known()) arrays[target] = stmt.span;
    });
    for_each_expr(function->body, [&](const Expr& e) {
      if (e.op == Op::load && e.variable->storage == Storage::table) arrays.try_emplace(e.variable, e.span);
    });
  }
  return arrays;
}

int total_elements(const LocalArrays& arrays) {
  int total = 0;
  for (const auto& [array, span] : arrays) total += array->element_count();
  return total;
}

int words_in(Type element) { return element == Type::wide ? 2 : 1; }

Expr to_word(Expr value) {
  if (value.type == Type::boolean) return select(std::move(value), word(1), word(0));
  return value.type == Type::f32 ? bitcast(Type::u32, std::move(value)) : convert(Type::u32, std::move(value));
}

Expr from_word(Type type, Expr bits) {
  if (type == Type::boolean) return not_equal(std::move(bits), 0);
  return type == Type::f32 ? bitcast(type, std::move(bits)) : convert(type, std::move(bits));
}

}  // namespace kernelc::passes
