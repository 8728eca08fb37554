#include "lower/typed_arrays.hpp"

#include "lower/value.hpp"

namespace kernelc::lower {
namespace {

/// A clamped array sends a tie to the even neighbour, where Math.round sends it up.
Expr clamped_byte(Expr value, ir::Builder& code) {
  const Expr clamped = code.let("clamped", ir::minimum(ir::maximum(std::move(value), 0), 255));
  const Expr nearest = code.let("nearest", arithmetic(Op::round, clamped));
  return nearest & ir::select(ir::equal(nearest - clamped, 0.5), ir::number(254), ir::number(255));
}

}  // namespace

Expr stored_in(const TypedArray& type, Expr value, ir::Builder& code) {
  if (type.clamps) return clamped_byte(std::move(value), code);
  const auto bits = [&](Op op, Expr a, double b) { return arithmetic(op, std::move(a), ir::number(b)); };
  switch (type.element) {
    case Element::u8:
    case Element::u16: return bits(Op::bit_and, std::move(value), info(type.element).high);
    case Element::i8: return bits(Op::shift_right, bits(Op::shift_left, std::move(value), 24), 24);
    case Element::i16: return bits(Op::shift_right, bits(Op::shift_left, std::move(value), 16), 16);
    case Element::u32: return bits(Op::shift_right_unsigned, std::move(value), 0);
    case Element::i32: return arithmetic(Op::to_int32, std::move(value));
    case Element::f32: return arithmetic(Op::fround, std::move(value));
    default: return value;
  }
}

}  // namespace kernelc::lower
