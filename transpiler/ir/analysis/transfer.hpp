// Interval arithmetic: what is known of an operation's result, from what is known of its operands.
#pragma once

#include "ir/ir.hpp"

namespace kernelc::ir {

/// For any operation that does not name a variable or a function. `real` is the precision's float type.
Fact result_fact(const Expr& expr, Type real);

/// Narrows `value` to where `value <comparison> other` holds and neither is NaN.
void constrain(Fact& value, Op comparison, const Fact& other);

/// A range does not tell the two zeros apart, so this also asks how the value was made.
bool may_be_negative_zero(const Expr& expr);

/// Whether one may be 0 while the other is -0. They compare as equal, but Math.min and Math.max tell them apart.
bool may_be_opposite_zeros(const Expr& a, const Expr& b);

/// Whether the index is surely inside that axis of the array.
bool is_inside(Module& module, const Variable& array, int axis, const Fact& index);

/// Whether all the indices of a load, a target or an atomic are.
bool is_inside(Module& module, const Expr& access);

}  // namespace kernelc::ir
