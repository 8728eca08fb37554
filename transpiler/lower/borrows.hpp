// A name for an array or object borrows its storage, and copies nothing. That is wrong if the storage is given another
// array while the name is still in use:
//
//   const old = v;  v = next(v);  return old[0];
//
// This watches for such a use, and learns that the name must copy. In the next round, it does.
#pragma once

#include <set>
#include <unordered_map>

#include "lower/inference.hpp"

namespace kernelc::lower {

class Borrows {
 public:
  explicit Borrows(Inference& inference) : inference_(inference) {}

  /// The value is given a name at `site`.
  void borrow(Value& value, Site site);
  /// The cell is read or written, through whatever names it was reached by.
  void use(const Cell& cell);
  /// The place is given another array or object. `extra_height` is added to that of its cells.
  void replace(const Value& place, int extra_height);
  void enter_loop() { loops_.push_back({.earlier_borrows = static_cast<int>(borrows_.size())}); }
  void leave_loop();

  [[nodiscard]] bool is_in_loop() const { return !loops_.empty(); }
  /// Time is the count of replacements so far, in the order of lowering.
  [[nodiscard]] int now() const { return clock_; }
  /// Whether the value's place, or one that is `levels` or more around it, was given another since then.
  [[nodiscard]] bool is_replaced_since(const Value& value, int levels, int time) const;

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
    int earlier_borrows;  ///< How many were made before it.
    std::set<int> used;   ///< Those of them that it uses.
  };

  void check(int borrow);
  [[nodiscard]] bool is_replaced_since(const ir::Variable* variable, int least_height, int time) const;

  Inference& inference_;
  int clock_ = 0;
  std::vector<Borrow> borrows_;
  std::vector<Loop> loops_;
  /// When each variable was last given a new array or object, by that one's height.
  std::unordered_map<const ir::Variable*, std::map<int, int>> replaced_at_;
};

}  // namespace kernelc::lower
