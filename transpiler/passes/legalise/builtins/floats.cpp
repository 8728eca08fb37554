// A float's bits, for both float types.
#include <bit>
#include <cfloat>

#include "passes/legalise/builtins/library.hpp"

namespace kernelc::passes::builtins {
namespace {

struct HighWordLayout {
  int mantissa_bits;
  int bias;

  [[nodiscard]] std::uint32_t mantissa_mask() const { return (1U << mantissa_bits) - 1; }
  [[nodiscard]] std::uint32_t exponent_mask() const { return 0x7fffffffU & ~mantissa_mask(); }
};

HighWordLayout layout_of(Type type) { return type == Type::f32 ? HighWordLayout{23, 127} : HighWordLayout{20, 1023}; }

Expr from_words(Type type, Expr high, Expr low) {
  return type == Type::f32 ? bitcast(type, std::move(high)) : double_of(std::move(low), std::move(high));
}

Expr low_word(const Expr& x) { return x.type == Type::f32 ? word(0) : lane(words_of(x), 0); }

/// Not xor: a value that was hidden twice would show again.
constexpr Unary or_hidden_zero("hidden", [](Routines&, Builder& code, const Expr& x) {
  const Expr zero = code.module.hidden_zero();
  code.give(is_word(x.type) ? x | convert(x.type, zero) : from_words(x.type, high_word(x) | zero, low_word(x)));
});

}  // namespace

double smallest_normal(Type type) { return type == Type::f32 ? FLT_MIN : DBL_MIN; }

Expr high_word(const Expr& x) { return x.type == Type::f32 ? bitcast(Type::u32, x) : lane(words_of(x), 1); }

Expr is_nan(Routines& r, Expr x) {
  if (r.module.target.has_precise()) return apply(Op::is_nan, std::move(x));
  // WGSL has no such test, and a WebGL driver may assume that it never holds.
  return r.call("isNan", Type::boolean, {{"x", std::move(x)}},
                [](Builder& code, const auto& p) { code.give((high_word(p[0]) & 0x7fffffff) > 0x7f800000); });
}

Expr is_finite(const Expr& x) {
  const std::uint32_t mask = layout_of(x.type).exponent_mask();
  return not_equal(high_word(x) & mask, mask);
}

Expr is_infinite(Routines& r, Builder& code, const Expr& x) {
  const Expr is_number = code.let("isNumber", !is_nan(r, x));
  return code.let("isInfinite", !is_finite(x) && is_number);
}

Expr high_word_of_power(Type type, int power) {
  const HighWordLayout layout = layout_of(type);
  return word((power + layout.bias) << layout.mantissa_bits);
}

Expr is_rare_size(const Expr& size) {
  const int reach = size.type == Type::f32 ? 100 : 900;
  const Expr least = high_word_of_power(size.type, -reach);
  // The difference wraps, so one comparison tests both ends.
  return high_word(size) - least > high_word_of_power(size.type, reach) - least;
}

Expr exponent(const Expr& x) {
  const HighWordLayout layout = layout_of(x.type);
  return convert(Type::i32, high_word(x) >> layout.mantissa_bits) - layout.bias;
}

Expr mantissa(const Expr& x) {
  const HighWordLayout layout = layout_of(x.type);
  return from_words(x.type, (high_word(x) & layout.mantissa_mask()) | (layout.bias << layout.mantissa_bits),
                    low_word(x));
}

Expr scaled(Routines& r, Expr x, Expr n) {
  const Type type = x.type;
  return r.call("scaled", type, {{"x", std::move(x)}, {"n", std::move(n)}}, [&](Builder& code, const auto& p) {
    const HighWordLayout layout = layout_of(type);
    const auto power_of_two = [&](Expr k) {
      return from_words(type, convert(Type::u32, std::move(k) + layout.bias) << layout.mantissa_bits, word(0));
    };
    const int reach = 2 * (layout.bias - 1);
    const Expr total = code.let("total", minimum(maximum(p[1], -reach), reach));
    const Expr first = code.let("first", total >> 1);
    code.give(code.let("halfway", p[0] * power_of_two(first)) * power_of_two(total - first));
  });
}

Expr leading_half(const Expr& x) {
  if (x.type == Type::f32) return bitcast(x.type, high_word(x) & 0xfffff000);
  return from_words(x.type, high_word(x), low_word(x) & 0xf8000000);
}

Expr hidden(Routines& r, Expr x) {
  if (x.op == Op::call && x.callee->name == "hidden") return x;
  const Fact fact = x.fact;
  return with_fact(or_hidden_zero(r, std::move(x)), fact);
}

std::vector<Function*> visible_functions(const Module& module) {
  std::vector<Function*> functions = functions_from(module.entry);
  std::erase_if(functions, is_hiding);
  return functions;
}

Expr multiply_add(Routines& r, Expr a, Operand b, Operand c) {
  if (!r.module.target.features.fused_multiply_add) return std::move(a) * std::move(b) + std::move(c);
  for (Operand* operand : {&b, &c}) {
    if (operand->is_literal) operand->expr = like(a, operand->expr.value);
  }
  const Type type = a.type;
  return make(Op::fma, type, list(std::move(a), std::move(b.expr), std::move(c.expr)));
}

Expr less_product(Routines& r, Expr total, Expr a, Expr b) {
  if (r.module.target.features.fused_multiply_add)
    return multiply_add(r, std::move(a), -std::move(b), std::move(total));
  return std::move(total) - std::move(a) * std::move(b);
}

Expr polynomial(Routines& r, const Expr& x, const std::vector<double>& coefficients) {
  Expr sum = like(x, coefficients.back());
  for (auto c = coefficients.rbegin() + 1; c != coefficients.rend(); ++c) sum = multiply_add(r, x, std::move(sum), *c);
  return sum;
}

Expr last_bits(const Expr& shifted) {
  const auto shift = std::bit_cast<std::uint32_t>(static_cast<float>(rounding_shift(Type::f32)));
  return convert(Type::i32, shifted.type == Type::f32 ? high_word(shifted) - word(shift) : low_word(shifted));
}

Expr unshifted(const Routines& r, const Expr& shifted) {
  // Without `precise`, a driver may cancel the two shifts. Hiding does not stop Mesa's Vulkan driver, which can compile
  // a shader again with its uniforms as constants.
  if (!r.module.target.has_precise()) return convert(shifted.type, last_bits(shifted));
  return shifted - rounding_shift(shifted.type);
}

Expr words_of(Expr x) {
  if (!x.is_constant()) return make(Op::double_bits, Type::wide, list(std::move(x)));
  const auto bits = std::bit_cast<std::uint64_t>(x.value);
  return pair(word(static_cast<std::uint32_t>(bits)), word(static_cast<std::uint32_t>(bits >> 32)));
}

Expr double_of(Expr low, Expr high) {
  return make(Op::bits_double, Type::f64, list(pair(std::move(low), std::move(high))));
}

Expr double_to_float(Routines& r, Expr high, Expr low) {
  const auto body = [](Builder& code, const Routines::Parameters& p) {
    const Expr size = code.let("size", p[0] & 0x7fffffff);
    // A half rounds up only from an odd last bit.
    const Expr carry = ((p[1] & 0x1fffffff) + ((p[1] >> 29) & 1) + 0x0fffffff) >> 29;
    const Expr rebiased = ((size - (896U << 20)) << 3) + (p[1] >> 29) + carry;
    const Expr is_nan = (size | minimum(p[1], 1)) > 0x7ff00000;
    const Expr bits = select(size >= (1151U << 20), select(is_nan, word(0x7fc00000), word(0x7f800000)),
                             select(size < (897U << 20), word(0), rebiased));
    code.give(bitcast(Type::f32, bits | (p[0] & 0x80000000)));
  };
  return r.call("doubleToFloat", Type::f32, {{"high", std::move(high)}, {"low", std::move(low)}}, body);
}

Expr half_to_float(Routines& r, Expr bits) {
  return r.call("halfToFloat", Type::f32, {{"bits", std::move(bits)}}, [](Builder& code, const auto& p) {
    const Expr rest = code.let("rest", p[0] & 0x7fff);
    const Expr subnormal = bitcast(Type::u32, convert(Type::f32, rest) * 0x1p-24);
    const Expr rebiased = (rest << 13) + select(rest >= 0x7c00, word(224U << 23), word(112U << 23));
    code.give(bitcast(Type::f32, select(rest < 0x400, subnormal, rebiased) | ((p[0] & 0x8000) << 16)));
  });
}

}  // namespace kernelc::passes::builtins
