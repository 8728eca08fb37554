// A driver folds what it can work out for itself, and then gets other answers than the GPU would: 0 for 0 × NaN,
// other last bits for a function that the hardware approximates, and the wrong number of turns for a loop whose counter
// wraps or whose bound has a fraction. So operands that it could work out are hidden from it.
//
//   before: zero = 0; zero * a[i]
//   after:  zero = 0; hidden(zero) * a[i]
#pragma once

#include "ir/walk.hpp"
#include "passes/routines.hpp"

namespace kernelc::passes::builtins {

/// Which variables something from outside the shader flows into. The driver can work out any other.
class RunTimeValues {
 public:
  RunTimeValues(const ir::Module& module, const std::vector<ir::Function*>& functions);

  [[nodiscard]] bool includes(const ir::Expr& value) const;

 private:
  [[nodiscard]] bool is_given(const ir::Variable& variable) const;

  bool is_tuned_;
  ir::VariableSet reached_;
};

/// Hides those operands of one operation that need it.
void hide_from_folding(Routines& r, const RunTimeValues& run_time, ir::Expr& e);

/// Hides the constants and integers from which such operands come. A driver can follow them further than our ranges do:
/// it unrolls loops, and finds that `x + 1 - x - 1` is 0.
void hide_origins(Routines& r, const std::vector<ir::Function*>& functions);

/// Hides the step of each loop counter that comes near wrapping, and each bound that may have a fraction.
void hide_trip_counts(Routines& r, const RunTimeValues& run_time, const std::vector<ir::Function*>& functions);

}  // namespace kernelc::passes::builtins
