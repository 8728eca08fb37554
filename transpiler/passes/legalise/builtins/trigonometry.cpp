// A GPU's sin loses accuracy as its argument grows, some drivers' atan is rough, and neither exists for doubles. These
// reduce the argument and sum a series.
#include <numbers>

#include "passes/legalise/builtins/angles.hpp"

namespace kernelc::passes::builtins {

using std::numbers::pi;

namespace {

/// The series in x² of cos x (`first` = 0) or sin x / x (`first` = 1), for |x| <= π/4.
std::vector<double> wave_terms(Type type, int first) {
  std::vector<double> terms{1};
  for (int n = first + 2; terms.size() < (type == Type::f32 ? 5U : 9U); n += 2)
    terms.push_back(-terms.back() / (n * (n - 1)));
  return terms;
}

struct SineAndCosine {
  Expr sine;
  Expr cosine;
};

SineAndCosine sum_series(Routines& r, Builder& code, const Expr& x) {
  const Expr square = code.let("square", x * x);
  return {code.let("sine", x * polynomial(r, square, wave_terms(x.type, 1))),
          code.let("cosine", polynomial(r, square, wave_terms(x.type, 0)))};
}

SineAndCosine sine_and_cosine(Routines& r, Builder& code, const Expr& x, AngleReduction reduction) {
  const ReducedAngle angle = reduce_angle(r, code, x, reduction);
  const auto [sine, cosine] = sum_series(r, code, angle.rest);
  const Expr is_even = code.let("isEven", equal(angle.quadrant & 1, 0));
  const Expr is_upper = code.let("isUpper", equal(angle.quadrant & 2, 0));
  const auto placed = [&](Expr size) {
    const Expr named = code.let("size", std::move(size));
    return select(is_upper, named, -named);
  };
  return {placed(select(is_even, sine, cosine)), placed(select(is_even, cosine, -sine))};
}

/// Floats come as a pair, which share_sine_pairs() may use twice. The IR has no pair of doubles.
template <Op op>
Expr sine_or_cosine(Routines& r, Expr x) {
  const AngleReduction reduction = is_moderate_angle(x) ? AngleReduction::moderate : AngleReduction::absolute;
  const bool is_pair = x.type == Type::f32;
  const auto body = [&](Builder& code, const Routines::Parameters& p) {
    const auto result = [&](const Expr& sine, const Expr& cosine) {
      return is_pair ? make(Op::vector, Type::f32x2, {sine, cosine}) : op == Op::sin ? sine : cosine;
    };
    // Without `precise`, the reduction's sums may come to -0.
    if (!r.module.target.has_precise())
      code.give_if(is_finite(p[0]) && equal(p[0], 0), result(like(p[0], 0), like(p[0], 1)));
    const SineAndCosine both = sine_and_cosine(r, code, p[0], reduction);
    code.give(result(both.sine, both.cosine));
  };
  const int variant = static_cast<int>(reduction);
  if (!is_pair) return r.call(op == Op::sin ? "sine" : "cosine", Type::f64, {{"x", std::move(x)}}, body, variant);
  return lane(r.call(sine_cosine_routine, Type::f32x2, {{"x", std::move(x)}}, body, variant), op == Op::sin ? 0 : 1);
}

constexpr Unary tan("tangent", [](Routines& r, Builder& code, const Expr& value) {
  if (!r.module.target.has_precise()) code.give_if(is_finite(value) && equal(value, 0), like(value, 0));
  const ReducedAngle angle = reduce_angle(r, code, value, AngleReduction::relative);
  const auto [sine, cosine] = sum_series(r, code, angle.rest);
  const Expr is_even = code.let("isEven", equal(angle.quadrant & 1, 0));
  code.give(select(is_even, sine, cosine) / select(is_even, cosine, -sine));
});

constexpr Unary atan("arcTangent", [](Routines& r, Builder& code, const Expr& value) {
  code.give_if(is_nan(r, value), value);
  const Expr a = code.let("a", minimum(abs(value), 1e30));
  // Measure from the nearest of 0, π/4 and π/2, so that what is left is under tan(π/8).
  const Expr is_steep = code.let("isSteep", a > std::numbers::sqrt2 + 1);
  const Expr is_flat = code.let("isFlat", a < std::numbers::sqrt2 - 1);
  const auto by_slope = [&](Expr flat, Expr middle, Expr steep) {
    return select(is_flat, std::move(flat), select(is_steep, std::move(steep), std::move(middle)));
  };
  const Expr top = code.let("top", by_slope(a, a - 1, like(a, -1)));
  const Expr t = code.let("t", top / by_slope(like(a, 1), a + 1, a));
  std::vector<double> terms(a.type == Type::f32 ? 8 : 20);
  for (int n = 0; n < std::ssize(terms); ++n) terms[n] = (n % 2 == 0 ? 1.0 : -1.0) / (2 * n + 1);
  const Expr angle = code.let("angle", by_slope(like(a, 0), like(a, pi / 4), like(a, pi / 2)) +
                                           t * polynomial(r, code.let("square", t * t), terms));
  code.give(select(value < 0, -angle, angle));
});

Expr has_sign_bit(const Expr& x) { return high_word(x) >= 0x80000000; }

constexpr Binary atan2("arcTangent2", [](Routines& r, Builder& code, const Expr& rise, const Expr& run) {
  code.give_if(is_nan(r, rise) || is_nan(r, run), like(run, not_a_number));
  const Expr slope = code.var("slope", divide(r, abs(rise), abs(run)));
  code.when(equal(rise, 0), [&] { code.set(slope, 0); });
  code.when(!is_finite(rise) && !is_finite(run), [&] { code.set(slope, 1); });
  const Expr acute = code.let("acute", atan(r, slope));
  const Expr angle = code.let("angle", select(has_sign_bit(run), pi - acute, acute));
  code.give(select(has_sign_bit(rise), -angle, angle));
});

template <Op op>
void arc_of_side(Routines& r, Builder& code, const Expr& x) {
  code.give_if(is_nan(r, x) || abs(x) > 1, like(x, not_a_number));
  const Expr other = code.let("other", apply(Op::sqrt, (1 - x) * (1 + x)));
  code.give(op == Op::asin ? atan2(r, x, other) : atan2(r, other, x));
}

}  // namespace

std::span<const Expansion> trigonometric_table() {
  static constexpr auto rows = std::to_array<Expansion>({
      {Op::sin, sine_or_cosine<Op::sin>},
      {Op::cos, sine_or_cosine<Op::cos>},
      {Op::tan, tan},
      {Op::asin, Unary("arcSine", arc_of_side<Op::asin>)},
      {Op::acos, Unary("arcCosine", arc_of_side<Op::acos>)},
      {Op::atan, atan},
      {Op::atan2, atan2},
  });
  return rows;
}

}  // namespace kernelc::passes::builtins
