// The steps of the registers pass. Each says why it exists where it is defined.
#pragma once

#include "ir/analysis/accesses.hpp"
#include "passes/pass.hpp"

namespace kernelc::passes::registers {

/// What a kernel may spend on unrolling. It is the same on every machine, since unrolling can narrow a number's type.
struct Budget {
  /// The operations by which the code may grow, and a driver still compile it quickly.
  static constexpr int most_growth = 4000;

  int growth = most_growth;
  /// Statements to evaluate. A loop is written both ways to see which is better, so a deep nest has many.
  int effort = 32 * most_growth;
  VariableSet denied{};  ///< The arrays in the loops that it could not pay for.
};

/// Unrolls the loops that make the indices of these arrays vary.
void unroll_for(Module& module, Block& code, const VariableSet& arrays, Budget& budget);

// These expect fresh facts.

/// The arrays that are better left in memory than indexed by selects.
VariableSet unfit_for_selects(Module& module, const Function& root, const VariableSet& arrays);
/// Leaves every index of the arrays a constant that is inside.
void index_by_selects(Module& module, Function& root, const VariableSet& arrays);

/// Whether this reads or writes an element of one of the arrays, and it is not known which.
inline bool is_dynamic(const Expr& e, const VariableSet& arrays) {
  return !e.args.empty() && arrays.contains(e.variable) && !constant_position(e);
}

}  // namespace kernelc::passes::registers
