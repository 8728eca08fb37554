// JavaScript's operators and conversions, on operands that have been lowered.
#pragma once

#include "lower/memory.hpp"

namespace kernelc::lower {

/// A longer chain of operators is cut into named parts, which keeps every tree shallow.
inline constexpr int longest_chain = 32;

/// Lowers an operand that runs on some paths only.
using Lazy = std::function<Value()>;

/// A floored or truncated quotient is one operation, so that whole numbers can keep it exact.
Expr rounded(Op rounding, Expr value, Span span);
/// The operand of a bit operator.
Expr truncated(Expr value);
/// What an element of a typed array holds once it is given `value`.
Expr to_element(const TypedArray& type, Expr value, ir::Builder& code);

/// For the few operations that tell true from 1. Refuses a value that may come from an input which holds both.
Expr is_boolean(const ir::Module& module, const Scalar& value, Span span);
Expr strictly_equal(Memory& memory, const Value& left, const Value& right, Span span);
/// Any binary operator that evaluates both sides. `node` has them as its children.
Value binary(Memory& memory, std::string_view op, Value left, Value right, const Node& node);
/// `&&`, `||` and `??`.
Value logical(Memory& memory, Site site, std::string_view op, Value left, const Lazy& right);
/// `test ? yes : no`.
Value choose(Memory& memory, Site site, Expr test, const Lazy& yes, const Lazy& no);
/// The value, or where it is undefined the default of `pattern`, which is `target = default`.
Value or_default(Memory& memory, Site pattern, Value value, const Lazy& fallback);

}  // namespace kernelc::lower
