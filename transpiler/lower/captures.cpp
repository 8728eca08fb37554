// Memory: values that must stay as they were, though their place changes.
//
//   const old = v;  v = next(v);  return old[0];
//
// `old` begins as another name for v's storage. It is used after that storage is given a new array, so in the next
// round it copies. Time here is the order of lowering, and a use in a loop lasts until the loop ends.
#include <algorithm>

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

void Memory::protect(Value& value, Mark mark, Site site) {
  ir::Block& block = code_.block();
  if (block.size() == mark.position) return;
  ir::VariableSet written;
  for (std::size_t i = mark.position; i < block.size(); ++i) ir::collect_writes(block[i], written);
  const std::function<void(Value&)> copy_if_replaced = [&](Value& part) {
    if (part.literal) return static_cast<void>(std::ranges::for_each(part.children, copy_if_replaced));
    bool replaced = false;
    for_each_cell(part, [&](const Value& cell, int height) {
      for (const Rebind& rebind : rebinds_[cell.store])
        replaced = replaced || (rebind.time > mark.time && rebind.height >= height);
    });
    if (replaced && part.is_aggregate()) part = clone(part, site, "before");
  };
  ir::Block saves = code_.collect([&] {
    for_each_expr(value, [&](Expr& e) {
      if (ir::reads_any(e, written)) e = settle(std::move(e), "before");
    });
    copy_if_replaced(value);
  });
  block.insert(block.begin() + static_cast<std::ptrdiff_t>(mark.position), std::make_move_iterator(saves.begin()),
               std::make_move_iterator(saves.end()));
}

void Memory::enter_loop() {
  open_loops_.push_back(static_cast<int>(loops_.size()));
  loops_.push_back({++clock_, 0});
}

void Memory::leave_loop() {
  loops_.at(open_loops_.back()).end = ++clock_;
  open_loops_.pop_back();
}

void Memory::capture(Value& value, Site site) {
  const int time = ++clock_;
  for_each_cell(value, [&](Value& cell, int height) {
    if (cell.store->access == Store::Access::writable) cell.captures.push_back({site, time, height});
  });
}

void Memory::note_use(const Value& cell) {
  for (const Capture& capture : cell.captures) {
    const auto loop = std::ranges::find_if(open_loops_, [&](int open) { return loops_[open].begin > capture.time; });
    uses_.push_back({cell.store, capture, ++clock_, loop == open_loops_.end() ? -1 : *loop});
  }
}

void Memory::review_captures() {
  for (const Use& use : uses_) {
    const int until = use.loop < 0 ? use.time : loops_[use.loop].end;
    const std::vector<Rebind>& rebinds = rebinds_[use.store];
    for (auto rebind = std::ranges::upper_bound(rebinds, use.capture.time, {}, &Rebind::time);
         rebind != rebinds.end() && rebind->time < until; ++rebind) {
      if (rebind->height >= use.capture.height) lessons_.learn(lessons_.copied, use.capture.site);
    }
  }
}

}  // namespace kernelc::lower
