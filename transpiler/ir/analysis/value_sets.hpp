// The values of an index as several intervals, where the range analysis has one. For y = 0 in a grid of 100 rows:
//
//   (y + dy + 100) % 100, for dy in -1..1      0..1 and 99
//   y === 0 ? 99 : y - 1                       99
//
// One interval around both ends of an array would take in all of it.
#pragma once

#include "ir/analysis/definitions.hpp"

namespace kernelc::ir {

struct Interval {
  double low = 0;
  double high = 0;
};

/// Ascending, and apart. It says nothing of NaN.
using ValueSet = std::vector<Interval>;

/// The union of the intervals. If that has more than `most`, the narrowest gaps between them are filled.
ValueSet united(ValueSet intervals, std::size_t most);

/// For code whose ranges have been analysed, and in which whatever cannot run has an empty fact.
class ValueSets {
 public:
  explicit ValueSets(const Definitions& definitions) : definitions_(definitions) {}

  ValueSet of(const Expr& e);

 private:
  /// Nothing where it can add nothing to the expression's fact.
  using Known = std::optional<ValueSet>;

  Known of_operation(const Expr& e);
  Known of_arithmetic(const Expr& e);
  ValueSet of_variable(const Variable* variable);
  ValueSet truncated(const Expr& operand, double for_nan);

  const Definitions& definitions_;
  std::unordered_map<const Expr*, ValueSet> known_;
  int depth_ = 0;
};

}  // namespace kernelc::ir
