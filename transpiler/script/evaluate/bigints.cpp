// The operators on BigInts. A result of more than 126 bits is unknown.
#include "script/evaluate/value.hpp"

namespace kernelc::script {
namespace {

constexpr int most_bits = 126;

BigInt product(BigInt a, BigInt b, Span span) {
  if (std::abs(static_cast<double>(a) * static_cast<double>(b)) >= std::exp2(most_bits))
    throw unknown(span, "it makes a BigInt of more than {} bits", most_bits);
  return a * b;
}

BigInt power(BigInt base, BigInt exponent, Span span) {
  if (exponent < 0 || exponent > most_bits) throw unknown(span, "a BigInt's exponent lies outside 0 to {}", most_bits);
  BigInt result = 1;
  for (; exponent > 0; --exponent) result = product(result, base, span);
  return result;
}

BigInt shifted_left(BigInt value, BigInt count, Span span) {
  return count >= 0 ? product(value, power(2, count, span), span) : value >> std::min<BigInt>(-count, most_bits);
}

}  // namespace

JsValue apply_to_bigints(std::string_view op, const JsValue& left, const JsValue& right, Span span) {
  if (!known(left).is<BigInt>() || !known(right).is<BigInt>())
    throw unknown(span, "it mixes a BigInt with another type");
  const BigInt a = *left.as<BigInt>();
  const BigInt b = *right.as<BigInt>();
  if (is_one_of(op, "< <= > >=")) return {a == b ? op.ends_with('=') : (a < b) == op.starts_with('<')};
  if (is_one_of(op, "& | ^")) return {op == "&" ? a & b : op == "|" ? a | b : a ^ b};
  if (is_one_of(op, "<< >>")) return {shifted_left(a, op == "<<" ? b : -b, span)};
  if (is_one_of(op, "+ -")) return {product(op == "+" ? a + b : a - b, 1, span)};
  if (is_one_of(op, "* **")) return {op == "*" ? product(a, b, span) : power(a, b, span)};
  if (is_one_of(op, "/ %") && b != 0) return {op == "/" ? a / b : a % b};
  throw unknown(span, "its '{}' throws an error", op);
}

}  // namespace kernelc::script
