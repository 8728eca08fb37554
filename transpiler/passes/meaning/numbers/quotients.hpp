// A quotient is a float, but programs often divide where they know that nothing is left over: `n / 2` of an even n.
// A quotient is large if it, or a whole number in it, may pass 2^24. Where the digits of a large one are read, it is
// computed in doubles. A target that has none fails the run where a float loses those digits.
//
//   before: n / 2 % 7
//   after:  checkedQuotient(checkedWhole(n) / 2) % 7
#pragma once

#include "ir/ir.hpp"

namespace kernelc::passes::numbers {

/// Whether the operation needs every whole digit of an operand that is a large quotient.
bool reads_large_quotient(const ir::Expr& e);

/// Returns whether it added any check.
bool check_quotients(ir::Module& module);

}  // namespace kernelc::passes::numbers
