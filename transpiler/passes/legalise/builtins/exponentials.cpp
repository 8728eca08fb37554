// A GPU has exp2 and log2 for floats, good in absolute terms only, and nothing for doubles. The rest are series, with
// as many terms as the type needs.
#include <numbers>
#include <numeric>

#include "passes/legalise/builtins/library.hpp"

namespace kernelc::passes::builtins {

using std::numbers::ln2;
using std::numbers::log2e;

namespace {

/// Past this, x² + 1 is x² in either type.
constexpr double large = 1e9;

Expr nan_like(const Expr& x) { return like(x, not_a_number); }
Expr with_sign_of(const Expr& x, const Expr& size) { return select(x < 0, -size, size); }
bool is_single(const Expr& x) { return x.type == Type::f32; }

/// e^x - 1, for |x| < 0.35.
Expr expm1_series(Routines& r, const Expr& x) {
  std::vector<double> terms{1};
  while (terms.size() < (is_single(x) ? 7U : 14U))
    terms.push_back(terms.back() / static_cast<double>(terms.size() + 1));
  return x * polynomial(r, x, terms);
}

/// atanh(s) - s, for |s| < 0.18. With s = (m - 1) / (m + 1), ln m is 2 atanh(s).
Expr atanh_tail(Routines& r, Builder& code, const Expr& s) {
  std::vector<double> terms;
  while (terms.size() < (is_single(s) ? 4U : 11U)) terms.push_back(1 / (2 * static_cast<double>(terms.size()) + 3));
  const Expr square = code.let("square", s * s);
  return s * square * polynomial(r, square, terms);
}

struct Reduced {
  Expr exponent;
  Expr mantissa;  ///< In √½..√2.
};

Reduced reduce(Builder& code, const Expr& x) {
  const Expr digits = code.let("digits", mantissa(x));
  const Expr is_high = code.let("isHigh", digits > std::numbers::sqrt2);
  return {code.let("power", convert(x.type, exponent(x) + convert(Type::i32, is_high))),
          code.let("near", select(is_high, digits * 0.5, digits))};
}

Expr exp(Routines& r, Expr x) {
  if (is_single(x) && !x.fact.may_be_nan) return apply(Op::exp2, std::move(x) * log2e);
  return r.call("exponential", std::move(x), [&](Builder& code, const Expr& power) {
    if (is_single(power)) return code.give(select(is_nan(r, power), power, apply(Op::exp2, power * log2e)));
    code.give_if(is_nan(r, power), power);
    const Expr bounded = code.let("bounded", minimum(maximum(power, -800), 800));
    const Expr whole = code.let("whole", floor(bounded * log2e + 0.5));
    // ln 2 in two parts; the first is short enough that its product is exact.
    const Expr rest = code.let("rest", bounded - whole * 0x1.62e42feep-1 - whole * 0x1.a39ef35793c76p-33);
    code.give(scaled(r, expm1_series(r, rest) + 1, convert(Type::i32, whole)));
  });
}

constexpr Unary log2("logarithm2", [](Routines& r, Builder& code, const Expr& value) {
  code.give_if(is_nan(r, value) || value < 0, nan_like(value));
  code.give_if(value < smallest_normal(value.type), like(value, -infinity));
  code.give_if(!is_finite(value), value);
  if (is_single(value)) return code.give(apply(Op::log2, value));
  const Reduced parts = reduce(code, value);
  const Expr s = code.let("s", (parts.mantissa - 1) / (parts.mantissa + 1));
  code.give(parts.exponent + (s + atanh_tail(r, code, s)) * (2 * log2e));
});

Expr log(Routines& r, Expr x) { return log2(r, std::move(x)) * ln2; }

/// So that Math.floor(Math.log10(1000)) is 3.
constexpr Unary log10("logarithm10", [](Routines& r, Builder& code, const Expr& value) {
  const Expr result = code.let("result", log2(r, value) * (ln2 / std::numbers::ln10));
  const Expr whole = code.let("whole", floor(result + 0.5));
  code.give_if(!is_finite(result), result);
  code.give(select(abs(result - whole) < abs(whole) * (is_single(value) ? 1.5e-7 : 3e-16), whole, result));
});

constexpr Unary expm1("expMinusOne", [](Routines& r, Builder& code, const Expr& power) {
  code.give_if(abs(power) < 0.35, expm1_series(r, power));
  code.give(exp(r, power) - 1);
});

constexpr Unary log1p("logOnePlus", [](Routines& r, Builder& code, const Expr& value) {
  code.give_if(abs(value) > 0.29, log(r, value + 1));
  const Expr s = code.let("s", value / (value + 2));
  code.give((s + atanh_tail(r, code, s)) * 2);
});

/// cosh x, or with `sign` -1, sinh |x|. e^(x/2) is squared, since e^x overflows before they do.
Expr hyperbolic(Routines& r, Builder& code, const Expr& x, double sign) {
  const Expr root = code.let("root", exp(r, abs(x) * 0.5));
  const Expr inverse = code.let("inverse", 1 / root);
  return code.let("grown", root * 0.5) * root + inverse * inverse * (sign / 2);
}

constexpr Unary sinh("hyperbolicSine", [](Routines& r, Builder& code, const Expr& x) {
  code.when(abs(x) < 1, [&] {
    const Expr less_one = code.let("lessOne", expm1(r, x));
    code.give((less_one + less_one / (less_one + 1)) * 0.5);
  });
  code.give(with_sign_of(x, code.let("size", hyperbolic(r, code, x, -1))));
});

constexpr Unary cosh("hyperbolicCosine", [](Routines& r, Builder& code, const Expr& x) {
  const Expr result = hyperbolic(r, code, x, 1);
  code.give(result);
});

/// The series in x² of tanh x / x, for |x| < 0.55. Each term follows from tanh' = 1 - tanh².
std::vector<double> tanh_terms(std::size_t count) {
  std::vector<double> terms{1};
  while (terms.size() < count) {
    const double square = std::inner_product(terms.begin(), terms.end(), terms.rbegin(), 0.0);
    terms.push_back(-square / (2 * static_cast<double>(terms.size()) + 1));
  }
  return terms;
}

constexpr Unary tanh("hyperbolicTangent", [](Routines& r, Builder& code, const Expr& x) {
  const Expr near = code.let("near", x * polynomial(r, code.let("square", x * x), tanh_terms(is_single(x) ? 8 : 18)));
  // NaN takes the series, so it needs no care here. Past 20, even a double's result is 1.
  const Expr grown = is_single(x) ? apply(Op::exp2, abs(x) * (2 * log2e)) : exp(r, minimum(abs(x), 20) * 2);
  const Expr far = code.let("far", multiply_add(r, 1 / (grown + 1), -2, 1));
  const Expr is_near = code.let("isNear", abs(x) < 0.55);
  code.give(select(is_nan(r, x) || is_near, near, with_sign_of(x, far)));
});

constexpr Unary asinh("areaSine", [](Routines& r, Builder& code, const Expr& x) {
  const Expr a = code.let("a", abs(x));
  code.give_if(a > large, with_sign_of(x, log(r, a) + ln2));
  code.give(with_sign_of(x, code.let("size", log1p(r, a + a * a / (apply(Op::sqrt, a * a + 1) + 1)))));
});

constexpr Unary acosh("areaCosine", [](Routines& r, Builder& code, const Expr& x) {
  code.give_if(is_nan(r, x) || x < 1, nan_like(x));
  code.give_if(x > large, log(r, x) + ln2);
  const Expr above = code.let("above", x - 1);
  code.give(log1p(r, above + apply(Op::sqrt, above * (above + 2))));
});

constexpr Unary atanh("areaTangent", [](Routines& r, Builder& code, const Expr& x) {
  const Expr a = code.let("a", abs(x));
  code.give_if(is_nan(r, x) || a > 1, nan_like(x));
  code.give(with_sign_of(x, code.let("size", select(equal(a, 1), like(x, infinity), log1p(r, a * 2 / (1 - a)) * 0.5))));
});

constexpr Unary cbrt("cubeRoot", [](Routines& r, Builder& code, const Expr& x) {
  const Expr a = code.let("a", abs(x));
  code.give_if(!is_finite(x) || a < smallest_normal(x.type), x);
  const Expr rough = code.let("rough", exp(r, log2(r, a) * (ln2 / 3)));
  const Expr root = code.let("root", rough - (rough - a / (rough * rough)) * (1.0 / 3));
  const Expr whole = code.let("whole", floor(root + 0.5));
  code.give(with_sign_of(x, code.let("size", select(equal(whole * whole * whole, a), whole, root))));
});

/// a^y for a positive normal a and a finite y. The result magnifies any error in y × log2 a, so that is carried in two
/// parts, the first short enough for its products to be exact.
Expr general_power(Routines& r, Builder& code, const Expr& a, const Expr& y) {
  const auto high = [&](const char* name, const Expr& value) { return code.let(name, leading_half(value)); };
  const Reduced parts = reduce(code, a);
  const Expr top = code.let("top", parts.mantissa - 1);
  const Expr bottom = code.let("bottom", parts.mantissa + 1);
  const Expr s = code.let("s", top / bottom);
  const Expr s_high = high("sHigh", s);
  const Expr bottom_high = high("bottomHigh", bottom);
  const Expr s_low =
      code.let("sLow", (top - s_high * bottom_high - s_high * (parts.mantissa - (bottom_high - 1))) / bottom);

  constexpr double factor_high = 0x1.714p+1;
  constexpr auto factor_low = static_cast<double>(2 * std::numbers::log2e_v<long double> - factor_high);
  const Expr head = code.let("head", s_high * factor_high);
  const Expr tail = code.let("tail", s_high * factor_low + (s_low + atanh_tail(r, code, s)) * (2 * log2e));
  const Expr log_high = high("logHigh", code.let("logarithm", parts.exponent + head + tail));
  const Expr log_low = code.let("logLow", parts.exponent - log_high + head + tail);

  const Expr y_high = high("yHigh", y);
  const Expr product_high = code.let("productHigh", y_high * log_high);
  const Expr product_low = code.let("productLow", (y - y_high) * log_high + y * log_low);
  const double shift = rounding_shift(a.type);
  const Expr shifted = code.let("shifted", as_written(r, product_high + product_low) + shift);
  const Expr rest = code.let("rest", (product_high - unshifted(r, shifted) + product_low) * ln2);
  const Expr result = code.let("result", scaled(r, expm1_series(r, rest) + 1, last_bits(shifted)));
  return select(abs(product_high) > 2048, select(product_high > 0, like(a, infinity), like(a, 0)), result);
}

/// By repeated squaring, which is exact wherever the type holds the result.
Expr small_power(Builder& code, const Expr& a, const Expr& count, int bits) {
  Expr result = code.var("result", like(a, 1));
  const Expr square = code.var("square", a);
  for (int bit = 0; bit < bits; ++bit) {
    if (bit > 0) code.set(square, square * square);
    code.when(not_equal(count & (1 << bit), 0), [&] { code.set(result, result * square); });
  }
  return result;
}

/// Corrects `result`, which is |x|^y if x is normal and y finite, where x is not positive or either is not so.
void mend_power(Routines& r, Builder& code, const Expr& x, const Expr& y, const Expr& is_whole, const Expr& result) {
  const Expr a = abs(x);
  code.when(!is_finite(x) || !is_finite(y) || a < smallest_normal(x.type),
            [&] { code.set(result, select(equal(a > 1, y > 0), like(x, infinity), like(x, 0))); });
  code.when(x < 0 && is_whole && not_equal(floor(y * 0.5) * 2, y), [&] { code.set(result, -result); });
  code.when(is_nan(r, x) || is_nan(r, y) || (equal(a, 1) && !is_finite(y)) || (x < 0 && is_finite(x) && !is_whole),
            [&] { code.set(result, not_a_number); });
  code.when(!is_nan(r, y) && equal(y, 0), [&] { code.set(result, 1); });
}

Expr power(Routines& r, Expr base, Expr exponent) {
  constexpr double largest_written_out = 8;
  if (exponent.is_constant() && exponent.fact.is_integral() && exponent.value >= 1 &&
      exponent.value <= largest_written_out) {
    const auto count = static_cast<int>(exponent.value);
    return r.call("power" + std::to_string(count), std::move(base), [&](Builder& code, const Expr& x) {
      // The same products as small_power() makes.
      Expr result;
      Expr square = x;
      for (int rest = count; rest > 0; rest /= 2) {
        if (rest % 2 == 1) result = result.exists() ? std::move(result) * square : square;
        if (rest > 1) square = code.let("square", square * square);
      }
      code.give(std::move(result));
    });
  }
  return r.call("power", std::move(base), std::move(exponent), [&](Builder& code, const Expr& x, const Expr& y) {
    const Expr a = code.let("size", abs(x));
    const Expr is_whole = code.let("isWhole", equal(floor(y), y));
    const int bits = is_single(x) ? 5 : 6;
    const Expr result = code.var("result", like(x, 0));
    code.when(
        high_word(y) < high_word_of_power(y.type, bits) && is_whole,
        [&] { code.set(result, small_power(code, a, code.let("count", convert(Type::i32, y)), bits)); },
        [&] { code.set(result, general_power(r, code, a, y)); });
    const Expr is_rare = code.let("isRare", is_rare_size(x));
    code.when(!is_finite(y) || is_rare, [&] { mend_power(r, code, x, y, is_whole, result); });
    code.give(result);
  });
}

}  // namespace

std::span<const Expansion> exponential_table() {
  static constexpr auto rows = std::to_array<Expansion>({
      {Op::exp, exp},
      {Op::expm1, expm1},
      {Op::log, log},
      {Op::log2, log2},
      {Op::log10, log10},
      {Op::log1p, log1p},
      {Op::sinh, sinh},
      {Op::cosh, cosh},
      {Op::tanh, tanh},
      {Op::asinh, asinh},
      {Op::acosh, acosh},
      {Op::atanh, atanh},
      {Op::cbrt, cbrt},
      {Op::power, power},
  });
  return rows;
}

}  // namespace kernelc::passes::builtins
