// Memory: values that must stay as they were, though the variables that they read go on to change.
//
//   a[i] + i++       →       before = a[i];  i = i + 1;  before + ...
#include <iterator>

#include "lower/memory.hpp"

namespace kernelc::lower {

Expr Memory::settle(Expr expr, const std::string& name) {
  // `i` is as settled as `to_index(i)`, and reads better.
  if (expr.op == Op::to_index) return arithmetic(Op::to_index, settle(std::move(expr.args[0]), name), expr.span);
  if (expr.is_constant() || (expr.is_scalar_load() && !expr.variable->is_mutable)) return expr;
  Expr named = code.let(name, std::move(expr));
  note_if_constant(named.variable, code.block().back().value);
  return named;
}

void Memory::settle_all(Value& value, const std::string& name) {
  for_each_expr(value, [&](Expr& e) { e = settle(std::move(e), name); });
}

Value Memory::hold(Value value, Site site, const std::string& name) {
  if (value.literal) value = materialise(std::move(value), name);
  settle_all(value, value.is<Scalar>() ? name : name + "_at");
  if (!value.is_aggregate()) return value;
  const Cell* cell = innermost_cell(value);
  if (cell != nullptr && std::exchange(cell->store->is_unnamed, false)) cell->store->variable->name = name;
  if (inference.holds({Finding::copied, site})) value = clone(value, site, name);
  borrows.borrow(value, site);
  return value;
}

Value Memory::as_at(Value value, Mark mark, Site site) {
  return std::move(as_at(ir::list_of<Operand>(Operand{std::move(value), mark, site})).front());
}

std::vector<Value> Memory::as_at(std::vector<Operand> operands) {
  // The block is taken apart from its end, so that each statement is looked at and moved once.
  ir::Block& block = code.block();
  ir::Block later;
  ir::VariableSet written;
  std::vector<Value> values(operands.size());
  for (std::size_t i = operands.size(); i-- > 0;) {
    const Mark mark = operands[i].mark;
    for (; block.size() > mark.position; block.pop_back()) {
      ir::collect_writes(block.back(), written);
      later.push_back(std::move(block.back()));
    }
    values[i] = std::move(operands[i].value);
    if (later.empty()) continue;
    for_each_expr(values[i], [&](Expr& e) {
      if (ir::reads_any(e, written)) e = settle(std::move(e), "before");
    });
    for_each_leaf(values[i], [&](Value& leaf) {
      if (borrows.is_replaced_since(leaf, 0, mark.time)) leaf = clone(leaf, operands[i].site, "before");
    });
  }
  std::move(later.rbegin(), later.rend(), std::back_inserter(block));
  return values;
}

Value Memory::target_as_at(Value place, Mark mark, Site site) {
  if (borrows.is_replaced_since(place, 1, mark.time)) {
    // If the target goes through a name, that name's copy serves in the next round.
    for_each_cell(place, [&](const Cell& cell, int /*height*/) { borrows.use(cell); });
    refuse(site.node->span,
           "the right side replaces the array or object that this is part of, and kernelc cannot follow that alias",
           "put the right side in a variable first, and then assign that");
  }
  // Only the indices need keeping: a write to a copy of the place would be lost.
  return as_at(std::move(place), {mark.position, borrows.now()}, site);
}

}  // namespace kernelc::lower
