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

Expr has_sign_bit(const Expr& x) { return high_word(x) >= 0x80000000; }

/// Gives the two sides of a slope sizes that can be added and divided, and keeps its angle.
void rescale_slope(Routines& r, Builder& code, const Expr& shorter, const Expr& longer) {
  const Expr scale = code.let("scale", select(longer > 1, like(longer, 0x1p-40), like(longer, 0x1p40)));
  code.when(
      is_finite(longer) && longer >= smallest_normal(longer.type),
      [&] {
        for (const Expr& side : {shorter, longer}) code.set(side, as_written(r, side * scale));
      },
      [&] {
        code.set(shorter, select(is_finite(shorter), like(shorter, 0), like(shorter, 1)));
        code.set(longer, 1);
      });
}

constexpr Binary atan2("arcTangent", [](Routines& r, Builder& code, const Expr& rise, const Expr& run) {
  const Expr shorter = code.var("shorter", minimum(abs(rise), abs(run)));
  const Expr longer = code.var("longer", maximum(abs(rise), abs(run)));
  const Expr size = code.let("size", abs(rise) + abs(run));
  code.when(is_rare_size(size), [&] { rescale_slope(r, code, shorter, longer); });
  // Measure from the nearer of 0 and π/4, so that what is left is under tan(π/8).
  const Expr is_flat = code.let("isFlat", shorter < longer * (std::numbers::sqrt2 - 1));
  const Expr top = code.let("top", shorter - select(is_flat, like(run, 0), longer));
  const Expr t = code.let("t", top / (longer + select(is_flat, like(run, 0), shorter)));
  std::vector<double> terms(t.type == Type::f32 ? 8 : 20);
  for (int n = 0; n < std::ssize(terms); ++n) terms[n] = (n % 2 == 0 ? 1.0 : -1.0) / (2 * n + 1);
  Expr angle =
      multiply_add(r, t, polynomial(r, code.let("square", t * t), terms), select(is_flat, like(t, 0), like(t, pi / 4)));
  angle = abs(std::move(angle));  // A driver may have given a zero the wrong sign.
  const auto reflect_if = [&](Expr condition, double twice_the_axis) {
    const Expr before = code.let("angle", std::move(angle));
    const Expr reflected = code.let("reflected", twice_the_axis == 0 ? -before : twice_the_axis - before);
    angle = select(std::move(condition), reflected, before);
  };
  reflect_if(abs(rise) > abs(run), pi / 2);
  reflect_if(has_sign_bit(run), pi);
  reflect_if(has_sign_bit(rise), 0);
  const Expr result = code.let("angle", std::move(angle));
  code.give(select(is_nan(r, size), size, result));
});

Expr atan(Routines& r, Expr slope) {
  Expr run = like(slope, 1);
  return atan2(r, std::move(slope), std::move(run));
}

/// The series of asin converges fast up to 1/2. Beyond that, acos a is 2 asin √((1 - a) / 2), which is NaN past 1.
template <Op op>
void arc_of_side(Routines& r, Builder& code, const Expr& x) {
  const Expr is_short = code.let("isShort", abs(x) <= 0.5);
  const Expr near = code.let("near", x * x);
  const Expr far = code.let("far", (1 - abs(x)) * 0.5);
  const Expr square = code.let("square", select(is_short, near, far));
  const Expr side = code.let("side", select(is_short, x, code.let("root", as_written(r, apply(Op::sqrt, far)))));
  std::vector<double> terms{1.0 / 6};
  for (int n = 3; terms.size() < (x.type == Type::f32 ? 8U : 23U); n += 2)
    terms.push_back(terms.back() * n * n / ((n + 1) * (n + 2)));
  const Expr arc = code.let("arc", multiply_add(r, side * square, polynomial(r, square, terms), side));
  if (op == Op::acos) {
    const Expr start = select(is_short, like(x, pi / 2), select(x < 0, like(x, pi), like(x, 0)));
    return code.give(
        multiply_add(r, arc, select(is_short, like(x, -1), select(x < 0, like(x, -2), like(x, 2))), start));
  }
  const Expr size = code.let("size", multiply_add(r, arc, -2, pi / 2));
  code.give(select(is_short, arc, select(x < 0, -size, size)));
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
