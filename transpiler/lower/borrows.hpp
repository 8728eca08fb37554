// A name for an array or object borrows its storage, and copies nothing. That is wrong if the storage is given another
// array while the name is still in use:
//
//   const old = v;  v = next(v);  return old[0];
//
// This watches for such a use, and learns that the name must copy. In the next round, it does. A view is
// watched in the same way, for any write to what its elements are computed from.
#pragma once

#include <set>
#include <unordered_map>

#include "lower/inference.hpp"

namespace kernelc::lower {

class Borrows {
 public:
  explicit Borrows(Inference& inference) : inference_(inference) {}

  /// The value is given a name at `site`.
  void borrow(Value& value, Site site) {
    for_each_cell(value, [&](Cell& cell, int height) {
      if (cell.store->access != Store::Access::writable) return;
      borrows_.push_back({cell.store->variable, height, site, clock_, cell.borrow});
      cell.borrow = static_cast<int>(borrows_.size()) - 1;
    });
  }

  /// The cell is read or written, through whatever names it was reached by.
  void use(const Cell& cell) {
    for (int borrow = cell.borrow; borrow >= 0; borrow = borrows_.at(borrow).lender) check(borrow);
  }

  /// The place is given another array or object. `extra_height` is added to that of its cells.
  void replace(const Value& place, int extra_height) {
    ++clock_;
    for_each_cell(place, [&](const Cell& cell, int height) {
      replaced_at_[cell.store->variable][height + extra_height] = clock_;
    });
  }

  /// The view that was made at `site` and `time` reads the variable now.
  void depend(const ir::Variable* variable, Site site, int time) {
    borrows_.push_back({variable, any_write, site, time, -1});
    check(static_cast<int>(borrows_.size()) - 1);
  }
  void note_write(const ir::Variable* variable) { replaced_at_[variable][any_write] = ++clock_; }

  /// `turns` bounds the loop, if that is known.
  void enter_loop(std::optional<Expr> turns = {}) { loops_.push_back({++clock_, std::move(turns)}); }
  void set_turns(Expr turns) { loops_.back().turns = std::move(turns); }
  /// The turns of each loop that is being lowered and was entered after that time.
  [[nodiscard]] std::vector<std::optional<Expr>> loops_since(int time) const {
    std::vector<std::optional<Expr>> turns;
    for (const Loop& loop : loops_) {
      if (loop.time > time) turns.push_back(loop.turns);
    }
    return turns;
  }
  /// Whether a loop that was entered between the two times is still being lowered.
  [[nodiscard]] bool is_loop_between(int before, int after) const {
    return std::ranges::any_of(loops_, [&](const Loop& loop) { return before < loop.time && loop.time <= after; });
  }

  /// The next turn uses the same names again, after all that this turn has replaced.
  void leave_loop() {
    const std::set<int> used = std::move(loops_.back().used);
    loops_.pop_back();
    for (const int borrow : used) check(borrow);
  }

  [[nodiscard]] bool is_in_loop() const { return !loops_.empty(); }
  /// Time is the count of writes and loops so far, in the order of lowering.
  [[nodiscard]] int now() const { return clock_; }

  /// Whether the value's place, or one that is `levels` or more around it, was given another since then.
  [[nodiscard]] bool is_replaced_since(const Value& value, int levels, int time) const {
    return any_cell(
        value, [&](const Cell& cell, int height) { return is_replaced(cell.store->variable, height + levels, time); });
  }

 private:
  /// One cell of something that was given a name.
  struct Borrow {
    const ir::Variable* variable;
    int height;
    Site site;
    int time;
    int lender;  ///< The borrow that it was made from, as `b` is from `a` in `const b = a`; or -1.
  };
  struct Loop {
    int time;
    std::optional<Expr> turns;
    std::set<int> used{};  ///< The borrows from before it that it uses.
  };

  static constexpr int any_write = -1;  ///< A height below all.

  /// Learns that the name must copy if its storage is no longer what it named. The loop around a use must check again.
  void check(int borrow) {
    const Borrow& name = borrows_.at(borrow);
    if (is_replaced(name.variable, name.height, name.time)) inference_.learn({Finding::copied, name.site});
    if (is_in_loop() && name.time < loops_.back().time) loops_.back().used.insert(borrow);
  }

  /// A lower replacement, such as of one row of a borrowed matrix, does not count: the name should see it.
  [[nodiscard]] bool is_replaced(const ir::Variable* variable, int least_height, int time) const {
    const auto times = replaced_at_.find(variable);
    if (times == replaced_at_.end()) return false;
    const auto is_later = [&](const auto& latest) { return latest.second > time; };
    return std::any_of(times->second.lower_bound(least_height), times->second.end(), is_later);
  }

  Inference& inference_;
  int clock_ = 0;
  std::vector<Borrow> borrows_;
  std::vector<Loop> loops_;
  /// When each variable was last given a new array or object, by that one's height.
  std::unordered_map<const ir::Variable*, std::map<int, int>> replaced_at_;
};

}  // namespace kernelc::lower
