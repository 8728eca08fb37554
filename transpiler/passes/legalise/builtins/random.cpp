// Math.random() is a counter-based generator: a hash of the seed, the run, the thread and the draw. Two words of key
// keep the streams of billions of threads apart.
#include "passes/legalise/builtins/library.hpp"

namespace kernelc::passes::builtins {
namespace {

constexpr Unary mixed("mixBits", [](Routines&, Builder& code, const Expr& seed) {
  const Expr first = code.let("first", (seed ^ (seed >> 16)) * 0x7feb352d);
  const Expr second = code.let("second", (first ^ (first >> 15)) * 0x846ca68b);
  code.give(second ^ (second >> 16));
});

}  // namespace

Expr random(Routines& r, Type type, std::vector<Expr> draw_and_thread) {
  const auto body = [&](Builder& code, const Routines::Parameters& p) {
    const auto uniform = [&](Quantity::Kind kind) { return load(r.module.uniform({.kind = kind})); };
    constexpr double golden = 0x9e3779b9;
    const Expr run =
        code.let("run", mixed(r, mixed(r, uniform(Quantity::Kind::seed) + golden) + uniform(Quantity::Kind::run)));
    const Expr row = code.let("row", mixed(r, mixed(r, run + p[3]) + p[2]));
    const Expr first = code.let("first", mixed(r, row + p[1]));
    const Expr second = code.let("second", mixed(r, (row ^ golden) + first));
    const Expr draw = code.let("key", mixed(r, first + p[0] * golden));
    const Expr bits = code.let("bits", mixed(r, draw ^ second));
    // A double starts with the same digits as a float. Half a last digit stands in for 0, whose logarithm is infinite.
    const double digit = type == Type::f32 ? 1 / f32_whole_max : 1 / f64_whole_max;
    const Expr count = type == Type::f32
                           ? convert(type, bits >> 8)
                           : convert(type, bits) * 0x1p21 + convert(type, mixed(r, mixed(r, second) + draw) >> 11);
    code.give(maximum(count, 0.5) * digit);
  };
  for (Expr& part : draw_and_thread) part = convert(Type::u32, std::move(part));
  return r.call(type == Type::f32 ? "randomFloat" : "randomDouble", type,
                named({"draw", "x", "y", "z"}, std::move(draw_and_thread)), body);
}

}  // namespace kernelc::passes::builtins
