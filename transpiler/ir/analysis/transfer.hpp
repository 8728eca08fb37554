// Interval arithmetic: what is known of an operation's result, from what is known of its operands.
#pragma once

#include "ir/ir.hpp"

namespace kernelc::ir {

/// For any operation that does not name a variable or a function. `real` is the precision's float type.
Fact result_fact(const Expr& expr, Type real);

/// Narrows `value` to where `value <comparison> other` holds and neither is NaN.
void constrain(Fact& value, Op comparison, const Fact& other);

/// Whether the index is surely inside that axis of the array.
bool is_inside(Module& module, const Variable& array, int axis, const Fact& index);

/// Whether all the indices of a load, a target or an atomic are.
bool is_inside(Module& module, const Expr& access);

}  // namespace kernelc::ir
