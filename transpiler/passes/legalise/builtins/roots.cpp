// A GPU's sqrt is approximate, so the root of a whole square need not be whole, and it has no hypot at all.
#include "passes/legalise/builtins/library.hpp"

namespace kernelc::passes::builtins {
namespace {

/// Whether a step of Newton's method gives the root exactly wherever a float holds it.
bool can_refine_root(const Routines& r, const Expr& square) {
  const Target::Features& features = r.module.target.features;
  return square.type == Type::f32 && features.fused_multiply_add && !features.exact_division;
}

/// NaN for 0 and Infinity.
Expr refined_root(Routines& r, Builder& code, const Expr& square) {
  const Expr inverse = code.let("inverse", apply(Op::inverse_sqrt, square));
  const Expr rough = code.let("rough", as_written(r, square * inverse));
  return multiply_add(r, multiply_add(r, -rough, rough, square), inverse * 0.5, rough);
}

Expr sum_of_squares(Routines& r, const std::vector<Expr>& sides) {
  Expr sum = sides.front() * sides.front();
  for (const Expr& side : std::span(sides).subspan(1)) sum = multiply_add(r, side, side, std::move(sum));
  return sum;
}

/// Sets `sum` to a normal number or NaN, and gives what its root must be multiplied by. Scaling by a power of two
/// changes no digit.
Expr rescale_sides(Routines& r, Builder& code, std::vector<Expr> sides, const Expr& sum) {
  const double step = sum.type == Type::f32 ? 0x1p80 : 0x1p600;
  const Expr is_large = code.let("isLarge", high_word(sum) > high_word_of_power(sum.type, 0));
  const Expr scale = code.let("scale", select(is_large, like(sum, 1 / step), like(sum, step)));
  Expr has_infinity = boolean(false);
  for (Expr& side : sides) {
    has_infinity = std::move(has_infinity) || is_infinite(r, code, side);
    side = code.let("scaled", as_written(r, side * scale));
  }
  code.set(sum, sum_of_squares(r, sides));
  Expr factor = code.var("factor", select(is_large, like(sum, step), like(sum, 1 / step)));
  const auto settle_on = [&](double result) {
    code.set(sum, 1);
    code.set(factor, result);
  };
  code.when(high_word(sum) < high_word_of_power(sum.type, std::ilogb(smallest_normal(sum.type))),
            [&] { settle_on(0); });
  // Infinity wins even over NaN.
  code.when(std::move(has_infinity), [&] { settle_on(infinity); });
  return factor;
}

}  // namespace

Expr square_root(Routines& r, Expr x) {
  if (r.module.target.features.exact_division) {
    // Without `precise`, a driver takes a root's square for |x|, even where the root is NaN.
    const bool may_lose_nan = x.fact.low < 0;
    Expr root = apply(Op::sqrt, std::move(x));
    return may_lose_nan ? as_written(r, std::move(root)) : root;
  }
  return r.call("squareRoot", std::move(x), [&](Builder& code, const Expr& square) {
    if (can_refine_root(r, square)) {
      const Expr root = code.let("root", refined_root(r, code, square));
      // 0 and Infinity are their own roots. If the square is NaN, so are both.
      return code.give(select(is_nan(r, root) && square >= 0, square, root));
    }
    const Expr root = code.let("root", apply(Op::sqrt, square));
    const Expr whole = code.let("whole", floor(root + 0.5));
    // If the root is NaN, so are both.
    code.give(select(equal(whole * whole, square), whole, root));
  });
}

Expr hypotenuse(Routines& r, std::vector<Expr> sides) {
  const Type type = sides.front().type;
  return r.call("hypotenuse", type, named({"x", "y", "z"}, std::move(sides)), [&](Builder& code, const auto& p) {
    const Expr sum = code.var("sum", sum_of_squares(r, p));
    const auto root_of_sum = [&] { return can_refine_root(r, sum) ? refined_root(r, code, sum) : square_root(r, sum); };
    const Expr length = code.var("length", root_of_sum());
    code.when(is_rare_size(sum), [&] {
      const Expr factor = rescale_sides(r, code, p, sum);
      code.set(length, root_of_sum() * factor);
    });
    code.give(length);
  });
}

}  // namespace kernelc::passes::builtins
