#include "lower/borrows.hpp"

namespace kernelc::lower {

void Borrows::borrow(Value& value, Site site) {
  for_each_cell(value, [&](Cell& cell, int height) {
    if (cell.store->access != Store::Access::writable) return;
    borrows_.push_back({cell.store->variable, height, site, clock_, cell.borrow});
    cell.borrow = static_cast<int>(borrows_.size()) - 1;
  });
}

void Borrows::use(const Cell& cell) {
  for (int borrow = cell.borrow; borrow >= 0; borrow = borrows_.at(borrow).lender) check(borrow);
}

void Borrows::check(int borrow) {
  const Borrow& name = borrows_.at(borrow);
  if (is_replaced_since(name.variable, name.height, name.time)) inference_.learn({Finding::copied, name.site});
  if (is_in_loop() && borrow < loops_.back().earlier_borrows) loops_.back().used.insert(borrow);
}

/// The next turn uses the same names again, after all that this turn has replaced.
void Borrows::leave_loop() {
  const std::set<int> used = std::move(loops_.back().used);
  loops_.pop_back();
  for (const int borrow : used) check(borrow);
}

void Borrows::replace(const Value& place, int extra_height) {
  ++clock_;
  for_each_cell(place, [&](const Cell& cell, int height) { replaced_at_[cell.store->variable][height + extra_height] = clock_; });
}

bool Borrows::is_replaced_since(const Value& value, int levels, int time) const {
  return any_cell(value, [&](const Cell& cell, int height) { return is_replaced_since(cell.store->variable, height + levels, time); });
}

/// A lower replacement, such as of one row of a borrowed matrix, changes what the name stands for, as it should.
bool Borrows::is_replaced_since(const ir::Variable* variable, int least_height, int time) const {
  const auto times = replaced_at_.find(variable);
  return times != replaced_at_.end() && std::any_of(times->second.lower_bound(least_height), times->second.end(),
                                                    [&](const auto& latest) { return latest.second > time; });
}

}  // namespace kernelc::lower
