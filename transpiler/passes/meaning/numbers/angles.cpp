// Rounding an angle past 2^24 to a float moves it by whole radians. So a whole angle that may be so large loses its
// full turns first, in integer arithmetic.
//
//   before: sin(stamp)
//   after:  sin(reducedAngle(stamp))
#include <numbers>

#include "passes/meaning/numbers/steps.hpp"

namespace kernelc::passes::numbers {
namespace {

constexpr double two_to_32 = 0x1p32;

/// What is left of 256^i radians after its full turns, in units of 2^-32 of a turn.
constexpr std::array<double, 8> turns_of_byte{0x28be60dc, 0xbe60db94, 0x60db9391, 0xdb939105,
                                              0x9391054a, 0x91054a7f, 0x54a7f0a,  0x4a7f09d6};

/// Each byte of the angle adds its share of a turn to a word, from which full turns fall out as it wraps.
void give_reduced(Builder& code, const Expr& angle, int words) {
  const Expr size = code.let("size", apply(Op::abs, angle));
  code.when(size > f32_whole_max && size < two_to_32 * two_to_32, [&] {
    Expr turns = number(0);
    for (int half = 0; half < words; ++half) {
      const Expr bits =
          code.let("bits", apply(Op::to_int32, half == 0 ? size : binary(Op::floor_divide, size, two_to_32)));
      for (int i = 0; i < 4; ++i) {
        const Expr byte = binary(Op::shift_right, bits, 8 * i) & 255;
        turns = std::move(turns) + binary(Op::imul, byte, turns_of_byte.at(4 * half + i));
      }
    }
    const Expr rest = code.let("rest", apply(Op::to_int32, std::move(turns)) * (2 * std::numbers::pi / two_to_32));
    code.give(select(angle < 0, -rest, rest));
  });
  code.give(angle);
}

}  // namespace

bool takes_large_angle(const Expr& e) {
  return (e.op == Op::sin || e.op == Op::cos || e.op == Op::tan) && e.args[0].fact.is_integral() &&
         !e.args[0].fact.in_float;
}

void reduce_whole_angles(Module& module) {
  if (module.real() == Type::f64 || !any_expr(module.kernel, takes_large_angle)) return;
  for_each_expr(module.kernel, [&](Expr& e) {
    if (!takes_large_angle(e)) return;
    const int words = e.args[0].fact.magnitude() < two_to_32 ? 1 : 2;
    e.args = list(call_new_helper(module, "reducedAngle", std::move(e.args), e.span,
                                  [&](Builder& code, const auto& p) { give_reduced(code, p[0], words); }));
  });
  analyse_with_turns(module);
}

}  // namespace kernelc::passes::numbers
