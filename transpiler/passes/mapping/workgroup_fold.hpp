// How a workgroup folds a block of consecutive values into one.
//
// A sum of floats is a tree of neighbours, ((v0 + v1) + (v2 + v3)) + ..., with zeros past the end. A block whose size
// is a power of two is one whole branch of that tree. So the sum has the same bits whatever the size of the blocks.
#pragma once

#include <span>

#include "passes/mapping/cells.hpp"

namespace kernelc::passes {

/// Folds a power of two of values, neighbours first.
template <typename T, typename Combine>
T fold_pairwise(std::span<const T> values, const Combine& combine) {
  if (values.size() == 1) return values.front();
  const T lower = fold_pairwise(values.first(values.size() / 2), combine);
  return combine(lower, fold_pairwise(values.last(values.size() / 2), combine));
}

/// A shared array with a gap after every 32 elements. Lanes that each take a run of neighbours then meet in no bank.
class PaddedArray {
 public:
  PaddedArray(Module& module, std::string name, Type type, int length)
      : array_(module.add_variable(std::move(name), type, {length + length / 32}, AddressSpace::shared)) {}

  Expr operator[](const Expr& i) const { return element(array_, i + (i >> 5)); }

 private:
  Variable* array_;
};

class WorkgroupFold {
 public:
  static constexpr int lanes = 256;

  /// A value, and for argmin and argmax its position.
  using Partial = std::vector<Expr>;
  using Reader = std::function<Expr(const Expr& position)>;

  /// `read` adds the code for the value at a position. It is called once for each of a lane's values, and once more.
  WorkgroupFold(Builder& code, Reduce kind, Type type, int values_each, Reader read);

  /// Folds block number `block` of `count` values. Only lane 0 has the answer.
  Partial fold(const Expr& block, const Expr& count);

 private:
  [[nodiscard]] bool wants_least() const { return kind_ == Reduce::min || kind_ == Reduce::argmin; }
  [[nodiscard]] Partial identity() const;
  Partial variables(Partial values);
  void set(const Partial& target, const Partial& values);
  Partial combine(const Partial& a, const Partial& b);
  Partial combine_all(std::span<const Partial> partials);
  /// How far a lane's value number `i` is from its first.
  [[nodiscard]] Expr position_in_lane(const Expr& i) const { return i + i / run_ * (run_ * (lanes - 1)); }
  Partial read_at(const Expr& first, const Expr& i);
  std::vector<Partial> read_last_block(const Expr& first, const Expr& count);
  Partial join_runs(const std::vector<Partial>& runs);
  void fold_lanes(const Partial& total);

  Builder& code_;
  Reduce kind_;
  Type type_;
  int values_each_;
  Reader read_;
  bool order_matters_;
  int run_;  ///< The neighbouring values that a lane reads at a time.
  Expr local_;
};

}  // namespace kernelc::passes
