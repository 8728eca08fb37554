// Memory: values that must stay as they were, though their place changes.
//
//   const old = v;  v = next(v);  return old[0];
//
// `old` begins as another name for v's storage. It is used after that storage is given a new array, so in the next
// round it copies. Time here is the order of lowering, and a use in a loop lasts until the loop ends.
#include <algorithm>
#include <array>
#include <iterator>

#include "ir/walk.hpp"
#include "lower/memory.hpp"

namespace kernelc::lower {

Expr Memory::settle(Expr expr, const std::string& name) {
  // `i` is as settled as `to_index(i)`, and reads better.
  if (expr.op == Op::to_index) return arithmetic(Op::to_index, settle(std::move(expr.args[0]), name), expr.span);
  return code_.let(name, std::move(expr));
}

Value Memory::hold(Value value, Site site, const std::string& name) {
  if (value.literal) value = materialise(std::move(value), name);
  const std::string part = value.kind == Value::Kind::scalar ? name : name + "_at";
  for_each_expr(value, [&](Expr& e) { e = settle(std::move(e), part); });
  if (!value.is_aggregate()) return value;
  if (const Value& cell = first_cell(value);
      cell.kind == Value::Kind::cell && cell.store->variable->name == unnamed_array)
    cell.store->variable->name = name;
  if (lessons_.copied.contains(site)) value = clone(value, site, name);
  capture(value, site);
  return value;
}

void Memory::protect(Value& value, Mark mark, Site site) { protect(std::array{Operand{&value, mark, site}}); }

void Memory::protect(std::span<const Operand> operands) {
  // The block is taken apart from its end, so that each statement is looked at and moved once.
  ir::Block& block = code_.block();
  ir::Block later;
  ir::VariableSet written;
  for (auto operand = operands.rbegin(); operand != operands.rend(); ++operand) {
    for (; block.size() > operand->mark.position; block.pop_back()) {
      ir::collect_writes(block.back(), written);
      later.push_back(std::move(block.back()));
    }
    if (!later.empty()) save(*operand, written);
  }
  std::move(later.rbegin(), later.rend(), std::back_inserter(block));
}

void Memory::save(const Operand& operand, const ir::VariableSet& written) {
  for_each_expr(*operand.value, [&](Expr& e) {
    if (ir::reads_any(e, written)) e = settle(std::move(e), "before");
  });
  for_each_part(*operand.value, [&](Value& part) {
    if (part.is_aggregate() && is_replaced_since(part, 0, operand.mark.time))
      part = clone(part, operand.site, "before");
  });
}

void Memory::protect_target(Value& place, Mark mark, Site site) {
  if (is_replaced_since(place, 1, mark.time)) {
    // If the target goes through a name, that name's copy serves in the next round.
    for_each_cell(place, [&](const Value& cell, int /*height*/) { note_use(cell); });
    refuse(site.node->span,
           "the right side replaces the array or object that this is part of, and kernelc cannot follow that alias",
           "put the right side in a variable first, and then assign that");
  }
  // Only the indices need keeping: a write to a copy of the place would be lost.
  protect(place, {mark.position, clock_}, site);
}

bool Memory::is_replaced(const Store* store, int least_height, int after, int before) const {
  const auto heights = replacements_.find(store);
  if (heights == replacements_.end()) return false;
  return std::any_of(heights->second.lower_bound(least_height), heights->second.end(), [&](const auto& times) {
    const auto next = std::ranges::upper_bound(times.second, after);
    return next != times.second.end() && *next < before;
  });
}

bool Memory::is_replaced_since(const Value& value, int levels, int time) const {
  bool replaced = false;
  for_each_cell(value, [&](const Value& cell, int height) {
    replaced = replaced || is_replaced(cell.store, height + levels, time, clock_ + 1);
  });
  return replaced;
}

void Memory::enter_loop() {
  loops_.push_back({.begin = ++clock_, .end = 0, .outer = open_loop_});
  open_loop_ = static_cast<int>(loops_.size()) - 1;
}

void Memory::leave_loop() {
  loops_.at(open_loop_).end = ++clock_;
  open_loop_ = loops_[open_loop_].outer;
}

void Memory::capture(Value& value, Site site) {
  const int time = ++clock_;
  for_each_cell(value, [&](Value& cell, int height) {
    if (cell.store->access != Store::Access::writable) return;
    captures_.push_back({cell.store, site, time, height, cell.capture, {}});
    cell.capture = static_cast<int>(captures_.size()) - 1;
  });
}

void Memory::note_use(const Value& cell) {
  if (cell.capture >= 0) captures_.at(cell.capture).last_use = {++clock_, open_loop_};
}

void Memory::review_captures() {
  for (auto capture = captures_.rbegin(); capture != captures_.rend(); ++capture) {
    const Use use = capture->last_use;
    // The use of a name is a use of the one that it was made from.
    if (capture->earlier >= 0 && captures_[capture->earlier].last_use.time < use.time)
      captures_[capture->earlier].last_use = use;
    int until = use.time;
    for (int loop = use.loop; loop >= 0 && loops_[loop].begin > capture->time; loop = loops_[loop].outer)
      until = loops_[loop].end;
    if (is_replaced(capture->store, capture->height, capture->time, until))
      lessons_.learn(lessons_.copied, capture->site);
  }
}

}  // namespace kernelc::lower
